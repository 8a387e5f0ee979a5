// Whether a model has an informed fixed point, and where, from its branch along the selection
// knob κ. Fixed points of the model are where κ = 0, and steering finds them with no critical
// slowing down and no escapes by noise.
#pragma once

#include "host/trees/branch/branch.hpp"
#include "host/trees/branch/shape.hpp"

namespace cavity {

/// What is known of the sign of a branch's slope at order 0.
std::optional<double> first_slope(const Problem& problem);

/// `branch` is along κ.
Outline selection_outline(const Branch& branch);

struct Solvability {
  Answer solvable = Answer::not_yet;
  /// If yes, the abscissa of the fixed point is above the first and near the second.
  double floor = 0;
  double guess = 0;
  /// If no, the means of the largest fixed point that could have been missed.
  Means unseen{};
  /// If not yet, whether a fixed point could only be fainter than any that can be held.
  bool faint = false;
  /// If yes, whether the informed start ends at a larger one.
  bool lower = false;
  /// The abscissa of a hump just above it.
  double ceiling = INFINITY;
};

/// For the start of the problem's observer.
Solvability decide_solvability(const Branch& branch, Outline& outline);

/// The stable fixed point of a solvable model.
Located locate_fixed_point(const Branch& branch, const Outline& outline,
                           const Solvability& solvability);

}  // namespace cavity
