// What an outline shows: how the branch leaves Ψ = 0, where it folds, and whether it reaches κ = 0.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>
#include "host/trees/branch/locate.hpp"
#include "host/trees/branch/outline.hpp"

namespace cavity {

struct Shape {
  enum class Onset : std::uint8_t {
    continuous,
    fold,       ///< the first of `folds` comes before the linear instability
    undecided,  ///< no fold is deeper than `depth`
    edge,       ///< what matters lies where the knob meets the end of its range
    absent,     ///< side information leaves no uninformed fixed point
  };
  Onset onset = Onset::edge;
  /// Outline points near the folds that a growing signal meets, in that order.
  std::vector<std::size_t> folds;
  double depth = 0;
};

/// Refines the outline until the onset is clear, or a fold deeper than `tolerance` is ruled out.
/// `linear` is the strength at which the branch meets order 0, if it does.
Shape classify(Outline& outline, std::optional<double> linear, double tolerance);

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
