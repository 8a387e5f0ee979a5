// What an outline shows: where the branch is proved to rise, and what lies between.
#pragma once

#include <vector>

#include "host/trees/branch/locate.hpp"

namespace cavity {

/// A stretch of outline points over which the branch is not proved to rise.
struct Turn {
  std::size_t first = 0;
  std::size_t last = 0;
  std::size_t fold = 0;  ///< its point of the weakest signal
  /// The branch is proved to fall in it, so there is a jump.
  bool proved = false;
  /// Otherwise, the most by which it may fall.
  double depth = 0;
};

struct Question {
  /// Of the strength. A fold that is shallower than this need not be found.
  Tolerance tolerance;
  /// If given, all that matters is the largest order at which the strength is this.
  std::optional<double> level{};
  /// If it is known, the sign of the branch's slope at order 0.
  std::optional<double> first_slope{};
};

/// The turns that the informed start meets as the signal grows, in that order. The outline is
/// sharpened until each is proved, or too shallow to matter, or as sharp as it can be.
std::vector<Turn> find_turns(Outline& outline, const Question& question);

/// Of the points from `first` to `last`, the one that surely needs the strongest signal.
std::size_t highest_between(const Outline& outline, std::size_t first, std::size_t last);

/// A search for the lowest point of the branch near this one, or with `side` −1 for the highest.
Search fold_search(const Outline& outline, std::size_t index, Tolerance tolerance, double side = 1);

}  // namespace cavity
