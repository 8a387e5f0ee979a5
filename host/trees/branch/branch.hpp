// The branch: the solutions of Ψ = F(Ψ, t), stable or not. See docs/method.md for the words here.
// The knob t is the parameter that feedback moves to hold Ψ at a target, and its time average is a
// point of the branch. A run is "held" if Ψ stayed there. A fold is an extremum of t(Ψ).
#pragma once

#include <vector>

#include "host/engine/runner.hpp"
#include "host/models/problem.hpp"

namespace cavity {

/// Along the mean of the last stage's Poisson law.
Axis degree_axis(const Problem& problem);
/// Along κ, an artificial selection for or against order. At κ = 0 it is the model itself.
Axis selection_axis();

/// What one run measured.
struct Sample {
  double abscissa = 0;
  double members = 0;
  double updates = 0;          ///< recorded ones; the variance of a mean is inverse to this
  std::vector<double> means;   ///< by column
  std::vector<double> drifts;  ///< second half minus first half, by column
  double variate = 0;          ///< a control variate: its mean is 0, and it shares their noise
  bool clamped = false;        ///< the knob spent time at an end of its range
  bool lost = false;           ///< the order parameter did not stay at its target
  bool rough = false;          ///< it is small, and fluctuated too much for a bias ∝ 1/M

  [[nodiscard]] bool held() const { return !clamped && !lost; }
};

class Branch {
 public:
  /// Makes a few short runs, to find a value of the knob to start from.
  Branch(Session& session, Problem problem, const Axis& axis);

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Axis& axis() const { return axis_; }
  [[nodiscard]] double start() const { return start_; }
  /// The share of the leaves that the observer sees. The branch itself does not depend on it.
  [[nodiscard]] double informed() const { return informed_; }
  /// Whether any order was left at the end of the last of those runs.
  [[nodiscard]] bool survives() const { return survives_; }
  /// Whether the knob may go as far as the axis does.
  [[nodiscard]] bool spans_axis() const { return reach_ == axis_.limit; }

  /// How far the knob must move from `value` to multiply the next order parameter by about e.
  [[nodiscard]] double sensitivity(double order, double value) const;

  /// A run held at `order`, with the knob starting at `start`.
  [[nodiscard]] Task hold(double order, double start, std::uint32_t members,
                          const kernels::Schedule& schedule, Key key) const;
  /// A run with the knob fixed, which relaxes to the stable part of the branch.
  [[nodiscard]] Task fix(double value, std::uint32_t members, const kernels::Schedule& schedule,
                         Key key) const;

  /// Runs tasks whose schedules have two blocks.
  [[nodiscard]] std::vector<Sample> sample(const std::vector<Task>& tasks) const;

 private:
  void find_start();
  [[nodiscard]] double firmness(double order) const;

  Session* session_;
  Problem problem_;
  Axis axis_;
  double informed_;
  double start_ = 0;
  double reach_;
  bool survives_ = true;
};

/// The problem with the knob set to `value`.
Problem with_knob(Problem problem, kernels::Knob knob, double value);

}  // namespace cavity
