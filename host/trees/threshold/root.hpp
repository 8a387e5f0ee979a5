// Where a quantity of stable fixed points changes sign. Nothing needs steering for that.
#pragma once

#include "host/models/equilibrium.hpp"
#include "host/trees/threshold/integer.hpp"

namespace cavity {

struct Criterion {
  /// The fixed points to compare, at a value of the parameter.
  std::function<std::vector<Equilibrium>(double)> at;
  /// Of their means. It is positive past the transition, and may be flat at 0 far before it.
  std::function<double(std::span<const Means>)> excess;
  std::uint32_t measure_every = 1;
};

/// The first root along `ladder`, which runs from weak signals to strong ones. The crossing's
/// means are those of the first fixed point, and its type is left `undecided` if there is one.
Crossing find_root(Session& session, const Criterion& criterion, std::span<const double> ladder,
                   const Tolerance& tolerance);

/// The first value on the other side from `axis.low`.
Crossing find_integer_root(Session& session, const Criterion& criterion, const IntegerAxis& axis);

}  // namespace cavity
