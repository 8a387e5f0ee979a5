// An order in which to eliminate variables that keeps the tables small.
#include "host/instances/elimination/elimination.hpp"

#include <algorithm>
#include <boost/container/flat_set.hpp>
#include <cmath>
#include <numeric>
#include <optional>
#include <queue>
#include <tuple>

#include "cavity/errors.hpp"
#include "host/numerics/random.hpp"

namespace cavity {
namespace {

using Vertex = std::uint32_t;
using Neighbors = boost::container::flat_set<Vertex>;

/// Width 25 for two states.
constexpr double largest_table = 1 << 26;
constexpr std::size_t largest_degree = 26;
/// Entries in all the tables, which is the time, and in the messages that are kept, the memory.
constexpr double most_entries = 4e9;
constexpr double most_kept = 6e8;

struct Order {
  std::vector<Vertex> vertices;
  double entries = 0;
};

/// Eliminated vertices stay in their neighbors' sets until those are looked at, so that a hub
/// does not pay for each leaf.
class Eliminator {
 public:
  Eliminator(const std::vector<int>& states, std::vector<Neighbors> neighbors, double& work)
      : states_(states), neighbors_(std::move(neighbors)), gone_(states.size()), work_(work) {
    for (const Neighbors& own : neighbors_) degrees_.push_back(own.size());
    work_ -= static_cast<double>(states.size());
  }

  /// By the variables' numbers, which suits grids and chains.
  std::optional<Order> in_turn() {
    for (Vertex v = 0; v < states_.size(); ++v) {
      if (!eliminate(v)) return std::nullopt;
    }
    return order_;
  }

  /// Always the vertex that adds the fewest edges. `noise` blurs that, for another try.
  std::optional<Order> greedily(Random& random, double noise) {
    using Entry = std::tuple<double, Vertex, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    std::vector<std::uint32_t> versions(states_.size());
    const auto score = [&](Vertex v) {
      ++versions[v];
      if (degrees_[v] <= largest_degree)
        queue.emplace(cost(v) * (1 + noise * random.uniform()), v, versions[v]);
    };
    for (Vertex v = 0; v < states_.size(); ++v) score(v);
    while (!queue.empty() && work_ > 0) {
      const auto [ignored, v, version] = queue.top();
      queue.pop();
      if (gone_[v] || version != versions[v]) continue;
      if (!eliminate(v)) return std::nullopt;
      for (const Vertex changed : affected(v)) score(changed);
    }
    return order_.vertices.size() == states_.size() ? std::optional(order_) : std::nullopt;
  }

 private:
  const Neighbors& live(Vertex v) {
    if (neighbors_[v].size() > degrees_[v]) {
      auto all = neighbors_[v].extract_sequence();
      all.erase(std::ranges::remove_if(all, [&](Vertex u) { return gone_[u]; }).begin(), all.end());
      neighbors_[v].adopt_sequence(boost::container::ordered_unique_range, std::move(all));
    }
    return neighbors_[v];
  }

  double table_size(Vertex v) {
    double size = states_[v];
    for (const Vertex u : live(v)) size *= states_[u];
    return size;
  }

  double cost(Vertex v) {
    const double size = table_size(v);
    if (size > largest_table) return INFINITY;
    double fill = 0;
    for (const Vertex a : neighbors_[v]) {
      for (const Vertex b : neighbors_[v])
        fill += a < b && !neighbors_[a].contains(b) ? states_[a] * states_[b] : 0;
    }
    work_ -= static_cast<double>(degrees_[v] * degrees_[v]) / 2 + 8;
    return fill + 0.01 * std::log2(size);
  }

  /// The neighbors of v, and those of theirs that a new edge may have helped.
  std::vector<Vertex> affected(Vertex v) {
    std::vector<Vertex> found(neighbors_[v].begin(), neighbors_[v].end());
    if (!filled_) return found;
    std::vector<Vertex> second;
    for (const Vertex u : neighbors_[v]) {
      if (degrees_[u] <= 4 * largest_degree)
        second.insert(second.end(), live(u).begin(), live(u).end());
    }
    std::ranges::sort(second);
    for (std::size_t i = 1; i < second.size(); ++i) {
      if (second[i] == second[i - 1] && second[i] != found.back() &&
          !neighbors_[v].contains(second[i]))
        found.push_back(second[i]);
    }
    return found;
  }

  bool eliminate(Vertex v) {
    if (degrees_[v] > largest_degree) return false;
    const double size = table_size(v);
    order_.entries += size;
    kept_ += size / states_[v];
    if (size > largest_table || order_.entries > most_entries || kept_ > most_kept) return false;
    order_.vertices.push_back(v);
    gone_[v] = true;
    filled_ = false;
    for (const Vertex a : neighbors_[v]) {
      --degrees_[a];
      for (const Vertex b : neighbors_[v]) {
        if (a == b || !neighbors_[a].insert(b).second) continue;
        ++degrees_[a];
        filled_ = true;
      }
    }
    return true;
  }

  const std::vector<int>& states_;
  std::vector<Neighbors> neighbors_;
  std::vector<std::size_t> degrees_;
  std::vector<bool> gone_;
  double& work_;
  Order order_;
  double kept_ = 0;
  bool filled_ = false;
};

/// A few rounds of peeling leave a part that is dense, if there is one.
void refuse_dense_part(Graph graph) {
  for (int round = 0; round < 20 && !graph.edges.empty(); ++round) {
    std::vector<std::uint32_t> degrees(graph.vertices);
    for (const Edge& edge : graph.edges) {
      for (const Vertex end : edge) ++degrees[end];
    }
    const auto thin = [&](const Edge& edge) {
      return std::min(degrees[edge[0]], degrees[edge[1]]) <= largest_degree;
    };
    if (std::erase_if(graph.edges, thin) == 0) refuse_width();
  }
}

}  // namespace

void refuse_width() {
  throw InputError(
      "the instance is too wide for exact: no order of elimination was found that keeps each table "
      "within 2^26 entries "
      "(width 25 with two states), and all of them within 4e9. Use bp");
}

// Merging neighbors cannot raise the width, and the width is at least the least degree of any part.
void check_width(const Scopes& scopes, const std::function<bool(std::uint32_t)>& is_free) {
  const std::size_t largest_cluster = std::max<std::size_t>(1, scopes.variables() / 500);
  std::vector<Vertex> parent(scopes.variables());
  std::iota(parent.begin(), parent.end(), 0);
  std::vector<std::uint32_t> sizes(parent.size(), 1);
  const auto root = [&](Vertex v) {
    while (parent[v] != v) v = parent[v] = parent[parent[v]];
    return v;
  };
  Graph merged{parent.size()};
  for (const bool merging : {true, false}) {
    for (std::size_t factor = 0; factor < scopes.factors(); ++factor) {
      const std::span<const Vertex> scope = scopes.scope(factor);
      for (std::size_t j = 1; j < scope.size(); ++j) {
        const Vertex a = root(scope[0]);
        const Vertex b = root(scope[j]);
        if (a == b || !is_free(scope[0]) || !is_free(scope[j])) continue;
        if (!merging) merged.edges.push_back({a, b});
        if (!merging || sizes[a] + sizes[b] > largest_cluster) continue;
        parent[b] = a;
        sizes[a] += sizes[b];
      }
    }
  }
  simplify(merged, false);
  refuse_dense_part(std::move(merged));
}

std::vector<std::uint32_t> elimination_order(
    const std::vector<int>& states, const std::vector<std::span<const std::uint32_t>>& scopes) {
  std::vector<std::vector<Vertex>> lists(states.size());
  for (const auto& scope : scopes) {
    for (const Vertex a : scope) {
      std::ranges::copy_if(scope, std::back_inserter(lists[a]),
                           [&](Vertex b) { return a != b && states[a] > 1 && states[b] > 1; });
    }
  }
  std::vector<Neighbors> neighbors;
  neighbors.reserve(lists.size());
  for (auto& list : lists) {
    neighbors.emplace_back(list.begin(), list.end());
    list = {};
  }
  // Enough for a tree of any size, and for about two seconds beyond it.
  double work = 6e7 + 40.0 * static_cast<double>(states.size());
  std::optional<Order> best = Eliminator(states, neighbors, work).in_turn();
  Random random{Key()};
  // Another try must not cost more than it could save.
  const auto worth_trying = [&](int tries) {
    return !best || best->entries > 1e3 * (tries + 0.02) * static_cast<double>(states.size());
  };
  for (int tries = 0; tries < 200 && work > 0 && worth_trying(tries); ++tries) {
    const std::optional<Order> order =
        Eliminator(states, neighbors, work).greedily(random, tries == 0 ? 0 : 0.4);
    if (order && (!best || order->entries < best->entries)) best = order;
  }
  if (!best) refuse_width();
  return best->vertices;
}

}  // namespace cavity
