#include "host/branch/shape.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <utility>

#include "host/population/sizes.hpp"

namespace cavity {
namespace {

using enum Shape::Onset;

/// Decisions are made at five standard errors, since there are many points and many looks.
constexpr double certain = 5;

/// a in strength − linear = Ψ^power (a + bΨ + cΨ²), fitted to as many of the lowest points as that
/// form describes, in units in which Ψ is at most 1.
std::optional<Estimate> leading_term(const std::vector<SurveyPoint>& held, double linear,
                                     double widest, int power) {
  std::optional<Estimate> slope;
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d moments = Eigen::Vector3d::Zero();
  double squares = 0;
  double freedom = -3;
  for (const SurveyPoint& point : held) {
    if (point.order > widest) break;
    const double u = point.order / widest;
    const Eigen::Vector3d row =
        Eigen::Vector3d(1, u, u * u) * std::pow(u, power) / point.strength.error;
    const double excess = (point.strength.value - linear) / point.strength.error;
    normal += row * row.transpose();
    moments += row * excess;
    squares += excess * excess;
    if (++freedom < 2) continue;
    const Eigen::Matrix3d covariance = normal.inverse();
    const Eigen::Vector3d solution = covariance * moments;
    if (squares - solution.dot(moments) > freedom + 3 * std::sqrt(2 * freedom)) continue;
    slope = Estimate{solution(0), std::sqrt(covariance(0, 0))};
  }
  return slope;
}

/// The weighted mean of a point and its held neighbors. It cannot lie below the branch's minimum.
Estimate neighborhood(const std::vector<SurveyPoint>& points, std::size_t index) {
  double weights = 0;
  double sum = 0;
  for (std::size_t i = index - std::min<std::size_t>(index, 1); i <= index + 1 && i < points.size();
       ++i) {
    if (!points[i].held) continue;
    const double weight = std::pow(points[i].strength.error, -2);
    weights += weight;
    sum += weight * points[i].strength.value;
  }
  return {sum / weights, 1 / std::sqrt(weights)};
}

/// Points beyond `after` that nothing later undercuts, with a clear hump before them.
std::vector<std::size_t> later_folds(const std::vector<SurveyPoint>& points, std::size_t after) {
  std::vector<std::size_t> folds;
  const SurveyPoint* hump = nullptr;
  for (std::size_t i = after; i < points.size(); ++i) {
    if (!points[i].held) continue;
    const Estimate own = points[i].strength;
    if (hump == nullptr || own.value > hump->strength.value) hump = &points[i];
    const bool undercut = std::any_of(
        points.begin() + static_cast<std::ptrdiff_t>(i), points.end(),
        [&](const SurveyPoint& later) { return later.held && later.strength.value < own.value; });
    if (!undercut &&
        hump->strength.value - own.value > certain * std::hypot(own.error, hump->strength.error)) {
      folds.push_back(i);
      hump = nullptr;
    }
  }
  return folds;
}

/// A fold that the model is known to have may hide below the lowest point, this deep at most.
double hidden_depth(const Branch& branch, double order) {
  const Axis& axis = branch.axis();
  const double value = axis.knob == kernels::Knob::selection ? 0 : axis.top();
  const double quadratic = std::max(0.0, branch.problem().quadratic.value_or(0));
  return quadratic * order * std::abs(branch.sensitivity(0, value)) / 2;
}

bool below(const Estimate& estimate, double level) {
  return estimate.value + certain * estimate.error < level;
}

/// What the points say of a branch that is nowhere clearly weaker than the linear instability.
struct Evidence {
  bool rises = false;  ///< it leaves order 0 towards stronger signals, and stays there
  double depth = 0;    ///< of the deepest fold that is not ruled out
};

Evidence weigh(const std::vector<SurveyPoint>& held, const Problem& problem, double linear) {
  const double widest = 0.3 * problem.max_order;
  const std::optional<Estimate> lead =
      leading_term(held, linear, widest, problem.quadratic == 0 ? 2 : 1);
  Evidence evidence{lead && lead->value > certain * lead->error, held.front().strength.error};
  for (const SurveyPoint& point : held) {
    const auto [strength, error] = point.strength;
    if (strength - 3 * error > linear) continue;
    evidence.depth = std::max({evidence.depth, linear - strength, error});
    if (strength + 3 * error < linear || point.order > widest) evidence.rises = false;
  }
  return evidence;
}

/// Empty if the survey was refined, and must be looked at again.
std::optional<Shape> around_fold(Survey& survey, std::size_t best) {
  // Sharpen a flat bottom until a window around its lowest point is likely to hold the fold.
  const auto contends = [level = survey.points()[best].strength.value](const SurveyPoint& point) {
    return point.held && point.strength.value - 3 * point.strength.error < level;
  };
  if (std::ranges::count_if(survey.points(), contends) > 4 && survey.refine(contends, 2)) {
    return std::nullopt;
  }
  Shape shape{fold, later_folds(survey.points(), best)};
  shape.folds.insert(shape.folds.begin(), best);
  return shape;
}

/// Likewise, for a branch that shows no fold before the linear instability.
std::optional<Shape> around_linear(Survey& survey, std::size_t best, double linear,
                                   double tolerance) {
  const Problem& problem = survey.branch().problem();
  const std::vector<SurveyPoint> held = survey.held_points();
  if (held.size() < 5 || held.front().order > 0.05 * problem.max_order) return Shape{};
  const auto near_linear = [&](const SurveyPoint& point) {
    return point.held && point.strength.value - 15 * point.strength.error < linear;
  };
  const auto beyond = [&](const SurveyPoint& point) {
    return point.strength.value - certain * point.strength.error > linear;
  };
  if (problem.leaves_abruptly && std::ranges::all_of(held, beyond)) return Shape{continuous};
  // With no theory for the slope, a shallow fold could pass for a slow rise in a coarse survey.
  if (!problem.quadratic && survey.refine(near_linear, 1)) return std::nullopt;
  Evidence evidence = weigh(held, problem, linear);
  if (evidence.rises) {
    const double hidden = hidden_depth(survey.branch(), held.front().order);
    if (hidden == 0) return Shape{continuous, later_folds(survey.points(), 0)};
    if (hidden > tolerance && survey.extend()) return std::nullopt;
    evidence.depth = std::max(evidence.depth, hidden);
  }
  // Two levels are cheap, and are always spent before giving up.
  if (survey.refine(near_linear, evidence.depth > tolerance ? Survey::max_level : 2)) {
    return std::nullopt;
  }
  return Shape{undecided, later_folds(survey.points(), best), evidence.depth};
}

/// Just below a strong fold nothing can be held, so the survey shows no hump there. What shows the
/// fold is that a faint start stays behind, at a signal that holds up a point above it.
std::optional<std::size_t> strong_fold(const Survey& survey) {
  const std::vector<SurveyPoint>& points = survey.points();
  const Branch& branch = survey.branch();
  // The weakest of the last run of held points.
  std::size_t end = points.size();
  while (end > 0 && !points[end - 1].held) --end;
  if (end == 0) return std::nullopt;
  std::size_t best = end - 1;
  for (std::size_t i = best; i > 0 && points[i - 1].held; --i) {
    if (points[i - 1].strength.value < points[best].strength.value) best = i - 1;
  }
  const double share = points[best].order / branch.problem().max_order;
  if (share < 0.15) return std::nullopt;
  const SurveyPoint& stable = points[std::min(best + 1, end - 1)];
  Task task = branch.fix(stable.fields[kernels::field::knob].value,
                         default_members(branch.problem(), 16384, 4096), {.warmup = 255},
                         branch.problem().key.with("faint start"));
  task.job.informed = share / 10;
  const double reached = branch.session().run({task}).front().mean(kernels::field::order);
  return reached < 0.6 * stable.order ? std::optional(best) : std::nullopt;
}

/// The branch rises from a positive order, so there is no onset, and only folds to look for.
Shape with_side_information(Survey& survey) {
  // A fold near its critical point is a flat stretch, which takes sharper points to judge.
  const std::vector<SurveyPoint>& points = survey.points();
  const auto flat = [&](const SurveyPoint& point) {
    return point.held && std::ranges::any_of(points, [&](const SurveyPoint& other) {
             return other.held && &other != &point && std::abs(&other - &point) == 1 &&
                    std::abs(other.strength.value - point.strength.value) <
                        certain * point.strength.error;
           });
  };
  while (later_folds(points, 0).empty() && survey.refine(flat, 3)) {
  }
  std::vector<std::size_t> folds = later_folds(points, 0);
  const std::optional<std::size_t> strong = strong_fold(survey);
  if (strong && std::ranges::none_of(folds, [&](std::size_t fold) { return fold + 2 >= *strong; }))
    folds.push_back(*strong);
  return {absent, folds};
}

}  // namespace

Shape classify(Survey& survey, std::optional<double> linear, double tolerance) {
  if (survey.branch().problem().informs()) return with_side_information(survey);
  std::optional<Shape> shape;
  for (bool smoothed = false; !shape;) {
    const std::optional<std::size_t> best = survey.weakest();
    if (!best) return {};
    if (!linear || below(survey.points()[*best].strength, *linear) ||
        below(neighborhood(survey.points(), *best), *linear)) {
      shape = around_fold(survey, *best);
    } else if (std::exchange(smoothed, true)) {
      shape = around_linear(survey, *best, *linear, tolerance);
    } else {
      survey.smooth();
    }
  }
  return *shape;
}

}  // namespace cavity
