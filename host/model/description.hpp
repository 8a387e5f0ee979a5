// How a named model becomes a problem for the solvers.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/reconstruct.hpp"
#include "host/population/problem.hpp"

namespace cavity {

/// What `build` is given. Values are in range, and are ones that the model lists.
struct Setting {
  const Values& values;
  const kernels::Inputs& offspring;
  Root root;
  /// The parameter that a threshold is sought in, or empty. If it is one of the model's real
  /// parameters, it has no value.
  std::string_view vary;
};

struct Description {
  std::string_view name;
  std::vector<std::string_view> parameters;
  std::string_view default_vary;
  /// Throws InputError for values that are missing or do not go together.
  Problem (*build)(const Setting& setting);
  /// The value of the real parameter `name` at which the rule's own has the value `control`.
  /// Empty if there is none.
  std::optional<double> (*express)(const Values& values, std::string_view name, double control);
};

Description describe_potts();
Description describe_coloring();

/// Throws InputError for a name that is not registered.
const Description& describe(std::string_view model);

/// Checks the point and builds its problem, keyed by the seed and the point's values.
Problem make_problem(const Point& point, Root root, std::uint64_t seed, std::string_view vary = {});

}  // namespace cavity
