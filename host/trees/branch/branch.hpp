// The branch: the solutions of Ψ = F(Ψ, t), stable or not. See docs/method.md for the words here.
// The knob t is the parameter that feedback moves to hold Ψ at a target, and its time average is a
// point of the branch. A fold is an extremum of t(Ψ).
#pragma once

#include <vector>

#include "host/trees/branch/fit.hpp"
#include "host/trees/branch/outline.hpp"
#include "host/trees/branch/response.hpp"

namespace cavity {

/// Along the mean of the last stage's Poisson law.
Axis degree_axis(const Problem& problem);
/// Along κ, an artificial selection for or against order. At κ = 0 it is the model itself.
Axis selection_axis();

/// Only the sign of κ matters. Where the pilot finds it this large, that needs no run.
inline constexpr double far_selection = 0.4;

class Branch {
 public:
  /// Runs the pilot.
  Branch(Session& session, Problem problem, const Axis& axis);

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Axis& axis() const { return axis_; }

  /// Its abscissa is −log(1 − Ψ/max_order). A branch is smooth in that at both ends.
  [[nodiscard]] Curve curve() const;
  [[nodiscard]] double abscissa(double order) const;
  [[nodiscard]] double order(double abscissa) const;
  /// `linear` is the knob at which the branch leaves order 0, if it is known to.
  [[nodiscard]] Outline outline(std::optional<Estimate> linear) const;

  /// How far the knob must move to change the logit of the next order by 1.
  [[nodiscard]] double sensitivity(double abscissa) const;

  /// Where the pilot first finds the branch unstable, if it is stable below.
  [[nodiscard]] std::optional<Window> first_hump() const;

  /// A run that is held at the probe's abscissa.
  [[nodiscard]] Task hold(const Probe& probe) const;

 private:
  [[nodiscard]] Response response(double abscissa) const;
  [[nodiscard]] std::vector<Sample> sample(std::span<const Probe> probes) const;

  Session* session_;
  Problem problem_;
  Axis axis_;
  std::vector<Response> responses_;
};

}  // namespace cavity
