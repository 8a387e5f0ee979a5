// Thresholds in a parameter that takes whole values, and so cannot be steered.
#pragma once

#include <functional>

#include "host/trees/threshold/crossing.hpp"

namespace cavity {

struct IntegerAxis {
  int low;
  int high;
  /// The signal grows with the value, so an informed low end is itself past the transition.
  bool rising;
  std::function<Problem(int)> problem_at;
};

/// The first value at which `side` differs from its value at the low end. Doubling comes first,
/// because large values are slow to run.
std::optional<int> first_change(const IntegerAxis& axis, const std::function<bool(int)>& side);

/// The smallest value on the other side of the transition from `axis.low`. Its means are those
/// of the fixed point on the informed side.
Crossing integer_crossing(Session& session, const IntegerAxis& axis, Kind kind);

/// The same for the linear instability, which needs no run.
std::optional<int> integer_instability(const IntegerAxis& axis);

}  // namespace cavity
