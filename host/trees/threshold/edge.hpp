// Transitions near the end of the parameter's range, where a controller would saturate.
#pragma once

#include "host/trees/branch/shape.hpp"
#include "host/trees/threshold/crossing.hpp"

namespace cavity {

/// The transition at the linear instability, for a branch that is continuous or undecided there.
/// `scale` turns the branch's knob into the axis's.
Crossing linear_onset(const Shape& shape, const Branch& branch, double linear, double scale,
                      const Tolerance& tolerance);

/// Keeps the parameter fixed and steers the selection knob κ instead. The threshold is the
/// parameter at which the fold in κ lies at κ = 0.
Crossing onset_near_edge(const Branch& branch, const Tolerance& tolerance);

}  // namespace cavity
