// One transition along a knob, before it is put in the user's terms.
#pragma once

#include <optional>

#include "cavity/threshold.hpp"
#include "host/trees/branch/locate.hpp"

namespace cavity {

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

}  // namespace cavity
