#include "host/trees/limit/relaxation.hpp"

#include <algorithm>
#include <cmath>

#include "host/trees/sizes.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity {
namespace {

using enum Course::Verdict;
using kernels::Trace;

constexpr std::uint32_t block_length = 4;
/// On a plateau the restoring force vanishes, so fluctuations last as long as the plateau does. A
/// fixed point is believed only after so many of its own relaxation times.
constexpr double relaxation_times = 12;
/// Where noise carries replicas over a fold, their times of passage scatter by over half of the
/// mean. Where the recursion itself takes them, that share falls as 1/√M, and must be below this.
constexpr double passage_scatter = 0.15;

/// One observable's history in every replica.
class History {
 public:
  History(std::span<const Trace> replicas, int field) : replicas_(replicas), field_(field) {
    for (std::size_t block = 0; block < replicas.front().blocks(); ++block)
      means_.push_back(mean_of(replicas, [&](const Trace& t) { return t.at(block, field); }));
  }

  [[nodiscard]] bool stationary() const {
    const std::size_t half = means_.size() / 2;
    const double level =
        mean_of(std::span(means_).subspan(half), std::mem_fn(&Estimate::value)).value;
    double variance = 0;
    double covariance = 0;
    for (const Trace& trace : replicas_) {
      for (std::size_t block = std::max<std::size_t>(half, 1); block < means_.size(); ++block) {
        const double deviation = trace.at(block, field_) - level;
        variance += deviation * deviation;
        covariance += deviation * (trace.at(block - 1, field_) - level);
      }
    }
    const double error = std::sqrt(variance / static_cast<double>(half)) / usual_replicas;
    const double rounding = resolution * std::max(1.0, std::abs(level));
    if (error > rounding &&
        covariance > variance * std::exp(-relaxation_times / static_cast<double>(half))) {
      return false;
    }
    // The transient is gone from the second quarter on, so that none of it is left in the half.
    return std::ranges::none_of(std::span(means_).subspan(half / 2), [&](const Estimate& mean) {
      return is_nonzero({mean.value - level, error}, relaxation_times * usual_replicas, rounding);
    });
  }

  /// `kept_up` says that 0 is no fixed point, or an unstable one.
  [[nodiscard]] Course course(const Problem& problem, std::uint32_t members, bool kept_up) const {
    const double start = means_.front().value;
    const double end = means_.back().value;
    const double spread = means_.back().error * std::sqrt(usual_replicas);
    // The last stretch is left out: there a replica's own fluctuations decide when it arrives.
    const double nearest =
        std::max({spread * 2 / passage_scatter, resolution,
                  std::min(block_length * faintest(), 1.0 / members) / roughest});
    for (int halvings = 1; std::abs(std::ldexp(start - end, -halvings)) > nearest; ++halvings) {
      const double distance = std::ldexp(start - end, -halvings);
      const Estimate time = mean_of(
          replicas_, [&](const Trace& trace) { return passage(trace, end + distance, distance); });
      if (time.error * std::sqrt(usual_replicas) > passage_scatter * (time.value + 1))
        return {scattered, start, end + distance};
    }
    if (!are_together(problem, end, spread, members)) return {scattered, start, (start + end) / 2};
    if (std::abs(end) + spread < 3 * resolution && !problem.informs())
      return {kept_up ? scattered : vanished, start, end};
    return {stationary() ? settled : slow};
  }

 private:
  /// The least that is not 0. If members are all or nothing, one of them makes that.
  [[nodiscard]] double faintest() const {
    double least = INFINITY;
    for (const Trace& trace : replicas_) {
      for (std::size_t block = 0; block < trace.blocks(); ++block) {
        if (trace.at(block, field_) > 0) least = std::min(least, trace.at(block, field_));
      }
    }
    return least;
  }

  /// When a replica first reaches a level from the side that has this sign, in blocks.
  [[nodiscard]] double passage(const Trace& trace, double level, double side) const {
    double time = 0;
    for (std::size_t block = 1; block < trace.blocks(); ++block, ++time) {
      const double before = (trace.at(block - 1, field_) - level) * side;
      const double after = (trace.at(block, field_) - level) * side;
      if (after <= 0) return time + (before > 0 ? before / (before - after) : 0);
    }
    return time;
  }

  std::span<const Trace> replicas_;
  int field_;
  Means means_;
};

}  // namespace

bool are_together(const Problem& problem, double order, double spread, std::uint32_t members) {
  if (spread * spread <= roughest * order * order) return true;
  // A signed order has no scale of its own, and what a few members carry is linear, so unbiased.
  const double top = problem.facts.max_order;
  return problem.informs() ? spread < roughest * top
                           : (std::abs(order) + spread) * members < top / roughest;
}

std::vector<Task> replica_tasks(const Problem& problem, int replicas, std::uint32_t members,
                                const kernels::Schedule& schedule, Key key) {
  std::vector<Task> tasks;
  tasks.reserve(replicas);
  for (int replica = 0; replica < replicas; ++replica) {
    tasks.push_back(make_task(problem, members, schedule, key.with(replica)));
  }
  return tasks;
}

Relaxation relax(Session& session, const Problem& problem, std::uint32_t members,
                 std::uint32_t generations) {
  const kernels::Schedule schedule{0, generations / block_length, block_length, block_length};
  const Key key = problem.key.with("relax").with(generations).with(members);
  const std::vector<Trace> traces =
      session.run(replica_tasks(problem, usual_replicas, members, schedule, key));
  Relaxation run{History(traces, kernels::column::order)
                     .course(problem, members, problem.unstable() && problem.observer.init > 0),
                 {vanished},
                 generations,
                 members,
                 replica_means(traces, schedule.blocks / 2, schedule.blocks)};
  // A mean magnetization can be at rest while the cavity fields still spread.
  for (const int also : {kernels::thermal::overlap, kernels::thermal::energy}) {
    if (run.order.verdict == settled && problem.family == Family::thermal &&
        !History(traces, column_of(also)).stationary()) {
      run.order.verdict = slow;
    }
  }
  if (problem.reconstruction())
    run.frozen =
        History(traces, column_of(kernels::observable::frozen)).course(problem, members, false);
  return run;
}

Relaxation persist(Session& session, const Problem& problem, Relaxation run,
                   Course Relaxation::* course, double effort, std::uint32_t most_generations) {
  const double most_updates = effort * run.members * run.generations;
  while (!(run.*course).clear()) {
    const bool larger = (run.*course).verdict == scattered;
    const std::uint32_t members = run.members * (larger ? growth_step : 1);
    const std::uint32_t generations = run.generations * (larger ? 1 : 2);
    if (1.0 * members * generations > most_updates || generations > most_generations ||
        members > most_members) {
      break;
    }
    run = relax(session, problem, members, generations);
  }
  return run;
}

}  // namespace cavity
