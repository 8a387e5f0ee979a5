#include "host/model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cavity/errors.hpp"
#include "kernels/rules/alphabets.hpp"

namespace cavity {
namespace {

using enum Parameter::Owner;
using enum Parameter::Type;

constexpr double huge = 1e9;

constexpr auto table = std::to_array<Parameter>({
    {"q", model, integer, 2, kernels::max_alphabet, "Number of colors"},
    {"eps", model, real, 0, 1, "Chance that a child's color differs from its parent's"},
    {"beta", model, real, 0, huge, "Inverse temperature: equal colors weigh exp(beta J)"},
    {"temperature", model, real, 0, huge, "1/beta; 0 is allowed"},
    {"antiferro", model, flag, 0, 1, "J = -1, the side eps > 1 - 1/q"},
    {"children", ensemble, integer, 1, max_degree, "Every vertex has this many children"},
    {"degree", ensemble, integer, 2, max_degree, "Regular graph of this degree"},
    {"poisson", ensemble, real, 0, max_degree, "Erdos-Renyi graph of this mean degree"},
});

}  // namespace

std::span<const Parameter> parameters() { return table; }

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

}  // namespace cavity
