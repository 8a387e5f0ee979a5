#include "host/trees/branch/shape.hpp"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <utility>

#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

using enum Shape::Onset;

/// Decisions are made at five standard errors, since there are many points and many looks.
constexpr double certain = 5;

/// a in strength − linear = Ψ^power (a + bΨ + cΨ²), fitted to as many of the lowest points as that
/// form describes, in units in which Ψ is at most 1.
std::optional<Estimate> leading_term(const std::vector<OutlinePoint>& held, double linear,
                                     double widest, int power) {
  std::optional<Estimate> slope;
  Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
  Eigen::Vector3d moments = Eigen::Vector3d::Zero();
  double squares = 0;
  double freedom = -3;
  for (const OutlinePoint& point : held) {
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
Estimate neighborhood(const std::vector<OutlinePoint>& points, std::size_t index) {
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

/// The folds beyond `after`: points that follow a significant maximum of the signal, and need less
/// of it than any later one.
std::vector<std::size_t> later_folds(const std::vector<OutlinePoint>& points, std::size_t after) {
  std::vector<std::size_t> folds;
  const OutlinePoint* hump = nullptr;
  for (std::size_t i = after; i < points.size(); ++i) {
    if (!points[i].held) continue;
    const Estimate own = points[i].strength;
    if (hump == nullptr || own.value > hump->strength.value) hump = &points[i];
    const bool undercut = std::any_of(
        points.begin() + static_cast<std::ptrdiff_t>(i), points.end(),
        [&](const OutlinePoint& later) { return later.held && later.strength.value < own.value; });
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
  const double quadratic = std::max(0.0, branch.problem().facts.quadratic.value_or(0));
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

Evidence weigh(const std::vector<OutlinePoint>& held, const Problem& problem, double linear) {
  const double widest = 0.3 * problem.facts.max_order;
  const std::optional<Estimate> lead =
      leading_term(held, linear, widest, problem.facts.quadratic == 0 ? 2 : 1);
  Evidence evidence{lead && lead->value > certain * lead->error, held.front().strength.error};
  for (const OutlinePoint& point : held) {
    const auto [strength, error] = point.strength;
    if (strength - 3 * error > linear) continue;
    evidence.depth = std::max({evidence.depth, linear - strength, error});
    if (strength + 3 * error < linear || point.order > widest) evidence.rises = false;
  }
  return evidence;
}

/// Empty if the outline was refined, and must be looked at again.
std::optional<Shape> around_fold(Outline& outline, std::size_t best) {
  // Sharpen a flat bottom until a window around its lowest point is likely to hold the fold.
  const auto contends = [level = outline.points()[best].strength.value](const OutlinePoint& point) {
    return point.held && point.strength.value - 3 * point.strength.error < level;
  };
  if (std::ranges::count_if(outline.points(), contends) > 4 && outline.refine(contends, 2)) {
    return std::nullopt;
  }
  Shape shape{fold, later_folds(outline.points(), best)};
  shape.folds.insert(shape.folds.begin(), best);
  return shape;
}

/// Likewise, for a branch that shows no fold before the linear instability.
std::optional<Shape> around_linear(Outline& outline, std::size_t best, double linear,
                                   double tolerance) {
  const Problem& problem = outline.branch().problem();
  const std::vector<OutlinePoint> held = outline.held_points();
  if (held.size() < 5 || held.front().order > 0.05 * problem.facts.max_order) return Shape{};
  const auto near_linear = [&](const OutlinePoint& point) {
    return point.held && point.strength.value - 15 * point.strength.error < linear;
  };
  const auto beyond = [&](const OutlinePoint& point) {
    return point.strength.value - certain * point.strength.error > linear;
  };
  if (problem.hints.leaves_abruptly && std::ranges::all_of(held, beyond)) return Shape{continuous};
  // With no theory for the slope, a shallow fold could pass for a slow rise in a coarse outline.
  if (!problem.facts.quadratic && outline.refine(near_linear, 1)) return std::nullopt;
  Evidence evidence = weigh(held, problem, linear);
  if (evidence.rises) {
    const double hidden = hidden_depth(outline.branch(), held.front().order);
    if (hidden == 0) return Shape{continuous, later_folds(outline.points(), 0)};
    if (hidden > tolerance && outline.extend()) return std::nullopt;
    evidence.depth = std::max(evidence.depth, hidden);
  }
  // The first two refinements are cheap, so they are always tried before the type is left
  // undecided.
  if (outline.refine(near_linear, evidence.depth > tolerance ? Outline::max_level : 2)) {
    return std::nullopt;
  }
  return Shape{undecided, later_folds(outline.points(), best), evidence.depth};
}

/// Just below a strong fold feedback fails, so the outline has a gap there. Test for two stable
/// fixed points instead: at a signal that sustains the upper one, a faint start must not reach it.
std::optional<std::size_t> strong_fold(const Outline& outline) {
  const std::vector<OutlinePoint>& points = outline.points();
  const Branch& branch = outline.branch();
  // In the last unbroken stretch of held points, the one that needs the weakest signal.
  std::size_t end = points.size();
  while (end > 0 && !points[end - 1].held) --end;
  if (end == 0) return std::nullopt;
  std::size_t best = end - 1;
  for (std::size_t i = best; i > 0 && points[i - 1].held; --i) {
    if (points[i - 1].strength.value < points[best].strength.value) best = i - 1;
  }
  const double share = points[best].order / branch.problem().facts.max_order;
  if (share < 0.15) return std::nullopt;
  const OutlinePoint& stable = points[std::min(best + 1, end - 1)];
  Task task = branch.fix(stable.means[kernels::column::knob].value,
                         default_members(branch.problem(), 16384, 4096), {.warmup = 255},
                         branch.problem().key.with("faint start"));
  task.job.informed = share / 10;
  const double reached = branch.session().run({task}).front().mean(kernels::column::order);
  return reached < 0.6 * stable.order ? std::optional(best) : std::nullopt;
}

/// The branch rises from a positive order, so there is no onset, and only folds to look for.
Shape with_side_information(Outline& outline) {
  // A fold near its critical point is a flat stretch, which takes sharper points to judge.
  const std::vector<OutlinePoint>& points = outline.points();
  const auto flat = [&](const OutlinePoint& point) {
    return point.held && std::ranges::any_of(points, [&](const OutlinePoint& other) {
             return other.held && &other != &point && std::abs(&other - &point) == 1 &&
                    std::abs(other.strength.value - point.strength.value) <
                        certain * point.strength.error;
           });
  };
  while (later_folds(points, 0).empty() && outline.refine(flat, 3)) {
  }
  std::vector<std::size_t> folds = later_folds(points, 0);
  const std::optional<std::size_t> strong = strong_fold(outline);
  if (strong && std::ranges::none_of(folds, [&](std::size_t fold) { return fold + 2 >= *strong; }))
    folds.push_back(*strong);
  return {absent, folds};
}

}  // namespace

Shape classify(Outline& outline, std::optional<double> linear, double tolerance) {
  if (outline.branch().problem().informs()) return with_side_information(outline);
  std::optional<Shape> shape;
  for (bool smoothed = false; !shape;) {
    const std::optional<std::size_t> best = outline.weakest();
    if (!best) return {};
    if (!linear || below(outline.points()[*best].strength, *linear) ||
        below(neighborhood(outline.points(), *best), *linear)) {
      shape = around_fold(outline, *best);
    } else if (std::exchange(smoothed, true)) {
      shape = around_linear(outline, *best, *linear, tolerance);
    } else {
      outline.smooth();
    }
  }
  return *shape;
}

}  // namespace cavity
