// One transition along a knob, and the ways to find one.
#pragma once

#include <functional>
#include <optional>
#include "cavity/threshold.hpp"
#include "host/models/equilibrium.hpp"
#include "host/trees/branch/solvability.hpp"

namespace cavity {

class Variation;

struct Crossing {
  Transition transition = Transition::undecided;
  Status status = Status::not_converged;
  std::optional<Estimate> value{};
  Means means{};  ///< empty if not known
  std::optional<Estimate> frozen{};
  /// The values that a scan covered, unless it found this and went on to the end of the range.
  std::optional<std::pair<double, double>> searched{};

  static Crossing none() { return {Transition::none, Status::ok}; }

  /// A discontinuous transition at a landmark of the knob's own branch.
  static Crossing at(const Located& located) {
    if (!located.exists()) return {};
    return {Transition::discontinuous,
            located.outcome == Located::Outcome::found ? Status::ok : Status::not_converged,
            located.means[kernels::column::knob], located.means};
  }
};

/// The transition at the linear instability. `depth` is that of a fold that is not ruled out.
Crossing linear_onset(const Branch& branch, std::optional<double> depth,
                      const Tolerance& tolerance);

/// Keeps the parameter fixed and steers the selection knob κ instead. The threshold is the
/// parameter at which the fold in κ lies at κ = 0.
Crossing onset_near_edge(const Branch& branch, const Tolerance& tolerance);

/// Where the observer's weak start reaches the fixed point that appears at `fold`. The outline's
/// points from `first` to `index` lead up to that.
Crossing reach_from_weak_start(const Branch& branch, const Outline& outline, std::size_t first,
                               std::size_t index, const Crossing& fold, const Tolerance& tolerance);

/// The values come from the exact recursion of the frozen fraction; only the means are sampled.
std::vector<Crossing> rigidity_crossings(Session& session, const Variation& variation);

/// Reconstruction or condensation in an integer. The means are those of the informed side.
std::vector<Crossing> integer_crossings(Session& session, const Variation& variation, Kind kind);

}  // namespace cavity
