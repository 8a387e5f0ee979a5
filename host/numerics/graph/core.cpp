// Peeling of one instance: a variable in too few factors is removed with them, again and again.
#include "host/numerics/graph/structure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

/// In the reverse order of their removal, each vertex meets fewer than q that have a color.
std::vector<int> color_backwards(const Graph& graph, const Incidence& incidence,
                                 const Peeled& peeled) {
  std::vector<int> colors(graph.vertices, -1);
  for (std::size_t i = peeled.order.size(); i-- > 0;) {
    const std::uint32_t vertex = peeled.order[i];
    colors[vertex] = first_free_color(graph, incidence, vertex, colors);
  }
  return colors;
}

}  // namespace

Peeled peel_instance(const Scopes& scopes, const Incidence& incidence, std::uint32_t least_degree) {
  std::vector<std::uint32_t> degrees = scopes.degrees();
  Peeled peeled{.taken_by = std::vector(scopes.factors(), Peeled::in_core)};
  for (std::uint32_t variable = 0; variable < degrees.size(); ++variable) {
    if (degrees[variable] < least_degree) peeled.order.push_back(variable);
  }
  for (std::size_t next = 0; next < peeled.order.size(); ++next) {
    const std::uint32_t leaving = peeled.order[next];
    for (const std::uint32_t factor : incidence[leaving]) {
      if (peeled.taken_by[factor] != Peeled::in_core) continue;
      peeled.taken_by[factor] = leaving;
      for (const std::uint32_t variable : scopes.scope(factor)) {
        if (degrees[variable]-- == least_degree) peeled.order.push_back(variable);
      }
    }
  }
  return peeled;
}

Core find_core(const Instance& instance, int least_degree) {
  check_instance(instance);
  if (least_degree < 1)
    throw InputError(fmt::format("`core` must be at least 1, not {}", least_degree));
  const Scopes scopes(instance);
  const Incidence incidence(scopes);
  const Peeled peeled = peel_instance(scopes, incidence, least_degree);
  Core core{.least_degree = least_degree,
            .members = std::vector(scopes.variables(), 1),
            .vertices = static_cast<std::int64_t>(scopes.variables() - peeled.order.size()),
            .edges = std::ranges::count(peeled.taken_by, Peeled::in_core)};
  for (const std::uint32_t variable : peeled.order) core.members[variable] = 0;
  const Graph* graph = instance.graph();
  if (core.vertices == 0 && graph != nullptr &&
      std::ranges::none_of(graph->edges, [](const Edge& edge) { return edge[0] == edge[1]; }))
    core.coloring = color_backwards(*graph, incidence, peeled);
  return core;
}

}  // namespace cavity
