// The kinds that lie on a branch of fixed points: where it begins, and where it condenses.
#pragma once

#include "host/trees/threshold/transitions.hpp"
#include "host/trees/threshold/variation.hpp"

namespace cavity {

class BranchFinder {
 public:
  /// `aim` is as in `Variation`.
  BranchFinder(const Point& point, const ThresholdOptions& options,
               std::optional<Approach::Aim> aim);

  /// Throws InputError if it does not.
  void check_applies(Kind kind) const;
  [[nodiscard]] const Problem& problem() const { return variation_.problem(); }
  [[nodiscard]] Threshold unanswered(Kind kind) const;

  std::vector<Threshold> find(Session& session, Kind kind);

 private:
  /// False if the search for it failed.
  bool measure_instability(Session& session);
  [[nodiscard]] std::optional<double> linear() const;
  std::vector<Crossing> exact_crossings();
  Transitions& follow_branch(Session& session);
  std::vector<Crossing> crossings(Session& session, Kind kind);
  [[nodiscard]] Threshold to_result(const Crossing& crossing, Kind kind) const;

  const Point& point_;
  const ThresholdOptions& options_;
  Variation variation_;
  /// Where members carry their priors, the linear instability is the spin-glass one of those.
  std::optional<Threshold> measured_;
  std::optional<Transitions> transitions_;
  std::vector<BranchPoint> exact_points_;
};

}  // namespace cavity
