#include "host/trees/branch/solvability.hpp"

#include <algorithm>
#include <cmath>

#include "host/trees/limit/relaxation.hpp"

namespace cavity {
namespace {

using enum Answer;
namespace column = kernels::column;

/// A fold is not told from κ = 0 more finely than this, about 1e-5 of the signal.
constexpr double finest_selection = 3e-5;
/// The faintest order, as a share of the most, around which a window is held.
constexpr double faintest = 0.01;

/// Interpolates the first crossing of κ = 0 from this point on.
Solvability solvable_above(const std::vector<OutlinePoint>& points, std::size_t index) {
  while (index + 1 < points.size() && points[index + 1].strength.value < 0) ++index;
  std::size_t fold = index;
  while (fold > 0 && points[fold - 1].strength.value < points[fold].strength.value) --fold;
  const OutlinePoint& low = points[index];
  const OutlinePoint& high = points[std::min(index + 1, points.size() - 1)];
  const double rise = high.strength.value - low.strength.value;
  return {yes, fold > 0 ? points[fold].abscissa / 2 : 0,
          std::lerp(low.abscissa, high.abscissa, rise > 0 ? -low.strength.value / rise : 0)};
}

/// The sign of κ at a fold, or with `side` −1 at a hump, and the stable fixed point beside it.
Solvability decide_at_turn(const Outline& outline, std::size_t index, double side) {
  if (!outline.points()[index].sound) return {outline.points()[index].clamped ? no : not_yet};
  const auto tolerance = [](const Estimate& knob) {
    return std::max(std::abs(knob.value) / errors_needed(fewest_freedom), finest_selection);
  };
  const Located turn = locate(outline.curve(), fold_search(outline, index, tolerance, side));
  if (!turn.exists() || !is_nonzero(turn.means[column::knob], fewest_freedom + 1)) return {};
  const double depth = -side * turn.means[column::knob].value;
  if (depth < 0) return {no};
  const double distance = std::sqrt(depth / turn.curvature);
  const double guess = std::max(turn.abscissa + side * distance, turn.abscissa / 2);
  if (side > 0) return {yes, turn.abscissa, guess};
  return {.solvable = yes,
          .floor = std::max(guess - 4 * distance, guess / 2),
          .guess = guess,
          .ceiling = turn.abscissa};
}

Solvability largest_fixed_point(const Branch& branch, Outline& outline) {
  const std::vector<Turn> turns = find_turns(
      outline,
      {[](const Estimate&) { return finest_selection; }, 0, first_slope(branch.problem())});
  const std::vector<OutlinePoint>& points = outline.points();
  Means unseen;
  for (std::size_t i = turns.size(); i-- > 0;) {
    if (!turns[i].proved && turns[i].first == 0) {
      unseen = points[turns[i].last].means;
    } else if (Solvability found = decide_at_turn(outline, turns[i].fold, 1);
               found.solvable != no) {
      return found;
    }
  }
  for (std::size_t i = points.size(); i-- > 0;) {
    if (exceeds(points[i].strength, 0, Outline::freedom) == no && points[i].strength.value < 0)
      return solvable_above(points, i);
  }
  if (branch.problem().unstable()) return solvable_above(points, 0);
  if (outline.has_gaps(far_selection / 4)) return {};
  // What is left is a branch that rises, and so crosses 0 below its first point or not at all.
  const bool from_zero =
      !branch.problem().informs() && (outline.starts_at_zero() || !points[0].sound);
  if (from_zero ||
      (exceeds(points[0].strength, 0, Outline::freedom) == yes && branch.problem().growth() > 0))
    return {no, 0, 0, unseen};
  return {branch.problem().informs() ? yes : not_yet, 0, points[0].abscissa, {}, true};
}

/// The fixed point that a blank start ends at, if a hump of the branch keeps it from the largest.
std::optional<Solvability> below_hump(const Branch& branch, Outline& outline) {
  for (const Turn& turn : find_turns(outline, {[](const Estimate&) { return INFINITY; }})) {
    if (!turn.proved) continue;
    const std::vector<OutlinePoint>& points = outline.points();
    const std::size_t hump = highest_between(outline, turn.first, turn.fold);
    if (hump == 0 ? branch.problem().unstable() : points[hump].strength.value < -far_selection / 4)
      continue;
    if (hump == 0 || exceeds(points[hump].strength, 0, Outline::freedom) == yes) {
      for (std::size_t i = hump; i-- > 0;) {
        if (points[i].strength.value < 0 &&
            (branch.problem().informs() || branch.problem().unstable())) {
          Solvability found = solvable_above(points, i);
          found.ceiling = points[hump].abscissa;
          return found;
        }
      }
      return Solvability{no};
    }
    if (Solvability found = decide_at_turn(outline, hump, -1); found.solvable != no) return found;
  }
  return std::nullopt;
}

/// Whether a weak start goes up to the second of two stable orders, or down to the first.
Answer goes_up(const Branch& branch, const Solvability& lower, const Solvability& upper) {
  const Problem& problem = branch.problem();
  // Close to either, only the position tells.
  const double margin = (upper.guess - lower.guess) / 10;
  const double low = branch.order(
      lower.guess + (lower.guess > 0 ? std::min(margin, lower.ceiling - lower.guess) : 0));
  const double high = branch.order(std::max(upper.guess - margin, upper.floor));
  // The start loses its own shape in the warmup.
  const kernels::Schedule schedule{12, 2, 4, cheap_sums_only};
  Answer answer = problem.observer.init > 0 ? not_yet : no;
  for (std::uint32_t members = growth_step * std::max(default_members(problem, 4096, 1024),
                                                      members_to_hold(problem.observer.init));
       answer == not_yet && members <= most_members; members *= growth_step) {
    const std::vector<Task> tasks =
        replica_tasks(problem, usual_replicas, members, schedule, problem.key.with(members));
    const auto side = [&](const kernels::Trace& trace) {
      const double last = trace.at(1, column::order);
      return last > high || (last > low && last > trace.at(0, column::order)) ? 1.0 : -1.0;
    };
    answer = exceeds(mean_of(branch.session().run(tasks), side), 0, usual_replicas - 1);
  }
  return answer;
}

}  // namespace

std::optional<double> first_slope(const Problem& problem) {
  // The expansion is in faint members, and has nothing to say if each is frozen or blank.
  if (!problem.facts.quadratic || problem.facts.all_or_nothing) return std::nullopt;
  return -*problem.facts.quadratic;
}

Outline selection_outline(const Branch& branch) {
  // Close to the linear instability κ makes up for the growth, to the precision of the pilot.
  const double shortfall = 1 - branch.problem().growth();
  if (branch.problem().informs() || std::abs(shortfall) > 0.1) return branch.outline(std::nullopt);
  const double linear = std::abs(shortfall) < 1e-12 ? 0 : shortfall * branch.sensitivity(faintest);
  return branch.outline(Estimate{linear, 0.15 * std::abs(linear)});
}

Solvability decide_solvability(const Branch& branch, Outline& outline) {
  std::optional<Solvability> lower =
      branch.problem().observer.init < 1 ? below_hump(branch, outline) : std::nullopt;
  if (lower) lower->lower = true;
  if (lower && (lower->solvable == not_yet || branch.problem().observer.init == 0)) return *lower;
  Solvability upper = largest_fixed_point(branch, outline);
  if (!lower || upper.solvable != yes || upper.guess < 1.01 * lower->guess) return upper;
  const Answer rises = goes_up(branch, *lower, upper);
  if (rises == not_yet) return {};
  return rises == yes ? upper : *lower;
}

Located locate_fixed_point(const Branch& branch, const Outline& outline,
                           const Solvability& solvability) {
  // A fainter fixed point than this window holds is found by extrapolation.
  const double least_center = solvability.floor > 0 ? 0 : faintest;
  const double room = std::max(solvability.guess, least_center) - solvability.floor;
  return locate(
      branch.curve(),
      {.landmark = {Landmark::Type::root, column::knob, 1},
       .window = {solvability.guess, std::min(room, Outline::spacing / 4)},
       .floor = solvability.floor,
       .ceiling = solvability.ceiling,
       .least_center = least_center,
       .least = outline.least_near(std::max(solvability.guess, least_center)),
       .start = 0,
       .goal_field = column::order,
       // About what plain iteration gives further from a transition.
       .tolerance = [](const Estimate& order) { return std::max(5e-4, 0.002 * order.value); },
       .measure_every = 4,
       .key = Key().with("fixed point")});
}

}  // namespace cavity
