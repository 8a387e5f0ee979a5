// Thresholds in a parameter that takes whole values, and so cannot be steered.
#include "host/trees/threshold/crossing.hpp"

#include <cmath>

#include "host/trees/branch/shape.hpp"
#include "host/trees/limit/fixed_point.hpp"

namespace cavity {
namespace {

std::optional<bool> is_condensed(Session& session, const Problem& problem) {
  if (problem.unstable()) return true;
  // A chain has no complexity.
  if (!problem.branches()) return false;
  const FixedPoint found = find_fixed_point(session, problem);
  if (found.means.empty()) return std::nullopt;
  if (!found.informed) return false;
  const Estimate complexity = found.means[column_of(kernels::observable::complexity)];
  // Where everything is frozen there is no noise, and rounding must not give a 0 a sign.
  if (std::abs(complexity.value) < 1e-5 && complexity.error < 1e-7) return false;
  if (std::abs(complexity.value) < 3.5 * complexity.error) return std::nullopt;
  return complexity.value < 0;
}

/// Continuity means nothing between two integers. So report the type of the transition in the
/// model's real parameter, at the integer on the informed side.
Transition type_at(Session& session, const Problem& problem) {
  if (!problem.unstable()) return Transition::discontinuous;
  if (!problem.rule_axis || !problem.rule_axis->linear) return Transition::undecided;
  const Axis& axis = *problem.rule_axis;
  const Branch branch(session, with_knob(problem, axis.knob, axis.top()), selection_axis());
  Outline outline(branch);
  const Shape::Onset onset = classify(outline, 0, INFINITY).onset;
  if (onset == Shape::Onset::fold) return Transition::discontinuous;
  return onset == Shape::Onset::continuous ? Transition::continuous : Transition::undecided;
}

}  // namespace

std::optional<int> first_change(const IntegerAxis& axis, const std::function<bool(int)>& side) {
  const bool initial = side(axis.low);
  if (initial && axis.rising) return axis.low;
  int same = axis.low;
  int changed = std::min(2 * same, axis.high);
  while (side(changed) == initial) {
    if (changed == axis.high) return std::nullopt;
    same = changed;
    changed = std::min(2 * same, axis.high);
  }
  while (changed - same > 1) {
    const int middle = (same + changed) / 2;
    (side(middle) == initial ? same : changed) = middle;
  }
  return changed;
}

std::optional<int> integer_instability(const IntegerAxis& axis) {
  return first_change(axis, [&](int value) { return axis.problem_at(value).unstable(); });
}

Crossing integer_crossing(Session& session, const IntegerAxis& axis, Kind kind) {
  bool certain = true;
  std::optional<bool> informed_at_low;
  const std::optional<int> value = first_change(axis, [&](int candidate) {
    const Problem problem = axis.problem_at(candidate);
    const std::optional<bool> past =
        kind == Kind::condensation ? is_condensed(session, problem) : is_solvable(session, problem);
    certain = certain && past.has_value();
    if (!informed_at_low) informed_at_low = past.value_or(false);
    return past.value_or(false);
  });
  if (!value) return certain ? Crossing::none() : Crossing{};

  const Problem problem =
      axis.problem_at(informed_at_low.value_or(false) && !axis.rising ? *value - 1 : *value);
  const FixedPoint found = find_fixed_point(session, problem);
  return {type_at(session, problem), certain ? found.status : Status::not_converged,
          Estimate{1.0 * *value, certain ? 0.0 : 1.0}, found.means};
}

}  // namespace cavity
