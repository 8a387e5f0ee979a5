// One transition along a knob, and the ways to find one.
#pragma once

#include <functional>
#include <optional>
#include "cavity/threshold.hpp"
#include "host/models/equilibrium.hpp"
#include "host/trees/branch/locate.hpp"
#include "host/trees/branch/shape.hpp"

namespace cavity {

class Variation;

struct Crossing {
  Transition transition = Transition::undecided;
  Status status = Status::not_converged;
  std::optional<Estimate> value;
  Means means;  ///< empty if not known
  std::optional<Estimate> frozen;

  static Crossing none() { return {Transition::none, Status::ok}; }

  /// A discontinuous transition at a landmark of the knob's own branch.
  static Crossing at(const Located& located) {
    if (!located.exists()) return {};
    return {Transition::discontinuous,
            located.outcome == Located::Outcome::found ? Status::ok : Status::not_converged,
            located.means[kernels::column::knob], located.means};
  }
};

/// The transition at the linear instability, for a branch that is continuous or undecided there.
/// `scale` turns the branch's knob into the axis's.
Crossing linear_onset(const Shape& shape, const Branch& branch, double linear, double scale,
                      const Tolerance& tolerance);

/// Keeps the parameter fixed and steers the selection knob κ instead. The threshold is the
/// parameter at which the fold in κ lies at κ = 0.
Crossing onset_near_edge(const Branch& branch, const Tolerance& tolerance);

/// `fold` is the crossing at the outline's point `index`, and the points from `first` on lead up to
/// it. `informed` is the share of the leaves that are seen.
Crossing reach_from_weak_start(const Outline& outline, std::size_t first, std::size_t index,
                               const Crossing& fold, double informed, const Tolerance& tolerance);

/// The value comes from the exact recursion of the frozen fraction; only the means are sampled.
Crossing rigidity_crossing(Session& session, const Variation& variation);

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
