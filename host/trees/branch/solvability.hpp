// Whether a model has an informed fixed point, and where, from its branch along the selection
// knob κ. Fixed points of the model are where κ = 0, and steering finds them with no critical
// slowing down and no escapes by noise.
#pragma once

#include <cstdint>

#include "host/trees/branch/locate.hpp"
#include "host/trees/branch/outline.hpp"

namespace cavity {

struct Solvability {
  enum class Verdict : std::uint8_t { solvable, unsolvable, unknown };
  Verdict verdict = Verdict::unknown;
  /// If solvable, the stable fixed point lies above the first and near the second.
  double floor = 0;
  double guess = 0;
  /// If unsolvable, a fixed point below this order parameter could have been missed.
  double blind_below = 0;
};

/// `outline` is of the branch along the selection knob.
Solvability decide_solvability(Outline& outline);

/// The stable fixed point of a solvable model.
Located locate_fixed_point(const Branch& branch, const Solvability& solvability);

}  // namespace cavity
