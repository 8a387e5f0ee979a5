#include "host/trees/limit/fixed_point.hpp"

#include <cmath>

#include "host/trees/branch/shape.hpp"
#include "host/trees/limit/observables.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

using Verdict = Relaxation::Verdict;
namespace observable = kernels::observable;

constexpr std::uint32_t pilot_ratio = 8;

std::uint32_t main_members(const Session& session, const Problem& problem) {
  return chosen_members(
      session.options(), problem,
      std::max({default_members(problem, 32768, 2048), members_for_start(problem.observer.init),
                problem.hints.members_per_input > 0 ? 4 * fewest_members(problem) : 0}));
}

FixedPoint plan_after(const Session& session, const Problem& problem, const Relaxation& pilot) {
  return {.generations = pilot.generations,
          .members = std::max(main_members(session, problem),
                              problem.observer.init < 1 ? pilot.members : 0),
          .replicas = session.options().replicas.value_or(usual_replicas),
          .start = problem.observer.init};
}

/// Any faint start ends at the same fixed point, so it is raised to one that a population can hold.
Problem with_holdable_start(Problem problem) {
  double& init = problem.observer.init;
  if ((init > 0 || problem.observer.informs()) && problem.growth() > 1 + 1e-12)
    init = std::max(init, 1e-3);
  return problem;
}

}  // namespace

Relaxation run_pilot(Session& session, const Problem& problem) {
  const std::uint32_t members =
      std::max({std::min(8192U, main_members(session, problem) / pilot_ratio),
                fewest_members(problem), members_for_start(problem.observer.init)});
  // A model in a field cannot be steered, so its runs may go on for longer instead.
  Relaxation pilot = relax(session, problem, static_cast<std::uint32_t>(whole_chunks(members)),
                           problem.facts.biased ? 16384 : 1024);
  // Near the edge of its basin, noise sends the replicas of a weak start both ways.
  for (int tries = 0; tries < 2 && pilot.verdict == Verdict::slow && problem.observer.init < 1 &&
                      pilot.members <= 1 << 14;
       ++tries) {
    const Relaxation larger = relax(session, problem, (tries == 0 ? 8 : 64) * pilot.members, 128);
    if (larger.verdict != Verdict::slow) pilot = larger;
  }
  const double order = pilot.means[kernels::column::order].value;
  if (!problem.informs() && (problem.extinct() || problem.observer.init == 0)) {
    pilot.verdict = Verdict::vanished;
  }
  // Steering sizes its own populations.
  if (pilot.verdict == Verdict::settled && !problem.informs() &&
      session.backend() == Backend::reference &&
      2 * pilot.members < least_members(session.backend(), problem, order)) {
    pilot.verdict = Verdict::slow;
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
    large = {large.value + (large.value - small.value) / (ratio - 1),
             std::hypot(ratio * large.error, small.error) / (ratio - 1)};
  }
  return means;
}

/// These two vanish as a power of Ψ between ½ and 1, which no polynomial extrapolates.
void bracket_faint(const Outline& outline, Means& means) {
  const std::vector<OutlinePoint> held = outline.held_points();
  if (held.empty()) return;
  const OutlinePoint& known = held.front();
  const Estimate order = means[kernels::column::order];
  const double most = (std::max(0.0, order.value) + order.error) / known.order;
  const double least = std::max(0.0, order.value - order.error) / known.order;
  const double high = std::max(most, std::sqrt(most));
  const double low = std::min(least, std::sqrt(least));
  for (const int field : {column_of(observable::tv), column_of(observable::advantage)}) {
    const double scale = known.means[field].value;
    means[field] = {scale * (high + low) / 2, scale * (high - low) / 2};
  }
}

/// A partly informed start cannot cross an unstable stretch of the branch above the pilot's Ψ.
Solvability decide_from(Outline& outline, const Relaxation& pilot) {
  if (outline.branch().informed() < 1)
    outline.cut_at_barrier(pilot.means[kernels::column::order].value);
  return decide_solvability(outline);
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
  if (pilot.verdict != Verdict::settled && !relaxed) result.status = Status::not_converged;
}

void find_by_steering(Session& session, const Problem& problem, const Relaxation& pilot,
                      FixedPoint& result) {
  result.method = Method::steered;
  const Branch branch(session, problem, selection_axis());
  Outline outline(branch);
  const Solvability solvability = decide_from(outline, pilot);
  if (solvability.verdict == Solvability::Verdict::unknown) {
    result.status = Status::not_converged;
    return;
  }
  if (solvability.verdict == Solvability::Verdict::unsolvable) {
    if (problem.observer.informs()) {
      find_from_below(session, problem, result);
      return;
    }
    result.start = 0;
    // The errors are half of what the largest fixed point that could have been missed would show.
    result.means.resize(pilot.means.size());
    for (const OutlinePoint& point : outline.points()) {
      if (point.order != solvability.blind_below) continue;
      for (std::size_t f = 0; f < point.means.size(); ++f) {
        result.means[f].error = std::abs(point.means[f].value) / 2;
      }
    }
    return;
  }
  const Located found = locate_fixed_point(branch, solvability);
  result.informed = true;
  result.means = found.means;
  if (found.outcome == Located::Outcome::found) return;
  // Just past a continuous onset, the fixed point is below any window that can be held.
  const bool faint = found.outcome == Located::Outcome::outside && problem.unstable() &&
                     found.means[kernels::column::order].value < found.window.center;
  if (faint) {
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
  if (pilot.frozen == Verdict::settled || problem.facts.all_or_nothing) return;
  if (problem.observer.reveal > 0 && (!problem.facts.hard || frozen.value < 1e-3)) return;
  const Relaxation run = relax_frozen(session, problem, pilot);
  frozen = run.frozen == Verdict::vanished ? Estimate{} : run.means[column_of(observable::frozen)];
  if (run.frozen == Verdict::slow) result.status = Status::not_converged;
}

}  // namespace

Key main_run_key(const Problem& problem) { return problem.key.with("main"); }

Means settled_fields(Session& session, const Problem& problem) {
  const Relaxation pilot = run_pilot(session, problem);
  if (pilot.verdict != Verdict::settled) return {};
  return measure(session, problem, pilot, plan_after(session, problem, pilot));
}

namespace {

FixedPoint follow_pilot(Session& session, const Problem& problem, const Relaxation& pilot) {
  FixedPoint result = plan_after(session, problem, pilot);
  if (pilot.verdict == Verdict::vanished) {
    result.start = 0;
    result.means.resize(pilot.means.size());
  } else if (pilot.verdict == Verdict::settled) {
    result.informed = true;
    result.means = measure(session, problem, pilot, result);
    result.smaller = pilot.means;
    // All the pilot's replicas reached one fixed point. Larger ones that left its basin must not be
    // averaged in.
    const auto error = [](const Means& means) { return means[kernels::column::order].error; };
    if (problem.observer.init < 1 && error(result.means) > 10 * error(pilot.means) + 1e-6)
      result.means = pilot.means;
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

  if (problem.reconstruction() && result.informed && !result.means.empty()) {
    settle_frozen(session, problem, pilot, result);
    if (!is_healthy(result.means, problem)) result.status = Status::not_converged;
  }
  return result;
}

}  // namespace

FixedPoint find_fixed_point(Session& session, const Problem& given) {
  const Problem problem = with_holdable_start(given);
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

std::optional<bool> is_solvable(Session& session, const Problem& problem) {
  if (problem.observer.init == 0) return problem.unstable();
  if (problem.unstable() || problem.extinct()) return problem.unstable();
  const Relaxation pilot = run_pilot(session, problem);
  if (pilot.verdict != Verdict::slow) return pilot.verdict == Verdict::settled;
  const Branch branch(session, problem, selection_axis());
  Outline outline(branch);
  const Solvability::Verdict verdict = decide_from(outline, pilot).verdict;
  if (verdict == Solvability::Verdict::unknown) return std::nullopt;
  return verdict == Solvability::Verdict::solvable;
}

}  // namespace cavity
