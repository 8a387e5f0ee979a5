// Peeling of one instance: a variable in too few factors is removed with them, again and again.
#pragma once

#include "host/numerics/graph/structure.hpp"

namespace cavity {

struct Peeled {
  /// The variables in the order of their removal.
  std::vector<std::uint32_t> order;
  /// For each factor, the variable that took it along, or `in_core`.
  std::vector<std::uint32_t> taken_by;
  static constexpr std::uint32_t in_core = ~0U;
};

/// A variable that a factor names twice has two of its degree from it.
Peeled peel_instance(const Scopes& scopes, const Incidence& incidence, std::uint32_t least_degree);

}  // namespace cavity
