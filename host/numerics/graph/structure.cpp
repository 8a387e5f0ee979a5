#include "host/numerics/graph/structure.hpp"

#include <algorithm>
#include <numeric>

namespace cavity {

std::vector<std::uint32_t> Scopes::degrees() const {
  std::vector<std::uint32_t> degrees(variables());
  for (std::size_t factor = 0; factor < factors(); ++factor) {
    for (const std::uint32_t variable : scope(factor)) ++degrees[variable];
  }
  return degrees;
}

Incidence::Incidence(const Scopes& scopes) : first_(scopes.degrees()), factors_(scopes.sockets()) {
  first_.push_back(0);
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  for (std::uint32_t factor = 0; factor < scopes.factors(); ++factor) {
    for (const std::uint32_t variable : scopes.scope(factor)) factors_[--first_[variable]] = factor;
  }
}

int first_free_color(const Graph& graph, const Incidence& incidence, std::uint32_t vertex,
                     std::span<const int> colors) {
  std::vector<bool> taken(incidence[vertex].size() + 1);
  for (const std::uint32_t edge : incidence[vertex]) {
    const int color = colors[other_end(graph.edges[edge], vertex)];
    if (color >= 0 && color < std::ssize(taken)) taken[color] = true;
  }
  return static_cast<int>(std::ranges::find(std::as_const(taken), false) - taken.cbegin());
}

Components find_components(const Scopes& scopes) {
  Components found{std::vector<std::uint32_t>(scopes.variables()),
                   std::vector<bool>(scopes.variables())};
  std::vector<std::uint32_t>& parent = found.root;
  std::iota(parent.begin(), parent.end(), 0);
  const auto root_of = [&](std::uint32_t v) {
    while (parent[v] != v) v = parent[v] = parent[parent[v]];
    return v;
  };
  for (std::size_t factor = 0; factor < scopes.factors(); ++factor) {
    const std::span<const std::uint32_t> scope = scopes.scope(factor);
    for (std::size_t j = 1; j < scope.size(); ++j) {
      const auto [low, high] = std::minmax({root_of(scope[0]), root_of(scope[j])});
      if (low == high || found.cyclic[high]) found.cyclic[low] = true;
      parent[high] = low;
    }
  }
  // A parent comes before its children.
  for (std::uint32_t& root : parent) root = parent[root];
  return found;
}

Listing simplify(Graph& graph, bool keep) {
  std::vector<Edge>& edges = graph.edges;
  Listing listing{.entries = std::ssize(edges)};
  // The edges by their lower end, as (higher end, place in the list).
  std::vector<std::uint32_t> end(graph.vertices + 1);
  for (const auto& [u, v] : edges) ++end[std::min(u, v) + 1];
  std::partial_sum(end.begin(), end.end(), end.begin());
  std::vector<Edge> sorted(edges.size());
  for (std::uint32_t e = 0; e < edges.size(); ++e) {
    const auto [low, high] = std::minmax(edges[e][0], edges[e][1]);
    sorted[end[low]++] = {high, e};
  }
  std::vector<bool> dropped(edges.size());
  for (std::uint32_t u = 0, begin = 0; u < graph.vertices; begin = end[u++]) {
    std::sort(sorted.begin() + begin, sorted.begin() + end[u]);
    for (std::uint32_t at = begin, first = begin; at < end[u]; ++at) {
      const auto [v, e] = sorted[at];
      if (v != sorted[first][0]) first = at;
      if (v != u && at == first) continue;
      dropped[e] = true;
      ++(v == u ? listing.self_loops : listing.repeats);
      const bool differs =
          !graph.weights.empty() && graph.weights[e] != graph.weights[sorted[first][1]];
      if (v != u && differs && !keep) ++listing.conflicts;
    }
  }
  if (keep || listing.self_loops + listing.repeats == 0) return listing;
  const auto compact = [&](auto& values) {
    std::size_t kept = 0;
    for (std::size_t e = 0; e < values.size(); ++e) {
      if (!dropped[e]) values[kept++] = values[e];
    }
    values.resize(kept);
  };
  compact(edges);
  compact(graph.weights);
  return listing;
}

bool holds(const FactorGraph& graph, std::size_t factor, std::span<const int> states) {
  int state = 0;
  for (std::size_t j = 0; j < states.size(); ++j) {
    state = advance(graph.kind(factor), state,
                    (states[j] == 1) != graph.negated(graph.first_socket(factor) + j));
  }
  return satisfied(graph.kind(factor), state);
}

}  // namespace cavity
