#include "host/model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cavity/errors.hpp"
#include "cavity/graph.hpp"
#include "kernels/rules/constraint.hpp"

namespace cavity {
namespace {

using enum Parameter::Owner;
using enum Parameter::Type;
using enum Parameter::Use;

constexpr double huge = 1e9;
constexpr auto couplings = std::to_array<std::string_view>({"ferro", "pm", "gaussian"});
constexpr auto media = std::to_array<std::string_view>({"bec", "bsc", "awgn"});

constexpr auto table = std::to_array<Parameter>({
    {"q", model, integer, 2, max_states, "Number of colors or groups"},
    {"eps", model, real, 0, 1, "Chance that a child's color differs from its parent's"},
    {"beta", model, real, 0, huge, "Inverse temperature: equal colors weigh exp(beta J)"},
    {"temperature", model, real, 0, huge, "1/beta; 0 is allowed"},
    {"antiferro", model, flag, 0, 1, "J = -1, the side eps > 1 - 1/q"},
    {"couplings", model, choice, 0, 2,
     "ferro, pm or gaussian (default: a graph's weights, or ferro)", any, couplings, "ferro"},
    {"field", model, real, -20, 20, "The field B on state 0, or on each spin", any, {}, "0"},
    {"fugacity", model, real, 1e-9, 1e100, "The weight of an occupied vertex"},
    {"cin", model, real, 0, huge, "n times the chance of an edge within a group"},
    {"cout", model, real, 0, huge, "n times the chance of an edge between groups"},
    {"medium", model, choice, 0, 2, "A code's channel: bec, bsc or awgn", tree, media},
    {"noise",
     model,
     real,
     0,
     100,
     "The weight with which the stationary law is mixed in; a code's probability or sigma",
     any,
     {},
     "0"},
    {"arity", model, integer, 2, kernels::max_arity, "Variables in a constraint"},
    {"reveal", model, real, 0, 1, "Chance that a vertex shows its state", tree, {}, "0"},
    {"tilt", model, real, 0, 40, "Every vertex's true state weighs exp(tilt) more", tree, {}, "0"},
    {"init", model, real, 0, 1, "Chance that a leaf is seen (default: 1)", tree, {}, "1"},
    {"random-field",
     model,
     real,
     0,
     1e6,
     "The standard deviation of a Gaussian field on each spin",
     any,
     {},
     "0"},
    {"children", ensemble, integer, 1, max_vertices, "Every vertex has this many children"},
    {"degree", ensemble, integer, 2, max_degree, "Regular graph of this degree"},
    {"poisson", ensemble, real, 0, max_degree, "Erdos-Renyi graph of this mean degree"},
    {"alpha", ensemble, real, 0, max_degree / 2.0, "Constraints per variable, or edges per vertex"},
    {"n", ensemble, integer, 1, max_vertices, "Number of vertices or variables", instance},
    {"complete", ensemble, flag, 0, 1,
     "The complete graph; couplings are scaled by 1/n, or 1/sqrt(n) if random", instance},
    {"grid", ensemble, integer, 1, 31622, "The square grid with this side", instance},
    {"periodic", ensemble, flag, 0, 1, "The grid is a torus", instance},
    {"tree-depth", ensemble, integer, 0, 1e8, "A tree of this depth, in place of a graph",
     instance},
    {"independent", ensemble, flag, 0, 1,
     "Edges or constraints are independent, and not fixed in number", instance},
    {"multigraph", ensemble, flag, 0, 1, "Keep self-loops and repeated edges", instance},
    {"planted", ensemble, flag, 0, 1, "Hide a solution in a coloring or in constraints", instance},
    {"zero-sums", ensemble, flag, 0, 1, "Every XOR constraint asks for an even sum, as in a code",
     instance},
    {"equations", ensemble, integer, 1, max_vertices, "Number of equations",
     Parameter::Use::system},
    {"variables", ensemble, integer, 1, max_vertices, "Number of variables",
     Parameter::Use::system},
    // The last is no option of the program.
    {"control", model, real, -huge, huge, "The parameter of a user's rule", tree},
});

}  // namespace

std::span<const Parameter> parameters() { return std::span(table).first(table.size() - 1); }
std::span<const Parameter> all_parameters() { return table; }

const Parameter* find_parameter(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Parameter::name);
  return found == table.end() ? nullptr : found;
}

void check_values(const Values& values, Parameter::Owner owner) {
  for (const auto& [name, value] : values) {
    const Parameter* parameter = find_parameter(name);
    if (parameter == nullptr || parameter->owner != owner) {
      throw InputError(fmt::format("--{} is not a parameter of {}", name,
                                   owner == model ? "a model" : "an ensemble"));
    }
    const bool whole = parameter->type != real;
    const bool in_range = value >= parameter->low && value <= parameter->high;
    if (!in_range || (whole && value != std::floor(value))) {
      throw InputError(fmt::format("--{} must be {} from {:g} to {:g}, not {}", name,
                                   whole ? "an integer" : "a number", parameter->low,
                                   parameter->high, value));
    }
  }
}

void check_values(const Model& given) {
  check_values(given.values, model);
  const auto noise = given.values.find("noise");
  if (given.name != "ldpc" && noise != given.values.end() && noise->second > 1)
    throw InputError(fmt::format("--noise must be a number from 0 to 1, not {}", noise->second));
}

}  // namespace cavity
