#include "host/trees/limit/fixed_point.hpp"

#include <cmath>

#include "host/trees/branch/solvability.hpp"
#include "host/trees/limit/observables.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

using Verdict = Course::Verdict;
namespace observable = kernels::observable;

/// A pilot has an eighth of the usual members, and a quarter of them if it had to grow.
constexpr std::uint32_t pilot_ratio = 8;
/// A weaker start is within the linear regime, where its size changes nothing.
constexpr double faintest_start = 1e-3;
/// How far a pilot may grow, as a multiple of its first updates and in length. Steering takes over
/// from the first; a model in a field has nothing else, and gets the second.
constexpr double brief_effort = 8;
constexpr double long_effort = 1024;
constexpr std::uint32_t brief_run = 1024;
constexpr std::uint32_t long_run = 16384;
/// Updates in one replica. This resolves rigidity to about 0.1% of the mean degree.
constexpr double frozen_updates = 1 << 27;

std::uint32_t main_members(const Session& session, const Problem& problem, std::uint32_t pilot) {
  return chosen_members(session.options(), problem,
                        std::max(default_members(problem, 32768, 2048), growth_step * pilot));
}

std::uint32_t pilot_members(const Session& session, const Problem& problem) {
  const double init = problem.observer.init;
  return std::max({at_least(std::min(8192U, main_members(session, problem, 0) / pilot_ratio)),
                   fewest_members(problem),
                   members_to_hold(init > 0 ? std::max(init, faintest_start) : 0)});
}

FixedPoint plan_after(const Session& session, const Problem& problem, const Relaxation& pilot) {
  return {.generations = pilot.generations,
          .members = main_members(session, problem, pilot.members),
          .replicas = session.options().replicas.value_or(usual_replicas),
          .start = problem.observer.init};
}

/// Any faint start ends at the same fixed point, so it is raised to one that a population can hold.
Problem with_holdable_start(Problem problem) {
  double& init = problem.observer.init;
  if ((init > 0 || problem.observer.informs()) && problem.growth() > 1 + 1e-12)
    init = std::max(init, faintest_start);
  return problem;
}

}  // namespace

Relaxation run_pilot(Session& session, const Problem& problem, std::uint32_t generations) {
  const bool steerable = !problem.facts.biased;
  Relaxation pilot = relax(session, problem, pilot_members(session, problem), generations);
  if (!problem.informs() && (problem.extinct() || problem.observer.init == 0))
    pilot.order.verdict = Verdict::vanished;
  pilot = persist(session, problem, pilot, &Relaxation::order,
                  (steerable ? brief_effort : long_effort) * first_generations / generations,
                  steerable ? brief_run : long_run);
  // Steering sizes its own populations.
  const double order = pilot.means[kernels::column::order].value;
  if (pilot.order.verdict == Verdict::settled && !problem.informs() &&
      2 * pilot.members < least_members(session.backend(), problem, order)) {
    pilot.order.verdict = Verdict::slow;
  }
  return pilot;
}

namespace {

/// Repeats the pilot's run with the full population. The two sizes give the 1/M bias.
Means measure(Session& session, const Problem& problem, const Relaxation& pilot,
              const FixedPoint& plan) {
  const kernels::Schedule schedule{plan.generations / 2, 1, plan.generations / 2, 4};
  Means means = replica_means(session.run(replica_tasks(problem, plan.replicas, plan.members,
                                                        schedule, main_run_key(problem))),
                              0, 1);
  const double ratio = 1.0 * plan.members / pilot.members;
  for (std::size_t f = 0; f < means.size(); ++f) {
    Estimate& large = means[f];
    const Estimate& small = pilot.means[f];
    // A few replicas cannot give an error bar, so scale the pilot's by the variance ∝ 1/M.
    if (plan.replicas < usual_replicas) {
      large.error = small.error * std::sqrt(usual_replicas / (ratio * plan.replicas));
    }
    if (ratio < 2) continue;
    const double bias = (small.value - large.value) / (ratio - 1);
    large = {
        large.value - bias,
        std::hypot(std::hypot(ratio * large.error, small.error) / (ratio - 1), bias_doubt * bias)};
  }
  return means;
}

/// These two vanish as a power of Ψ between ½ and 1, which no polynomial extrapolates.
void bracket_faint(const Outline& outline, Means& means) {
  const auto known = std::ranges::find_if(outline.points(), [](const OutlinePoint& point) {
    return point.sound && point.abscissa > 0;
  });
  if (known == outline.points().end()) return;
  const double unit = known->means[kernels::column::order].value;
  const Estimate order = means[kernels::column::order];
  const double most = (std::max(0.0, order.value) + order.error) / unit;
  const double least = std::max(0.0, order.value - order.error) / unit;
  const double high = std::max(most, std::sqrt(most));
  const double low = std::min(least, std::sqrt(least));
  for (const int field : {column_of(observable::tv), column_of(observable::advantage)}) {
    const double scale = known->means[field].value;
    means[field] = {scale * (high + low) / 2, scale * (high - low) / 2};
  }
}

/// Very faint side information gives a fixed point below the outline's lowest Ψ. A blank start ends
/// there.
void find_from_below(Session& session, Problem problem, FixedPoint& result) {
  problem.observer.init = 0;
  const Relaxation pilot = run_pilot(session, problem);
  result = plan_after(session, problem, pilot);
  result.informed = true;
  result.means = measure(session, problem, pilot, result);
  // Rare reveals are too erratic to look stationary, but the recursion is linear and its rate
  // known.
  const bool relaxed = std::pow(problem.growth(), pilot.generations / 2) < 1e-3;
  if (!pilot.order.clear() && !relaxed) result.status = Status::not_converged;
}

void find_by_steering(Session& session, const Problem& problem, const Relaxation& pilot,
                      FixedPoint& result) {
  result.method = Method::steered;
  const Branch branch(session, problem, selection_axis());
  Outline outline = selection_outline(branch);
  const Solvability solvability = decide_solvability(branch, outline);
  if (solvability.solvable == Answer::not_yet && !solvability.faint) {
    result.status = Status::not_converged;
    return;
  }
  if (solvability.solvable == Answer::no) {
    if (problem.observer.informs()) {
      find_from_below(session, problem, result);
      return;
    }
    result.start = 0;
    // The errors are half of what the largest fixed point that could have been missed would show.
    result.means.resize(pilot.means.size());
    for (std::size_t f = 0; f < solvability.unseen.size(); ++f)
      result.means[f].error = std::abs(solvability.unseen[f].value) / 2;
    return;
  }
  if (problem.observer.init < 1 && !solvability.lower && !problem.unstable()) {
    Problem informed = problem;
    informed.observer.init = 1;
    result = find_fixed_point(session, informed);
    return;
  }
  const Located found = locate_fixed_point(branch, outline, solvability);
  result.informed = true;
  result.means = found.means;
  if (found.outcome == Located::Outcome::found) return;
  // Just past a continuous onset, the fixed point is below any window that can be held.
  const bool faint = found.outcome == Located::Outcome::outside &&
                     (problem.unstable() || problem.informs() || solvability.faint) &&
                     found.abscissa < found.window.center;
  if (faint) {
    Estimate& order = result.means[kernels::column::order];
    order.value = std::max(0.0, order.value);
    if (problem.reconstruction()) bracket_faint(outline, result.means);
    return;
  }
  result.status = Status::not_converged;
  if (!found.exists()) result.means.clear();
}

/// Frozen members and nearly frozen ones act alike, so the other means do not wait for this one.
void settle_frozen(Session& session, const Problem& problem, const Relaxation& pilot,
                   FixedPoint& result) {
  Estimate& frozen = result.means[column_of(observable::frozen)];
  // If all of the order is frozen, to the precision of their two sums, they are one quantity.
  const double share =
      problem.facts.max_order * frozen.value / result.means[kernels::column::order].value;
  if (pilot.frozen.verdict == Verdict::settled || problem.facts.all_or_nothing ||
      std::abs(share - 1) < 2e-3)
    return;
  if (problem.observer.reveal > 0 && (!problem.facts.hard || frozen.value < faintest_start)) return;
  const Relaxation run = persist(session, problem, pilot, &Relaxation::frozen,
                                 frozen_updates / pilot.members / pilot.generations, long_run);
  frozen = run.frozen.verdict == Verdict::vanished ? Estimate{}
                                                   : run.means[column_of(observable::frozen)];
  if (!run.frozen.clear()) result.status = Status::not_converged;
}

}  // namespace

Key main_run_key(const Problem& problem) { return problem.key.with("main"); }

Means settled_fields(Session& session, const Problem& problem) {
  Relaxation pilot = relax(session, problem, pilot_members(session, problem), first_generations);
  if (pilot.order.verdict == Verdict::slow)
    pilot = persist(session, problem, pilot, &Relaxation::order, growth_step, brief_run);
  if (pilot.order.verdict != Verdict::settled) return {};
  return measure(session, problem, pilot, plan_after(session, problem, pilot));
}

namespace {

FixedPoint follow_pilot(Session& session, const Problem& problem, const Relaxation& pilot) {
  FixedPoint result = plan_after(session, problem, pilot);
  if (pilot.order.verdict == Verdict::vanished) {
    result.start = 0;
    result.means.resize(pilot.means.size());
  } else if (pilot.order.verdict == Verdict::settled) {
    result.informed = true;
    result.means = measure(session, problem, pilot, result);
    result.smaller = pilot.means;
    // A population that the user chose may be too small to stay where the pilot did.
    const Estimate order = result.means[kernels::column::order];
    const double gap = order.value - pilot.means[kernels::column::order].value;
    if (!are_together(problem, order.value, std::hypot(gap, order.error),
                      std::min(pilot.members, result.members)))
      result.status = Status::not_converged;
  } else if (problem.facts.biased) {
    result.informed = true;
    result.means = pilot.means;
    result.status = Status::not_converged;
  } else {
    find_by_steering(session, problem, pilot, result);
  }

  if (problem.carried() && !result.informed && !result.means.empty()) {
    const Means priors = measure(session, problem, pilot, result);
    for (const int of_priors :
         {kernels::with_priors::prior_accuracy, kernels::with_priors::density})
      result.means[column_of(of_priors)] = priors[column_of(of_priors)];
    // The two estimators of Ψ differ if the priors have not settled. The noise of the reweighting
    // alone stays below this.
    if (std::abs(priors[column_of(observable::linear_psi)].value -
                 priors[kernels::column::order].value) > 2e-3)
      result.status = Status::not_converged;
  }

  if (problem.reconstruction() && result.informed && !result.means.empty() &&
      result.start == problem.observer.init) {
    settle_frozen(session, problem, pilot, result);
    if (!is_healthy(result.means, problem)) result.status = Status::not_converged;
  }
  return result;
}

}  // namespace

FixedPoint find_fixed_point(Session& session, const Problem& given) {
  const Problem problem = with_holdable_start(allowed_facts(session.options(), given));
  const Relaxation pilot = run_pilot(session, problem);
  const Estimate order = pilot.means[kernels::column::order];
  session.show(order, INFINITY);
  try {
    return follow_pilot(session, problem, pilot);
  } catch (const Stopped&) {
    return {Status::interrupted, Method::iterated, pilot.means,   true,
            pilot.generations,   pilot.members,    usual_replicas};
  }
}

Answer is_solvable(Session& session, const Problem& problem) {
  if (problem.observer.init == 0 || problem.unstable() || problem.extinct())
    return problem.unstable() ? Answer::yes : Answer::no;
  // Far from a threshold, a short run tells.
  const Relaxation pilot = run_pilot(session, problem, first_generations / 4);
  if (pilot.order.clear())
    return pilot.order.verdict == Verdict::settled ? Answer::yes : Answer::no;
  const Branch branch(session, problem, selection_axis());
  Outline outline = selection_outline(branch);
  return decide_solvability(branch, outline).solvable;
}

}  // namespace cavity
