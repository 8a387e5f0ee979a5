#include "host/limit/fixed_point.hpp"

#include <cmath>

#include "host/branch/solvability.hpp"
#include "host/limit/observables.hpp"
#include "host/limit/relaxation.hpp"
#include "host/population/sizes.hpp"

namespace cavity {
namespace {

using Verdict = Relaxation::Verdict;
namespace observable = kernels::observable;

constexpr std::uint32_t pilot_ratio = 8;

std::uint32_t main_members(const Session& session, const Problem& problem) {
  return chosen_members(
      session.options(), problem,
      std::max({default_members(problem, 32768, 2048), members_for_start(problem.observer.init),
                problem.members_per_input > 0 ? 4 * fewest_members(problem) : 0}));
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
  // A biased problem is not steered, so it has only time to go by.
  Relaxation pilot = relax(session, problem, static_cast<std::uint32_t>(whole_chunks(members)),
                           problem.biased ? 16384 : 1024);
  // Near the edge of its basin, noise sends the replicas of a weak start both ways.
  for (int tries = 0; tries < 2 && pilot.verdict == Verdict::slow && problem.observer.init < 1 &&
                      pilot.members <= 1 << 14;
       ++tries) {
    const Relaxation larger = relax(session, problem, (tries == 0 ? 8 : 64) * pilot.members, 128);
    if (larger.verdict != Verdict::slow) pilot = larger;
  }
  const double order = pilot.fields[kernels::field::order].value;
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
Fields measure(Session& session, const Problem& problem, const Relaxation& pilot,
               const FixedPoint& plan) {
  const kernels::Schedule schedule{plan.generations / 2, 1, plan.generations / 2, 4};
  Fields fields = mean_fields(session.run(replica_tasks(problem, plan.replicas, plan.members,
                                                        schedule, main_run_key(problem))),
                              0, 1);
  const double ratio = 1.0 * plan.members / pilot.members;
  for (std::size_t f = 0; f < fields.size(); ++f) {
    Estimate& large = fields[f];
    const Estimate& small = pilot.fields[f];
    // Too few replicas have no scatter to speak of, but the variance is inverse to the members.
    if (plan.replicas < usual_replicas) {
      large.error = small.error * std::sqrt(usual_replicas / (ratio * plan.replicas));
    }
    if (ratio < 2) continue;
    large = {large.value + (large.value - small.value) / (ratio - 1),
             std::hypot(ratio * large.error, small.error) / (ratio - 1)};
  }
  return fields;
}

/// These two vanish as a power of Ψ between ½ and 1, which no polynomial extrapolates.
void bracket_faint(const Survey& survey, Fields& fields) {
  const std::vector<SurveyPoint> held = survey.held_points();
  if (held.empty()) return;
  const SurveyPoint& known = held.front();
  const Estimate order = fields[kernels::field::order];
  const double most = (std::max(0.0, order.value) + order.error) / known.order;
  const double least = std::max(0.0, order.value - order.error) / known.order;
  const double high = std::max(most, std::sqrt(most));
  const double low = std::min(least, std::sqrt(least));
  for (const int field : {field_of(observable::tv), field_of(observable::advantage)}) {
    const double scale = known.fields[field].value;
    fields[field] = {scale * (high + low) / 2, scale * (high - low) / 2};
  }
}

/// A partly informed start cannot pass a barrier above the order at which the pilot lingers.
Solvability decide_from(Survey& survey, const Relaxation& pilot) {
  if (survey.branch().informed() < 1)
    survey.cut_at_barrier(pilot.fields[kernels::field::order].value);
  return decide_solvability(survey);
}

/// Side information too faint for the survey keeps up a fixed point that a blank start reaches.
void find_from_below(Session& session, Problem problem, FixedPoint& result) {
  problem.observer.init = 0;
  const Relaxation pilot = run_pilot(session, problem);
  result = plan_after(session, problem, pilot);
  result.informed = true;
  result.fields = measure(session, problem, pilot, result);
  // Rare reveals are too erratic to look stationary, but the recursion is linear and its rate
  // known.
  const bool relaxed = std::pow(problem.growth(), pilot.generations / 2) < 1e-3;
  if (pilot.verdict != Verdict::settled && !relaxed) result.status = Status::not_converged;
}

void find_by_steering(Session& session, const Problem& problem, const Relaxation& pilot,
                      FixedPoint& result) {
  result.method = Method::steered;
  const Branch branch(session, problem, selection_axis());
  Survey survey(branch);
  const Solvability solvability = decide_from(survey, pilot);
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
    result.fields.resize(pilot.fields.size());
    for (const SurveyPoint& point : survey.points()) {
      if (point.order != solvability.blind_below) continue;
      for (std::size_t f = 0; f < point.fields.size(); ++f) {
        result.fields[f].error = std::abs(point.fields[f].value) / 2;
      }
    }
    return;
  }
  const Located found = locate_fixed_point(branch, solvability);
  result.informed = true;
  result.fields = found.fields;
  if (found.outcome == Located::Outcome::found) return;
  // Just past a continuous onset, the fixed point is below any window that can be held.
  const bool faint = found.outcome == Located::Outcome::outside && problem.unstable() &&
                     found.fields[kernels::field::order].value < found.window.center;
  if (faint) {
    if (problem.reconstruction()) bracket_faint(survey, result.fields);
    return;
  }
  result.status = Status::not_converged;
  if (!found.exists()) result.fields.clear();
}

/// Frozen members and nearly frozen ones act alike, so the other fields do not wait for this one.
void settle_frozen(Session& session, const Problem& problem, const Relaxation& pilot,
                   FixedPoint& result) {
  Estimate& frozen = result.fields[field_of(observable::frozen)];
  if (pilot.frozen == Verdict::settled || problem.all_or_nothing) return;
  if (problem.observer.reveal > 0 && (!problem.hard || frozen.value < 1e-3)) return;
  const Relaxation run = relax_frozen(session, problem, pilot);
  frozen = run.frozen == Verdict::vanished ? Estimate{} : run.fields[field_of(observable::frozen)];
  if (run.frozen == Verdict::slow) result.status = Status::not_converged;
}

}  // namespace

Key main_run_key(const Problem& problem) { return problem.key.with("main"); }

Fields settled_fields(Session& session, const Problem& problem) {
  const Relaxation pilot = run_pilot(session, problem);
  if (pilot.verdict != Verdict::settled) return {};
  return measure(session, problem, pilot, plan_after(session, problem, pilot));
}

namespace {

FixedPoint follow_pilot(Session& session, const Problem& problem, const Relaxation& pilot) {
  FixedPoint result = plan_after(session, problem, pilot);
  if (pilot.verdict == Verdict::vanished) {
    result.start = 0;
    result.fields.resize(pilot.fields.size());
  } else if (pilot.verdict == Verdict::settled) {
    result.informed = true;
    result.fields = measure(session, problem, pilot, result);
    result.smaller = pilot.fields;
    // Every pilot went one way. If a few of the others fell out of the basin, they must not count.
    const auto error = [](const Fields& fields) { return fields[kernels::field::order].error; };
    if (problem.observer.init < 1 && error(result.fields) > 10 * error(pilot.fields) + 1e-6)
      result.fields = pilot.fields;
  } else if (problem.biased) {
    result.informed = true;
    result.fields = pilot.fields;
    result.status = Status::not_converged;
  } else {
    find_by_steering(session, problem, pilot, result);
  }

  if (problem.carried() && !result.informed && !result.fields.empty()) {
    const Fields priors = measure(session, problem, pilot, result);
    for (const int of_priors : {observable::prior_accuracy, observable::density})
      result.fields[field_of(of_priors)] = priors[field_of(of_priors)];
    // The tilts' noise leaves a little of the mismatch that priors in unrest show.
    if (std::abs(priors[field_of(observable::linear_psi)].value -
                 priors[kernels::field::order].value) > 2e-3)
      result.status = Status::not_converged;
  }

  if (problem.reconstruction() && result.informed && !result.fields.empty()) {
    settle_frozen(session, problem, pilot, result);
    if (!is_healthy(result.fields, problem)) result.status = Status::not_converged;
  }
  return result;
}

}  // namespace

FixedPoint find_fixed_point(Session& session, const Problem& given) {
  const Problem problem = with_holdable_start(given);
  const Relaxation pilot = run_pilot(session, problem);
  const Estimate order = pilot.fields[kernels::field::order];
  session.show(order, INFINITY);
  try {
    return follow_pilot(session, problem, pilot);
  } catch (const Stopped&) {
    return {Status::interrupted, Method::iterated, pilot.fields,  true,
            pilot.generations,   pilot.members,    usual_replicas};
  }
}

std::optional<bool> is_solvable(Session& session, const Problem& problem) {
  if (problem.observer.init == 0) return problem.unstable();
  if (problem.unstable() || problem.extinct()) return problem.unstable();
  const Relaxation pilot = run_pilot(session, problem);
  if (pilot.verdict != Verdict::slow) return pilot.verdict == Verdict::settled;
  const Branch branch(session, problem, selection_axis());
  Survey survey(branch);
  const Solvability::Verdict verdict = decide_from(survey, pilot).verdict;
  if (verdict == Solvability::Verdict::unknown) return std::nullopt;
  return verdict == Solvability::Verdict::solvable;
}

}  // namespace cavity
