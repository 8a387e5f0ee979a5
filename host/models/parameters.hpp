// The parameters that several models share, those of the ensembles, and their checks.
#pragma once

#include <string_view>
#include "cavity/graph.hpp"
#include "cavity/model.hpp"
#include "host/io/formats/degree_law.hpp"
#include "kernels/population/job.hpp"

namespace cavity {

/// From `first` to `last`, both included, by factors of √2 or so.
std::vector<double> geometric(double first, double last, double rungs_per_octave = 2);

namespace parameter {

using enum Parameter::Type;
using enum Parameter::Use;

inline constexpr double huge = 1e9;
/// Of the replica-symmetric recursion of spins.
inline constexpr double largest_beta = 1000;
inline constexpr Parameter q{"q", integer, 2, max_states, "Number of colors or groups"};
inline constexpr Parameter antiferro{"antiferro", flag, 0, 1, "Neighbors tend to differ: J = -1"};
inline constexpr Parameter beta{
    .name = "beta", .high = huge, .help = "Inverse temperature", .search = [](const Point&) {
      return geometric(0x1p-15, largest_beta);
    }};
inline constexpr Parameter temperature{.name = "temperature",
                                       .high = huge,
                                       .help = "1/beta; 0 is allowed",
                                       .search = [](const Point& point) {
                                         std::vector<double> values = beta.search(point);
                                         for (double& value : values) value = 1 / value;
                                         return values;
                                       }};

// What is seen of the tree.
inline constexpr Parameter reveal{
    "reveal", real, 0, 1, "Chance that a vertex shows its state", reconstruction, "0"};
inline constexpr Parameter tilt{
    "tilt", real, 0, 40, "Every vertex's true state weighs exp(tilt) more", reconstruction, "0"};
inline constexpr Parameter init{
    "init", real, 0, 1, "Chance that a leaf is seen (default: 1)", reconstruction, "1"};

constexpr Parameter only(Parameter::Use use, Parameter parameter) {
  parameter.use = use;
  return parameter;
}

}  // namespace parameter

std::span<const Parameter> ensemble_parameters();
/// Null if there is none of that name.
const Parameter* find_in(std::span<const Parameter> parameters, std::string_view name);

/// Throws InputError unless each value is of one of these parameters, and in its range.
void check_values(const Values& values,
                  std::span<const Parameter> parameters = ensemble_parameters());

/// Throws InputError unless exactly one valid ensemble is given. A factor has `arity` vertices.
kernels::Inputs offspring_law(const Ensemble& ensemble, double arity = 2);

}  // namespace cavity
