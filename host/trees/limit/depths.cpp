// The recursion on a tree of finite depth.
#include "host/trees/limit/fixed_point.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cavity/errors.hpp"
#include "host/trees/limit/observables.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

/// A shallower run has no time to be carried over a fold.
constexpr std::uint32_t least_judged = 16;
/// Floats moved in one run, up to which its population grows: some minutes on a few cores.
constexpr double work_limit = 2e12;

bool together(const Problem& problem, const Estimate& order, int replicas, std::uint32_t members) {
  return are_together(problem, order.value, order.error * std::sqrt(replicas), members);
}

}  // namespace

void check_depth(std::optional<int> depth) {
  constexpr int max_depth = 1'000'000;
  if (depth && (*depth < 1 || *depth > max_depth))
    throw InputError(fmt::format("`depth` must be from 1 to {}, not {}", max_depth, *depth));
}

std::vector<Means> run_depths(Session& session, const Problem& problem, const FixedPoint& plan,
                              std::uint32_t first) {
  // The complexity of a population is measured by the generation after it.
  const kernels::Schedule schedule{.warmup = first - 1, .blocks = plan.generations - first + 2};
  const std::vector<kernels::Trace> traces = session.run(
      replica_tasks(problem, plan.replicas, plan.members, schedule, main_run_key(problem)));
  // A few replicas cannot give an error bar. Many small ones can, since the variance is ∝ 1/M.
  std::uint32_t small = std::min(plan.members, 16384U);
  const auto last_order = [&](const std::vector<kernels::Trace>& runs) {
    return replica_means(runs, schedule.blocks - 1, schedule.blocks)[column::order];
  };
  std::vector<kernels::Trace> companions;
  while (plan.replicas < usual_replicas) {
    companions = session.run(
        replica_tasks(problem, usual_replicas, small, schedule, problem.key.with("companions")));
    // Near a fold, noise may have carried some of them away, or all.
    const Estimate order = last_order(companions);
    const double gap = std::abs(last_order(traces).value - order.value);
    if (small == plan.members ||
        are_together(problem, order.value, std::hypot(gap, order.error * std::sqrt(usual_replicas)),
                     small)) {
      break;
    }
    small = std::min(plan.members, growth_step * small);
  }
  const double scale = std::sqrt(1.0 * usual_replicas * small / plan.members / plan.replicas);

  std::vector<Means> depths;
  for (std::size_t block = 0; block < schedule.blocks; ++block) {
    Means means = replica_means(traces, block, block + 1);
    if (!companions.empty()) {
      const Means scatter = replica_means(companions, block, block + 1);
      for (std::size_t f = 0; f < means.size(); ++f) means[f].error = scale * scatter[f].error;
    }
    constexpr int complexity = column_of(kernels::observable::complexity);
    if (block > 0 && problem.reconstruction()) depths.back()[complexity] = means[complexity];
    // That no member has something shows only that less than one would.
    const bool blank = problem.observer.init == 0 && !problem.informs();
    for (const int field : {column::order, column_of(kernels::observable::frozen)}) {
      const bool possible =
          field == column::order || (problem.reconstruction() && problem.facts.hard);
      if (possible && !blank && means[field] == Estimate{})
        means[field].error = 1.0 / plan.members / plan.replicas;
    }
    depths.push_back(std::move(means));
  }
  depths.pop_back();
  return depths;
}

FixedPoint run_to_depth(Session& session, const Problem& problem, std::uint32_t depth) {
  const RunOptions& options = session.options();
  const std::uint32_t usual = depth + problem.settling <= 64 ? 262144 : 32768;
  // What grows from a few informed members depends on there being some in every population.
  const Observer& observer = problem.observer;
  const double seeds =
      problem.growth() > 1 && observer.bayes() ? std::max(observer.init, observer.reveal) : 1;
  FixedPoint result{.generations = depth,
                    .members = chosen_members(
                        options, problem,
                        std::max(members_to_hold(seeds), default_members(problem, usual, 2048))),
                    .replicas = options.replicas.value_or(usual_replicas),
                    .start = problem.observer.init};
  const auto course_with = [&](std::uint32_t members) {
    return depth < least_judged ? Course() : relax(session, problem, members, depth).order;
  };
  const Course pilot = course_with(at_least(result.members / 16.0));
  for (;; result.members *= growth_step) {
    result.means = run_depths(session, problem, result, depth).front();
    const Estimate order = result.means[column::order];
    // Replicas that are together may all have been thrown over a fold. That is not so if they are
    // short of where smaller ones parted, or if their own passage is in step.
    const bool trusted =
        together(problem, order, result.replicas, result.members) &&
        (pilot.verdict != Course::Verdict::scattered ||
         std::abs(order.value - pilot.start) < std::abs(pilot.parting - pilot.start) ||
         course_with(result.members).verdict != Course::Verdict::scattered);
    if (trusted) break;
    const double work = floats_per_member(problem) * result.members * result.replicas * depth;
    if (options.population || result.members >= 2 * most_members ||
        growth_step * work > work_limit) {
      result.status = Status::not_converged;
      break;
    }
  }
  // Each population needs a few of them, and all together enough not to be rough.
  const double seeded = seeds * result.members;
  const bool starved = seeds > 0 && (seeded < 8 || seeded * result.replicas < 1 / roughest);
  if (starved || !is_healthy(result.means, problem)) result.status = Status::not_converged;
  return result;
}

}  // namespace cavity
