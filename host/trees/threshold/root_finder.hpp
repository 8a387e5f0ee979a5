// The kinds that are a change of sign: of a complexity, of a stability less 1, or of the difference
// between two free entropies.
#pragma once

#include "host/trees/threshold/root.hpp"

namespace cavity {

class RootFinder {
 public:
  /// Throws InputError if the kind does not apply.
  RootFinder(Point point, ThresholdOptions options, Kind kind);

  /// At an arbitrary value of the varied parameter.
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Threshold unanswered() const;

  std::vector<Threshold> find(Session& session) const;
  /// For `coexistence`, which lies past the spinodal.
  Threshold find_beyond(Session& session, const Threshold& spinodal) const;
  /// Only the first, and with another tolerance than the user's.
  Threshold find_first(Session& session, const Tolerance& tolerance) const;

 private:
  [[nodiscard]] Criterion criterion() const;
  [[nodiscard]] Ladder ladder() const;
  [[nodiscard]] Tolerance usual_tolerance(Session& session) const;
  [[nodiscard]] Threshold to_result(const Crossing& crossing) const;
  void name_solution(Session& session, const Crossing& crossing, Threshold& row) const;

  Point point_;
  ThresholdOptions options_;
  Kind kind_;
  const Parameter* parameter_;
  Problem problem_;
};

}  // namespace cavity
