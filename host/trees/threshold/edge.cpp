// Transitions near the end of the parameter's range, where a controller would saturate.
#include "host/trees/threshold/crossing.hpp"

#include <cmath>

#include "host/trees/branch/shape.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

/// Solves κ*(parameter) = 0 by the secant method, where κ* is the depth of the fold in κ.
class EdgeSolver {
 public:
  EdgeSolver(const Branch& branch, const Outline& outline, std::size_t fold)
      : branch_(branch), axis_(branch.axis()), search_(fold_search(outline, fold, nullptr)) {
    const double order = outline.points()[fold].order;
    slope_ = -outline.branch().sensitivity(order, 0) / branch.sensitivity(order, axis_.top());
  }

  Crossing solve(const Tolerance& tolerance) {
    double value = axis_.top();
    Located here = fold_at(value, INFINITY);
    for (int step = 0; step < 6 && here.exists(); ++step) {
      const Estimate depth = here.means[column::knob];
      // The second point of the secant is on the weaker side, far enough for a slope within 5%.
      const double gap = std::max(-depth.value, 30 * depth.error);
      const Located there = fold_at(value + gap / slope_, INFINITY);
      if (!there.exists()) return {};
      slope_ *= std::clamp((there.means[column::knob].value - depth.value) / gap, 0.1, 10.0);
      if (std::abs(depth.value) < 60 * depth.error) return polish(value, here, tolerance);
      value = within_range(value - depth.value / slope_);
      here = fold_at(value, INFINITY);
    }
    return {};
  }

 private:
  [[nodiscard]] double within_range(double value) const {
    return axis_.sign() * value > axis_.sign() * axis_.top() ? axis_.top() : value;
  }

  /// Newton steps at full precision. A tenth of the last step counts as error, for the slope.
  Crossing polish(double value, Located here, const Tolerance& tolerance) {
    Crossing crossing;
    Estimate root{value - here.means[column::knob].value / slope_, 0};
    for (int step = 0; step < 4; ++step) {
      value = within_range(root.value);
      here = fold_at(value, 0.9 * tolerance(root) * std::abs(slope_));
      crossing = Crossing::at(here);
      if (!here.exists()) return crossing;
      const Estimate depth = here.means[column::knob];
      root = {value - depth.value / slope_,
              std::hypot(depth.error, depth.value / 10) / std::abs(slope_)};
      if (value == axis_.limit && depth.value > 3 * depth.error) return Crossing::none();
      crossing.value = Estimate{within_range(root.value), root.error};
      if (root.error <= tolerance(root) || crossing.status != Status::ok) return crossing;
    }
    crossing.status = Status::not_converged;
    return crossing;
  }

  Located fold_at(double value, double tolerance) {
    const Branch fixed(branch_.session(), with_knob(branch_.problem(), axis_.knob, value),
                       selection_axis());
    search_.key = search_.key.with("next");
    search_.tolerance = [tolerance](const Estimate&) { return tolerance; };
    Located fold = locate(fixed, search_);
    if (fold.exists()) search_.window = {fold.means[column::order].value, fold.window.half_width};
    search_.start = 0;
    return fold;
  }

  const Branch& branch_;
  Axis axis_;
  Search search_;
  double slope_;  ///< dκ*/d(parameter)
};

}  // namespace

Crossing linear_onset(const Shape& shape, const Branch& branch, double linear, double scale,
                      const Tolerance& tolerance) {
  if (shape.onset == Shape::Onset::continuous) {
    const int means = column_of(branch.problem().rule.compiled->observables);
    return {Transition::continuous, Status::ok, Estimate{linear, 0}, Means(means)};
  }
  const Estimate value{linear, shape.depth * scale};
  return {Transition::undecided,
          value.error <= tolerance(value) ? Status::ok : Status::not_converged, value};
}

Crossing onset_near_edge(const Branch& branch, const Tolerance& tolerance) {
  const Axis& axis = branch.axis();
  const Branch at_top(branch.session(), with_knob(branch.problem(), axis.knob, axis.top()),
                      selection_axis());
  Outline outline(at_top);
  std::optional<std::size_t> fold;
  if (axis.reaches_linear()) {
    const double scale = std::abs(branch.sensitivity(0, axis.top())) / at_top.sensitivity(0, 0);
    const Shape shape = classify(outline, 0, tolerance({axis.top(), 0}) / scale);
    if (shape.onset == Shape::Onset::edge) return {};
    if (shape.onset != Shape::Onset::fold) {
      return linear_onset(shape, branch, axis.top(), scale, tolerance);
    }
    fold = shape.folds.front();
  } else if (decide_solvability(outline).verdict == Solvability::Verdict::unsolvable) {
    return Crossing::none();
  } else {
    fold = outline.weakest();
  }
  return fold ? EdgeSolver(branch, outline, *fold).solve(tolerance) : Crossing{};
}

}  // namespace cavity
