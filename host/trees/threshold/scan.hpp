// Every change of sign along a parameter that is not steered. The values tried are the "rungs" of a
// "ladder", and more are added where the sign could change between two.
#pragma once

#include "cavity/model.hpp"
#include "host/trees/threshold/crossing.hpp"

namespace cavity {

struct Rung : Reading {
  Estimate excess{};  ///< positive past a transition, and perhaps flat at 0 far before it
  Answer past = Answer::not_yet;

  /// For a side that has no size, and that no more samples could tell better.
  void decide(Answer answer) {
    past = answer;
    level = last_level;
  }
  [[nodiscard]] bool flat() const { return std::abs(excess.value) <= resolution; }
};

struct Ladder {
  std::vector<double> values;  ///< from weak signals to strong ones, where that is known
  bool whole = false;
  /// The sign is known to change at most once.
  bool once = false;
  /// What comes before the first value is known to be before the transition: this, or the integer
  /// that is too small to be allowed.
  std::optional<double> before{};
  /// The transition is known to exist, though perhaps beyond the last value.
  bool exists = false;
};

/// Over the range of an integer.
Ladder whole_ladder(const Parameter& parameter, bool once);
/// From a fold, at which a solution appears, to the end of the range.
Ladder ladder_beyond(double fold, double end);

/// Takes a rung to its next level.
using Look = std::function<void(Rung&)>;
/// The transition between two rungs. For integers its value is then filled in.
using Refine = std::function<Crossing(const Rung& before, const Rung& past)>;

/// In the order of the ladder. If there is none, one that says whether that is certain. After the
/// first, the scan goes on for about as much work again; `session` is null if it runs nothing.
std::vector<Crossing> scan_ladder(const Session* session, const Ladder& ladder, const Look& look,
                                  const Refine& refine);

}  // namespace cavity
