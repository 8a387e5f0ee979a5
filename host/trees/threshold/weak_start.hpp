// Where a partly informed start first reaches the fixed point that appears at a fold.
#pragma once

#include "host/trees/threshold/crossing.hpp"

namespace cavity {

/// `fold` is the crossing at the outline's point `index`, and the points from `first` on lead up to
/// it. `informed` is the share of the leaves that are seen.
Crossing reach_from_weak_start(const Outline& outline, std::size_t first, std::size_t index,
                               const Crossing& fold, double informed, const Tolerance& tolerance);

}  // namespace cavity
