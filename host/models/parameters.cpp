#include "host/models/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

using enum Parameter::Type;
using parameter::instance;

constexpr auto of_ensembles = std::to_array<Parameter>({
    {"children", integer, 1, max_vertices, "Every vertex has this many children"},
    {"degree", integer, 2, max_degree, "Regular graph of this degree"},
    {.name = "poisson",
     .high = max_degree,
     .help = "Erdos-Renyi graph of this mean degree",
     .search = [](const Point&) { return geometric(0.5, max_degree); }},
    {.name = "alpha",
     .high = max_degree / 2.0,
     .help = "Constraints per variable, or edges per vertex",
     .search =
         [](const Point& point) {
           return geometric(1.0 / 128, max_degree / point.get("arity").value_or(2));
         }},
    {"n", integer, 1, max_vertices, "Number of vertices or variables", instance},
    {"complete", flag, 0, 1,
     "The complete graph; couplings are scaled by 1/n, or 1/sqrt(n) if random", instance},
    {"grid", integer, 1, 31622, "The square grid with this side", instance},
    {"periodic", flag, 0, 1, "The grid is a torus", instance},
    {"tree-depth", integer, 0, 1e8, "A tree of this depth, in place of a graph", instance},
    {"independent", flag, 0, 1, "Edges or constraints are independent, and not fixed in number",
     instance},
    {"multigraph", flag, 0, 1, "Keep self-loops and repeated edges", instance},
    {"planted", flag, 0, 1, "Hide a solution in a coloring or in constraints", instance},
    {"zero-sums", flag, 0, 1, "Every XOR constraint asks for an even sum, as in a code", instance},
    {"equations", integer, 1, max_vertices, "Number of equations", parameter::system},
    {"variables", integer, 1, max_vertices, "Number of variables", parameter::system},
});

}  // namespace

std::vector<double> geometric(double first, double last, double rungs_per_octave) {
  const int steps =
      static_cast<int>(std::ceil(std::abs(std::log2(last / first)) * rungs_per_octave));
  std::vector<double> values;
  values.reserve(steps + 1);
  for (int i = 0; i < steps; ++i) values.push_back(first * std::pow(last / first, 1.0 * i / steps));
  values.push_back(last);
  return values;
}

std::span<const Parameter> ensemble_parameters() {
  static const auto marked = [] {
    auto all = of_ensembles;
    for (Parameter& one : all) one.of_ensemble = true;
    return all;
  }();
  return marked;
}

const Parameter* find_in(std::span<const Parameter> parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

void check_values(const Values& values, std::span<const Parameter> parameters) {
  for (const auto& [name, value] : values) {
    const Parameter* parameter = find_in(parameters, name);
    if (parameter == nullptr || parameter->type >= file)
      throw InputError(fmt::format("`{}` does not apply here", name));
    const bool whole = parameter->type != real;
    const bool in_range = value >= parameter->low && value <= parameter->high;
    if (!in_range || (whole && value != std::floor(value))) {
      throw InputError(fmt::format("`{}` must be {} from {:g} to {:g}, not {}", name,
                                   whole ? "an integer" : "a number", parameter->low,
                                   parameter->high, value));
    }
  }
}

}  // namespace cavity
