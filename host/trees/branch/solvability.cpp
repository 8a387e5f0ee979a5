// Whether a model has an informed fixed point, and where, from its branch along the selection
// knob κ. Fixed points of the model are where κ = 0, and steering finds them with no critical
// slowing down and no escapes by noise.
#include "host/trees/branch/shape.hpp"

#include <algorithm>
#include <cmath>

namespace cavity {
namespace {

using enum Solvability::Verdict;
namespace column = kernels::column;

/// A fold is not told from κ = 0 more finely than this, about 1e-5 of the signal.
constexpr double finest_selection = 1e-4;

/// Whether Ψ would grow from here in the model itself: selection against order was needed to hold
/// it, or was not enough.
bool grows(const OutlinePoint& point) {
  if (point.held) return point.strength.value + 5 * point.strength.error < 0;
  return point.strength.value < -0.9;
}

bool doubtful(const OutlinePoint& point) {
  return point.held && point.strength.value - 4 * point.strength.error < 0;
}

/// Not even the strongest selection keeps its order up.
bool starved(const OutlinePoint& point) { return point.strength.value > 0.5; }

/// κ crosses 0 somewhere above `floor`; interpolates the last crossing that the outline shows.
Solvability solvable_above(const std::vector<OutlinePoint>& points, double floor) {
  double guess = points.front().order;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double low = points[i].strength.value;
    if (low >= 0 || (!points[i].held && !grows(points[i]))) continue;
    guess = points[i].order;
    if (i + 1 == points.size() || points[i + 1].strength.value <= 0) continue;
    guess += (points[i + 1].order - guess) * low / (low - points[i + 1].strength.value);
  }
  return {solvable, floor, guess};
}

/// Whether the branch may dip below 0 around the lowest point, between the outline's targets.
bool may_dip(const std::vector<OutlinePoint>& points, std::size_t best) {
  if (best == 0 || best + 1 == points.size()) return false;
  const double own = points[best].strength.value;
  const double rise =
      std::max(points[best - 1].strength.value, points[best + 1].strength.value) - own;
  return doubtful(points[best]) || own < rise / 2 + 4 * points[best].strength.error;
}

Solvability decide_at_fold(const Outline& outline, std::size_t best) {
  const Located fold =
      locate(outline.branch(), fold_search(outline, best, [](const Estimate& knob) {
               return std::max(std::abs(knob.value) / 5, finest_selection);
             }));
  if (!fold.exists()) return {};
  const Estimate knob = fold.means[column::knob];
  if (std::abs(knob.value) < 3.5 * knob.error) return {};
  if (knob.value > 0) return {unsolvable};
  const double order = fold.means[column::order].value;
  return {solvable, order, order + std::sqrt(-knob.value / fold.curvature)};
}

}  // namespace

Solvability decide_solvability(Outline& outline) {
  const std::vector<OutlinePoint>& points = outline.points();
  const Problem& problem = outline.branch().problem();
  // Near the linear instability κ vanishes with the order parameter, so the lowest points stay
  // in doubt at any effort.
  const double faint = 0.012 * problem.facts.max_order;
  if (std::ranges::none_of(points, [](const OutlinePoint& p) { return grows(p) && !p.rough; })) {
    outline.smooth();
  }
  // These runs left the upper branch although κ was near 0. That is sampling noise, so repeat them
  // with more members. Runs below a fold oscillate at any size, and are not repeated.
  const auto shaken = [&](const OutlinePoint& point) {
    const auto outdoes = [&](const OutlinePoint& other) {
      return other.held && other.order > point.order &&
             other.strength.value < point.strength.value + 0.05;
    };
    return !point.held && point.order > 0.5 * problem.facts.max_order &&
           point.strength.value < 0.1 && std::ranges::none_of(points, outdoes);
  };
  do {
    const auto last_growing = std::ranges::find_if(points.rbegin(), points.rend(), grows);
    if (last_growing != points.rend()) {
      const std::size_t best = outline.weakest().value_or(0);
      const double fold = std::min(points[best].order, last_growing->order);
      return solvable_above(points, problem.unstable() && fold < 2 * faint ? 0 : fold / 2);
    }
    if (problem.unstable() && !doubtful(points[2])) return solvable_above(points, 0);
  } while (outline.refine([&](const OutlinePoint& p) { return doubtful(p) || shaken(p); }, 2));
  if (problem.unstable()) return solvable_above(points, 0);
  if (std::ranges::any_of(points, shaken)) return {};

  const std::optional<std::size_t> best = outline.weakest();
  if (!best) {
    return {std::ranges::all_of(points, starved) ? unsolvable : unknown};
  }
  if (points[*best].order > faint && may_dip(points, *best)) return decide_at_fold(outline, *best);
  const auto last_doubtful = std::ranges::find_if(points.rbegin(), points.rend(), doubtful);
  if (last_doubtful == points.rend()) {
    const double faintest = points.front().order;
    const bool may_hide = problem.growth() + problem.facts.quadratic.value_or(0) * faintest > 1;
    return {.verdict = unsolvable, .blind_below = may_hide ? faintest : 0};
  }
  if (last_doubtful->order > 2 * faint) return {};
  return {.verdict = unsolvable, .blind_below = last_doubtful->order};
}

Located locate_fixed_point(const Branch& branch, const Solvability& solvability) {
  const double top = branch.problem().facts.max_order;
  // A fainter fixed point than this window holds is found by extrapolation.
  const double least_center = solvability.floor > 0 ? 0 : 0.01 * top;
  const bool steep = branch.problem().hints.steep_fold;
  const double half_width = std::min(std::max(solvability.guess, least_center) - solvability.floor,
                                     steep ? 0.2 * (top - solvability.guess) : 0.04 * top);
  return locate(
      branch,
      {.landmark = {Landmark::Type::root, column::knob, 1},
       .window = {solvability.guess, half_width},
       .lowest = solvability.floor,
       .highest = (steep ? 0.9999 : 0.995) * top,
       .least_center = least_center,
       .goal_field = column::order,
       .tolerance = [](const Estimate& order) { return std::max(5e-4, 0.005 * order.value); },
       .measure_every = 4,
       .key = branch.problem().key.with("fixed point")});
}

}  // namespace cavity
