#include "host/trees/limit/relaxation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "host/trees/sizes.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity {
namespace {

using enum Relaxation::Verdict;
using kernels::Trace;

constexpr std::uint32_t block_length = 4;
constexpr std::uint32_t shortest_run = 128;
constexpr std::uint32_t longest_run = 1024;
/// Updates in one replica. This resolves rigidity to about 0.1% of the mean degree.
constexpr double frozen_budget = 1 << 26;
/// Differences below this are float32 rounding.
constexpr double resolution = 3e-7;

/// One observable's history in every replica.
class Series {
 public:
  Series(std::span<const Trace> replicas, int field) : replicas_(replicas), field_(field) {
    for (std::size_t block = 0; block < replicas.front().blocks(); ++block) {
      means_.push_back(mean_of(replicas, [&](const Trace& t) { return t.at(block, field); }).value);
    }
  }

  /// Whether it fell to `floor`, all the way faster than `least_rate` per generation.
  [[nodiscard]] bool falls_to(double floor, double least_rate) const {
    constexpr std::size_t lag = 4;
    for (std::size_t block = 0; block < means_.size(); ++block) {
      if (means_[block] <= floor) return true;
      if (block >= lag &&
          means_[block] > means_[block - lag] * std::exp(-least_rate * lag * block_length)) {
        return false;
      }
    }
    return false;
  }

  /// On a plateau the restoring force vanishes, so fluctuations last as long as the plateau does.
  /// A fixed point is believed only after many of its own relaxation times.
  [[nodiscard]] bool stationary() const {
    const std::size_t end = means_.size();
    const std::size_t half = end / 2;
    const double level = mean_of(std::span(means_).subspan(half), std::identity()).value;
    double variance = 0;
    double covariance = 0;
    for (const Trace& trace : replicas_) {
      for (std::size_t block = half; block < end; ++block) {
        const double deviation = trace.at(block, field_) - level;
        variance += deviation * deviation;
        covariance += deviation * (trace.at(block - 1, field_) - level);
      }
    }
    const auto count = static_cast<double>(replicas_.size());
    const double spread = std::sqrt(variance / count / static_cast<double>(half));
    constexpr double relaxation_times = 12;
    const double rounding = resolution * std::max(1.0, std::abs(level));
    if (spread > rounding &&
        covariance > variance * std::exp(-relaxation_times / static_cast<double>(half))) {
      return false;
    }
    // The transient is gone from the second quarter on, so that none of it is left in the half.
    return std::ranges::all_of(std::span(means_).subspan(half / 2), [&](double mean) {
      return std::abs(mean - level) <= 5 * spread / std::sqrt(count) + rounding;
    });
  }

  [[nodiscard]] Relaxation::Verdict judge(double floor, double members) const {
    // Noise carries a population over a fold at a rate of about M^(−2/3) per generation.
    if (falls_to(floor, 3 * std::pow(members, -2.0 / 3))) return vanished;
    return means_.back() > std::max(floor, 1e3 * resolution) && stationary() ? settled : slow;
  }

 private:
  std::span<const Trace> replicas_;
  int field_;
  std::vector<double> means_;
};

Relaxation run_once(Session& session, const Problem& problem, std::uint32_t members,
                    std::uint32_t generations) {
  const kernels::Schedule schedule{0, generations / block_length, block_length, block_length};
  const Key key = problem.key.with("relax").with(generations).with(members);
  const std::vector<Trace> traces =
      session.run(replica_tasks(problem, usual_replicas, members, schedule, key));
  // Below this the recursion is linear, and nothing brings a stable zero back.
  const double linear_regime = 1e-3 * (1 - problem.growth()) / problem.rule.width;
  const auto judge = [&](int field, double floor, bool kept_up) {
    const Series series(traces, field);
    if (kept_up) return series.stationary() ? settled : slow;
    return series.judge(floor, members / dilution(problem));
  };
  const Observer& observer = problem.observer;
  Relaxation::Verdict verdict = judge(kernels::column::order, linear_regime, problem.informs());
  // A mean magnetization can be at rest while the cavity fields still spread.
  for (const int also : {kernels::thermal::overlap, kernels::thermal::energy}) {
    if (verdict == settled && problem.family == Family::thermal)
      verdict = judge(column_of(also), 0, true);
  }
  return {verdict,
          problem.reconstruction()
              ? judge(column_of(kernels::observable::frozen), 0, observer.reveal > 0)
              : vanished,
          generations, members, replica_means(traces, schedule.blocks / 2, schedule.blocks)};
}

}  // namespace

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
                 std::uint32_t most_generations) {
  const std::uint32_t damped =
      std::bit_ceil(static_cast<std::uint32_t>(16 * problem.hints.turnover));
  Relaxation run = run_once(session, problem, members, std::max(shortest_run, damped));
  while (run.verdict == slow && run.generations < most_generations) {
    run = run_once(session, problem, members, 2 * run.generations);
  }
  return run;
}

Relaxation relax_frozen(Session& session, const Problem& problem, Relaxation run) {
  while (run.frozen == slow && 1.0 * run.members * run.generations < frozen_budget) {
    // It takes a larger population to tell a slow decay from an escape.
    const bool thawed = run.means[column_of(kernels::observable::frozen)].value == 0;
    run = thawed || run.generations >= 2 * longest_run
              ? run_once(session, problem, 4 * run.members, run.generations)
              : run_once(session, problem, run.members, 2 * run.generations);
  }
  return run;
}

}  // namespace cavity
