// Transitions near the end of the parameter's range, where a controller would saturate.
#include <cmath>

#include "host/trees/threshold/crossing.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

/// The secant's slope is known to this share, which then counts as the error of a step.
constexpr double slope_doubt = 0.1;
constexpr int most_steps = 8;

/// Solves κ*(parameter) = 0, where κ* is the depth of the fold in κ.
class EdgeSolver {
 public:
  /// `slope` is a guess at dκ*/d(parameter).
  EdgeSolver(const Branch& branch, Search search, double slope)
      : branch_(branch), axis_(branch.axis()), search_(std::move(search)), slope_(slope) {}

  Crossing solve(const Tolerance& tolerance) {
    Estimate root{axis_.top(), INFINITY};
    Crossing crossing;
    bool near = false;
    for (int step = 0; step < most_steps; ++step) {
      const double value = within_range(root.value);
      const Located here =
          fold_at(value, near ? 0.9 * tolerance(root) * std::abs(slope_) : INFINITY);
      crossing = Crossing::at(here);
      if (!here.exists()) return crossing;
      const Estimate depth = here.means[column::knob];
      if (value == axis_.limit && exceeds(depth, 0, fewest_freedom) == Answer::yes)
        return Crossing::none();
      const bool polishes = near;
      if (!polishes) {
        // The secant's other point is on the weaker side, as near as its precision allows.
        const double least_gap = 3 * depth.error / slope_doubt;
        const double gap = std::max(-depth.value, least_gap);
        const Located there = fold_at(value + gap / slope_, INFINITY);
        if (!there.exists()) return {};
        slope_ *= std::clamp((there.means[column::knob].value - depth.value) / gap, 0.1, 10.0);
        near = std::abs(depth.value) < 2 * least_gap;
      }
      root = {value - depth.value / slope_,
              std::hypot(depth.error, slope_doubt * depth.value) / std::abs(slope_)};
      crossing.value = Estimate{within_range(root.value), root.error};
      if ((polishes && root.error <= tolerance(root)) || crossing.status != Status::ok)
        return crossing;
    }
    crossing.status = Status::not_converged;
    return crossing;
  }

 private:
  [[nodiscard]] double within_range(double value) const {
    return axis_.sign() * value > axis_.sign() * axis_.top() ? axis_.top() : value;
  }

  Located fold_at(double value, double tolerance) {
    const Branch fixed(branch_.session(), with_knob(branch_.problem(), axis_.knob, value),
                       selection_axis());
    search_.key = search_.key.with("next");
    search_.tolerance = [tolerance](const Estimate&) { return tolerance; };
    Located fold = locate(fixed.curve(), search_);
    if (fold.exists()) search_.window = {fold.abscissa, fold.window.half_width};
    search_.start = 0;
    return fold;
  }

  const Branch& branch_;
  Axis axis_;
  Search search_;
  double slope_;
};

}  // namespace

Crossing linear_onset(const Branch& branch, std::optional<double> depth,
                      const Tolerance& tolerance) {
  const Estimate value{branch.axis().top(), depth.value_or(0) / errors_needed(Outline::freedom)};
  if (!depth) {
    return {Transition::continuous, Status::ok, value,
            Means(column_of(branch.problem().rule.compiled->observables))};
  }
  return {Transition::undecided,
          value.error <= tolerance(value) ? Status::ok : Status::not_converged, value};
}

Crossing onset_near_edge(const Branch& branch, const Tolerance& tolerance) {
  const Axis& axis = branch.axis();
  // Past the largest degree there is a transition, which cannot be run.
  if (axis.knob == kernels::Knob::degree && !axis.reaches_linear()) return {};
  Problem problem = with_knob(branch.problem(), axis.knob, axis.top());
  problem.facts.transmission = 0;
  problem.observer.init = 1;
  const Branch at_top(branch.session(), problem, selection_axis());
  Outline outline =
      at_top.outline(axis.reaches_linear() ? std::optional(Estimate{}) : std::nullopt);
  if (!axis.reaches_linear() && decide_solvability(at_top, outline).solvable == Answer::no)
    return Crossing::none();
  const auto slope_at = [&](double abscissa) {
    return -at_top.sensitivity(abscissa) / branch.sensitivity(abscissa);
  };
  const double scale = std::abs(slope_at(Outline::spacing / 4));
  const std::vector<Turn> turns =
      find_turns(outline, {[&](const Estimate&) { return scale * tolerance({axis.top(), 0}); },
                           {},
                           first_slope(problem)});
  if (!turns.empty() && turns[0].proved && outline.points()[turns[0].fold].sound) {
    const OutlinePoint& fold = outline.points()[turns[0].fold];
    if (!axis.reaches_linear() || fold.strength.value < 0) {
      return EdgeSolver(branch, fold_search(outline, turns[0].fold, nullptr),
                        slope_at(fold.abscissa))
          .solve(tolerance);
    }
  }
  if (!axis.reaches_linear() || outline.has_gaps()) return {};
  const bool doubt = !turns.empty() && turns[0].first == 0;
  return linear_onset(branch, doubt ? std::optional(turns[0].depth / scale) : std::nullopt,
                      tolerance);
}

}  // namespace cavity
