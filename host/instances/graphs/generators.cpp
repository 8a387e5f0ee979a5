#include "host/instances/graphs/generators.hpp"

#include <algorithm>
#include <numeric>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

using Vertex = std::uint32_t;

/// Goes through the pairs (row, column), with column < row if `triangle`, in geometric jumps.
template <class Take>
void sample_pairs(std::size_t rows, std::size_t columns, bool triangle, double chance,
                  Random& random, const Take& take) {
  if (chance <= 0) return;
  const double log_miss = std::log1p(-std::min(chance, 1.0));
  std::uint64_t column = 0;
  for (std::size_t row = 0;; ++column) {
    column += static_cast<std::uint64_t>(std::min(std::log(random.uniform()) / log_miss, 4e18));
    for (; row < rows && column >= (triangle ? row : columns); ++row)
      column -= triangle ? row : columns;
    if (row == rows) return;
    take(row, column);
  }
}

/// Half-edges in pairs, vertex by vertex.
class Pairing {
 public:
  Pairing(const std::vector<Vertex>& degrees, Random& random) : first_(degrees.size() + 1) {
    std::partial_sum(degrees.begin(), degrees.end(), first_.begin() + 1);
    std::vector<std::uint32_t> order(first_.back());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(std::span(order));
    mate_.resize(order.size());
    for (std::size_t i = 0; i < order.size(); i += 2) join(order[i], order[i + 1]);
    owner_ = std::move(order);
    for (Vertex v = 0; v < degrees.size(); ++v)
      std::fill_n(owner_.begin() + first_[v], degrees[v], v);
  }

  /// A switch replaces the edges uv and xy by ux and vy, if that makes no loop or repeat.
  void make_simple(Random& random) {
    std::size_t tries = 1'000'000 + 200 * mate_.size();
    std::vector<std::pair<Vertex, std::uint32_t>> around;
    for (Vertex u = 0; u + 1 < first_.size(); ++u) {
      around.clear();
      for (std::uint32_t half = first_[u]; half < first_[u + 1]; ++half)
        around.emplace_back(neighbor(half), half);
      std::ranges::sort(around);
      for (std::size_t i = 0; i < around.size(); ++i) {
        const auto [v, half] = around[i];
        if (v != u && (i == 0 || v != around[i - 1].first)) continue;
        while (neighbor(half) == v &&
               !try_switch(half, static_cast<std::uint32_t>(random.below(mate_.size())))) {
          if (--tries == 0)
            throw InputError("no simple graph with these degrees was found; give `multigraph`");
        }
      }
    }
  }

  [[nodiscard]] std::vector<Edge> edges() const {
    std::vector<Edge> edges;
    edges.reserve(mate_.size() / 2);
    for (std::uint32_t half = 0; half < mate_.size(); ++half) {
      if (half < mate_[half]) edges.push_back({owner_[half], neighbor(half)});
    }
    return edges;
  }

 private:
  [[nodiscard]] Vertex neighbor(std::uint32_t half) const { return owner_[mate_[half]]; }
  void join(std::uint32_t a, std::uint32_t b) {
    mate_[a] = b;
    mate_[b] = a;
  }

  [[nodiscard]] bool may_join(Vertex u, Vertex v) const {
    if (first_[u + 1] - first_[u] > first_[v + 1] - first_[v]) std::swap(u, v);
    for (std::uint32_t half = first_[u]; half < first_[u + 1]; ++half) {
      if (neighbor(half) == v) return false;
    }
    return u != v;
  }

  bool try_switch(std::uint32_t half, std::uint32_t other) {
    const bool two_loops = owner_[half] == neighbor(half) && owner_[other] == neighbor(other);
    if (two_loops || !may_join(owner_[half], owner_[other]) ||
        !may_join(neighbor(half), neighbor(other)))
      return false;
    join(mate_[half], mate_[other]);
    join(half, other);
    return true;
  }

  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> mate_;
  std::vector<Vertex> owner_;
};

}  // namespace

Graph independent_edges(const std::vector<int>& groups, const Matrix& chances, Random& random) {
  std::vector<std::vector<Vertex>> members(chances.size());
  for (Vertex v = 0; v < groups.size(); ++v) members[groups[v]].push_back(v);
  Graph graph{groups.size()};
  for (std::size_t a = 0; a < members.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      sample_pairs(members[a].size(), members[b].size(), a == b, chances[a][b], random,
                   [&](std::size_t i, std::size_t j) {
                     graph.edges.push_back({members[b][j], members[a][i]});
                   });
    }
  }
  return graph;
}

// Independent edges are uniform given their number, and so is a uniform part of them.
Graph fixed_edge_count(std::size_t vertices, std::size_t edges, Random& random) {
  const auto wanted = static_cast<double>(edges);
  const double pairs = 0.5 * static_cast<double>(vertices) * static_cast<double>(vertices - 1);
  if (wanted > pairs) throw InputError("`n` is too small for so many edges; give `multigraph`");
  Graph graph{vertices};
  while (graph.edges.size() < edges) {
    graph = independent_edges(std::vector(vertices, 0),
                              {{(wanted + 4 * std::sqrt(wanted)) / pairs}}, random);
  }
  while (graph.edges.size() > edges) {
    graph.edges[random.below(graph.edges.size())] = graph.edges.back();
    graph.edges.pop_back();
  }
  return graph;
}

Graph random_multigraph(std::size_t vertices, std::size_t edges, Random& random) {
  Graph graph{vertices, std::vector<Edge>(edges)};
  for (Edge& edge : graph.edges) {
    for (Vertex& end : edge) end = static_cast<Vertex>(random.below(vertices));
  }
  return graph;
}

Graph with_degrees(const std::vector<std::uint32_t>& degrees, bool simple, Random& random) {
  const std::size_t count = degrees.size();
  if (simple && std::ranges::max(degrees) >= count) {
    throw InputError(
        "`n` must exceed every degree in a simple graph; give a larger one, or `multigraph`");
  }
  if (!simple ||
      std::accumulate(degrees.begin(), degrees.end(), std::size_t{0}) <= count * (count - 1) / 2) {
    Pairing pairing(degrees, random);
    if (simple) pairing.make_simple(random);
    return {count, pairing.edges()};
  }
  // A dense graph has few switches left, and its complement has many.
  std::vector<std::uint32_t> missing = degrees;
  for (std::uint32_t& degree : missing) degree = static_cast<std::uint32_t>(count - 1 - degree);
  std::vector<bool> absent(count * count);
  for (const auto& [u, v] : with_degrees(missing, true, random).edges)
    absent[u * count + v] = absent[v * count + u] = true;
  Graph graph = complete_graph(count);
  std::erase_if(graph.edges, [&](const Edge& edge) { return absent[edge[0] * count + edge[1]]; });
  return graph;
}

Graph complete_graph(std::size_t vertices) {
  Graph graph{vertices};
  graph.edges.reserve(vertices * (vertices - 1) / 2);
  for (Vertex u = 0; u < vertices; ++u) {
    for (Vertex v = u + 1; v < vertices; ++v) graph.edges.push_back({u, v});
  }
  return graph;
}

Graph square_grid(std::size_t side, bool periodic) {
  Graph graph{side * side};
  const auto at = [side](std::size_t row, std::size_t column) {
    return static_cast<Vertex>(row % side * side + column % side);
  };
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < side; ++column) {
      if (periodic || column + 1 < side)
        graph.edges.push_back({at(row, column), at(row, column + 1)});
      if (periodic || row + 1 < side) graph.edges.push_back({at(row, column), at(row + 1, column)});
    }
  }
  return graph;
}

Graph tree(int depth, const std::function<std::size_t(bool)>& children) {
  Graph graph{1};
  for (Vertex parent = 0; depth > 0 && parent < graph.vertices; --depth) {
    for (const std::size_t end = graph.vertices; parent < end; ++parent) {
      for (std::size_t left = children(parent == 0); left > 0; --left) {
        graph.edges.push_back({parent, static_cast<Vertex>(graph.vertices++)});
      }
      if (graph.vertices > max_vertices) throw InputError("`tree-depth` gives too large a tree");
    }
  }
  return graph;
}

std::vector<std::uint32_t> random_scopes(std::size_t variables, std::size_t factors, int arity,
                                         Random& random) {
  std::vector<Vertex> scopes;
  scopes.reserve(factors * arity);
  while (scopes.size() < factors * arity) {
    const auto variable = static_cast<Vertex>(random.below(variables));
    if (std::ranges::count(std::span(scopes).last(scopes.size() % arity), variable) == 0)
      scopes.push_back(variable);
  }
  return scopes;
}

std::vector<std::uint32_t> regular_scopes(std::size_t variables, int degree, int arity,
                                          Random& random) {
  std::vector<Vertex> scopes(variables * degree);
  for (std::size_t i = 0; i < scopes.size(); ++i) scopes[i] = static_cast<Vertex>(i / degree);
  random.shuffle(std::span(scopes));
  const auto copies = [&](std::size_t socket, Vertex variable) {
    return std::ranges::count(std::span(scopes).subspan(socket - socket % arity, arity), variable);
  };
  std::size_t tries = 1'000'000 + 200 * scopes.size();
  for (std::size_t socket = 0; socket < scopes.size(); ++socket) {
    while (copies(socket, scopes[socket]) > 1) {
      const std::size_t other = random.below(scopes.size());
      const bool harmless = other > socket || copies(other, scopes[socket]) == 0;
      if (harmless && copies(socket, scopes[other]) == 0) std::swap(scopes[socket], scopes[other]);
      if (--tries == 0) throw InputError("`n` is too small for factors on distinct variables");
    }
  }
  return scopes;
}

}  // namespace cavity
