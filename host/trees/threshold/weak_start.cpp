// Where a partly informed start first reaches the fixed point that appears at a fold. There the
// start leads onto the unstable part of the branch, so its order soon neither grows nor falls.
#include <algorithm>
#include <cmath>

#include "host/trees/threshold/root.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

/// The start takes some generations to lose its own shape. These are tried until two agree.
constexpr std::array<std::uint32_t, 8> lengths{2, 3, 5, 8, 13, 21, 34, 55};
/// Runs this short cost no more than the usual ones if they have so many times the members.
constexpr std::uint32_t enlarged = 16;

/// Along the knob: the change of the order over the last third of so many generations.
Curve drift_after(const Branch& branch, std::uint32_t generations) {
  const Problem& problem = branch.problem();
  const auto sample = [&, generations](std::span<const Probe> probes) {
    const std::uint32_t span = std::max(1U, generations / 3);
    std::vector<Task> tasks;
    for (const Probe& probe : probes) {
      tasks.push_back(fixed_task(problem, branch.axis().knob, probe.abscissa, probe.members,
                                 {generations - span - 1, span + 1, 1, cheap_sums_only},
                                 probe.key));
    }
    const std::vector<kernels::Trace> traces = branch.session().run(tasks);
    std::vector<Sample> samples;
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const double last = traces[i].at(span, column::order);
      const double members = probes[i].members;
      samples.push_back({probes[i].abscissa,
                         members,
                         members,
                         {probes[i].abscissa, last - traces[i].at(0, column::order), 0, last},
                         probes[i].companion});
    }
    compare_orders(samples);
    return samples;
  };
  const auto size = [&](double value) {
    Curve::Size found = size_of(branch.session(), with_knob(problem, branch.axis().knob, value),
                                members_to_hold(problem.observer.init));
    found.usual *= enlarged;
    return found;
  };
  return {sample, size, branch.session().options().replicas, true,
          problem.key.with("weak start").with(generations)};
}

/// Where the less informed fixed point ends: a maximum of the strength, or the linear instability.
/// If neither is in reach, it has no value.
Crossing upper_end(const Branch& branch, const Outline& outline, std::size_t hump,
                   const Tolerance& tolerance) {
  const OutlinePoint& point = outline.points()[hump];
  if (point.abscissa == 0)
    return {Transition::discontinuous, Status::ok, Estimate{branch.axis().top(), 0},
            Means(column::order + 1)};
  // A hump has the slope 1. A steeper point is only the last that could be held.
  if (hump > 0 && point.sound && point.slope < usual_slope_doubt)
    return Crossing::at(locate(outline.curve(), fold_search(outline, hump, tolerance, -1)));
  // Just above what side information gives, it can be narrower than the outline's steps.
  if (const std::optional<Window> window = branch.first_hump();
      window && branch.problem().informs()) {
    return Crossing::at(locate(outline.curve(), {.landmark = {.sign = -outline.sign()},
                                                 .window = *window,
                                                 .floor = window->at(-2.5),
                                                 .tolerance = tolerance,
                                                 .key = Key().with("hump")}));
  }
  // Past the largest degree there is a transition, but past the end of another range there is none.
  const bool stays =
      branch.problem().observer.init == 0 && !branch.problem().informs() && !branch.axis().linear;
  Crossing end =
      branch.axis().knob == kernels::Knob::degree && !stays ? Crossing{} : Crossing::none();
  end.means =
      Means(column::order + 1, {branch.problem().informs() ? branch.order(point.abscissa) : 0, 0});
  return end;
}

/// The root of the drift, once the length of the runs no longer changes it.
Crossing find_barrier(const Branch& branch, const Ladder& ladder, const Tolerance& tolerance) {
  Crossing last;
  double change = INFINITY;
  for (const std::uint32_t generations : lengths) {
    const Curve curve = drift_after(branch, generations);
    const Tolerance finest = [&](const Estimate& value) { return 0.85 * tolerance(value); };
    // While the root still moves, it needs little precision.
    const Tolerance wanted = [&](const Estimate& value) {
      return std::max(finest(value), std::isinf(change) ? 0 : change / 8);
    };
    Crossing found = scan_ladder(
                         nullptr, ladder, [&](Rung& rung) { look_at(curve, rung, 1); },
                         [&](const Rung& before, const Rung& past) {
                           return refine_root(curve, before, past, wanted, 1);
                         })
                         .front();
    if (!found.value || !last.value) {
      if (!found.value && found.transition == last.transition && generations > 8) return found;
      last = found;
      continue;
    }
    const Estimate step = difference(*found.value, *last.value);
    const bool sharp = last.value->error <= finest(*last.value);
    change = is_nonzero(step, well_known) ? std::abs(step.value) : 0;
    last = found;
    // Each step is at most a quarter of the one before, once it is this small.
    const double error = std::hypot(found.value->error, step.value / 3);
    if (found.status != Status::ok || (sharp && error <= tolerance(*found.value))) {
      found.value->error = error;
      return found;
    }
  }
  last.status = Status::not_converged;
  return last;
}

}  // namespace

Crossing reach_from_weak_start(const Branch& branch, const Outline& outline, std::size_t first,
                               std::size_t index, const Crossing& fold,
                               const Tolerance& tolerance) {
  if (!fold.value || fold.means.empty()) return fold;
  const Axis& axis = branch.axis();
  const double fold_order = fold.means[column::order].value;
  // Whether the order is above `level` once the start has lost its shape.
  const auto ends_above = [&](double knob, double level) {
    const Curve curve = drift_after(branch, lengths[4]);
    Rung rung{{knob}};
    Answer above = Answer::not_yet;
    while (above == Answer::not_yet && rung.level < Reading::last_level - 1) {
      look_at(curve, rung, 1);
      above = exceeds(rung.means[column::order], level, usual_replicas / 2.0 - 1);
    }
    return above;
  };
  // A start that cannot be told from the fold has the same threshold, to second order.
  if (ends_above(fold.value->value, fold_order) != Answer::no) return fold;

  Crossing end = upper_end(branch, outline, highest_between(outline, first, index), tolerance);
  if (end.means.empty()) return end;
  // The means there are those of the fixed point that is left.
  const double end_order = std::exchange(end.means, {})[column::order].value;
  const double last = end.value ? end.value->value : axis.limit;
  if (end_order > 0 ? ends_above(last, end_order) == Answer::no
                    : branch.problem().observer.init == 0)
    return end;

  // The drift goes on smoothly past both ends.
  const double room = std::abs(axis.limit - last);
  const double weakest = std::lerp(fold.value->value, axis.origin, 1.0 / 64);
  Ladder ladder =
      ladder_beyond(weakest, last + axis.sign() * std::min(room, std::abs(last - axis.origin) / 8));
  ladder.values.insert(ladder.values.begin(), weakest);
  ladder.before.reset();
  Crossing found = find_barrier(branch, ladder, tolerance);
  if (!found.value) return found.transition == Transition::none && !end.value ? end : Crossing{};
  // A root on a stable part of the branch is no barrier.
  const double order = found.means.empty() ? fold_order : found.means[column::order].value;
  if (order > fold_order) return fold;
  if (order < end_order || axis.sign() * found.value->value > axis.sign() * last) return end;
  return {Transition::discontinuous, found.status, found.value};
}

}  // namespace cavity
