// How a branch leaves the uninformed fixed point, and where it folds.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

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

}  // namespace cavity
