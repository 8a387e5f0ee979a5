// The recursion on a tree of finite depth.
#include "host/trees/limit/fixed_point.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cavity/errors.hpp"
#include "host/trees/limit/observables.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {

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
    return replica_means(runs, schedule.blocks - 1, schedule.blocks)[kernels::column::order];
  };
  std::vector<kernels::Trace> companions;
  while (plan.replicas < usual_replicas) {
    companions = session.run(
        replica_tasks(problem, usual_replicas, small, schedule, problem.key.with("companions")));
    // Near a fold, noise may have carried all of them to zero, where there is no scatter.
    const Estimate order = last_order(companions);
    const double wanted = std::abs(last_order(traces).value);
    if (small == plan.members || std::abs(order.value) + 6 * order.error > wanted / 2 - 1e-6) break;
    small = std::min(plan.members, 4 * small);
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
  const auto needed = static_cast<std::uint32_t>(
      seeds > 0 ? whole_chunks(static_cast<std::int64_t>(std::min(64 / seeds, 0x1p20))) : 0);
  FixedPoint result{.generations = depth,
                    .members = chosen_members(
                        options, problem, std::max(needed, default_members(problem, usual, 2048))),
                    .replicas = options.replicas.value_or(usual_replicas),
                    .start = problem.observer.init};
  result.means = run_depths(session, problem, result, depth).front();
  const bool starved = seeds > 0 && seeds * result.members < 8;
  if (starved || !is_healthy(result.means, problem)) result.status = Status::not_converged;
  return result;
}

}  // namespace cavity
