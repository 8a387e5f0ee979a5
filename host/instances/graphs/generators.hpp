// Random and regular graphs, each in time linear in its size.
#pragma once

#include <functional>
#include <vector>

#include "cavity/graph.hpp"
#include "host/numerics/random.hpp"

namespace cavity {

/// Vertices in the groups a and b are joined independently, with the chance affinity[a][b].
Graph independent_edges(const std::vector<int>& groups, const Matrix& chances, Random& random);
/// Uniform among the simple graphs with this many edges.
Graph fixed_edge_count(std::size_t vertices, std::size_t edges, Random& random);
/// Both ends of each edge are uniform.
Graph random_multigraph(std::size_t vertices, std::size_t edges, Random& random);
/// A uniform pairing of half-edges. To make it `simple`, loops and repeats are switched with random
/// edges. Throws InputError if that does not succeed.
Graph with_degrees(const std::vector<std::uint32_t>& degrees, bool simple, Random& random);

Graph complete_graph(std::size_t vertices);
Graph square_grid(std::size_t side, bool periodic);
/// Vertex 0 is the root, and `children(is root)` is asked for each vertex above the depth.
Graph tree(int depth, const std::function<std::size_t(bool)>& children);

/// The scopes of `factors` factors on `arity` distinct variables each, one after another: uniform,
/// or with every variable in `degree` of them.
std::vector<std::uint32_t> random_scopes(std::size_t variables, std::size_t factors, int arity,
                                         Random& random);
std::vector<std::uint32_t> regular_scopes(std::size_t variables, int degree, int arity,
                                          Random& random);

}  // namespace cavity
