#include "cavity/bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "cavity/inference.hpp"
#include "host/model/description.hpp"
#include "host/population/executor.hpp"
#include "host/population/sizes.hpp"
#include "host/reconstruct/relaxation.hpp"

namespace cavity {
namespace {

struct Case {
  std::string name;
  Point point;
  bool symmetric = false;  ///< the replica-symmetric recursion, and not reconstruction
};

constexpr std::size_t potts_cases = 4;

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const auto& [q, children, eps] :
       {std::tuple{5, 2, 0.22}, {4, 9, 0.995}, {3, 6, 0.97}, {7, 4, 0.42}}) {
    all.push_back({fmt::format("potts q={} k={} eps={}", q, children, eps),
                   {Potts{.q = q, .eps = eps}, Children{children}}});
  }
  all.push_back({"coloring q=4 poisson=8.5", {Coloring{4}, Poisson{8.5}}});
  all.push_back({"potts q=15 k=2 eps=0.28", {Potts{.q = 15, .eps = 0.28}, Children{2}}});
  // Not even reversible, so no structure could help.
  const Matrix dense{{0.76, 0.12, 0.07, 0.05},
                     {0.04, 0.8, 0.1, 0.06},
                     {0.09, 0.03, 0.74, 0.14},
                     {0.11, 0.08, 0.02, 0.79}};
  all.push_back({"dense 4x4 k=3", {Channel{.matrix = dense}, Children{3}}});
  all.push_back({"nae arity=5 alpha=10", {Nae{5}, Alpha{10}}});
  all.push_back({"ksat arity=4 alpha=9.7", {Ksat{4}, Alpha{9.7}}});
  all.push_back({"rs ising poisson=3", {Ising{.beta = 0.5, .field = 0.1}, Poisson{3}}, true});
  return all;
}

/// `reference` first, then one core, every core and the GPU.
std::vector<RunOptions> contenders(const RunOptions& options) {
  const Executor chosen(options);
  std::vector<RunOptions> all;
  const auto add = [&](Backend backend, int threads) {
    all.push_back({.backend = backend, .threads = threads, .memory = options.memory});
  };
  add(Backend::reference, 1);
  if (options.backend == Backend::automatic || options.backend == Backend::cpu) {
    add(Backend::cpu, 1);
    if (chosen.threads() > 1) add(Backend::cpu, chosen.threads());
  }
  if (chosen.device().backend == Backend::cuda) add(Backend::cuda, 1);
  return all;
}

/// Runs longer until a run takes `seconds`. No generation is a costly, measured one.
double updates_per_second(Executor& executor, const Problem& problem, int replicas,
                          std::uint32_t members, double seconds) {
  for (std::uint32_t generations = 3;;) {
    const std::vector<Task> tasks = replica_tasks(
        problem, replicas, members, {.warmup = generations, .blocks = 0}, problem.key);
    std::vector<const Task*> batch;
    batch.reserve(tasks.size());
    for (const Task& task : tasks) batch.push_back(&task);
    double elapsed = 0;
    for (const kernels::Trace& trace : executor.run(batch, [] { return false; })) {
      elapsed += trace.seconds;
    }
    if (elapsed > 0.6 * seconds) return replicas * tasks.front().job.updates() / elapsed;
    generations = static_cast<std::uint32_t>(generations * std::min(seconds / elapsed, 100.0));
  }
}

/// On a 3-regular graph. So much damping keeps the iteration going for as long as it is timed.
double messages_per_second(const Model& model, std::int64_t vertices, int starts, RunOptions run,
                           double seconds) {
  run.replicas = starts;
  BpOptions options{.start = Start::random,
                    .precision = Precision::single,
                    .damping = 0.9999,
                    .max_iterations = 2,
                    .run = run};
  for (int sweeps = 2;;) {
    options.max_iterations = sweeps;
    const double rate =
        belief_propagation(model, with(Degree{3}, {{"n", vertices}}), options).updates_per_second;
    const double elapsed = 3.0 * static_cast<double>(vertices) * starts * sweeps / rate;
    if (elapsed > 0.6 * seconds || sweeps > 10'000) return rate;
    sweeps = static_cast<int>(sweeps * std::min(seconds / elapsed, 100.0));
  }
}

void time_propagation(const BenchOptions& options, std::span<const double> bandwidths,
                      std::vector<Timing>& timings) {
  const std::int64_t vertices =
      std::max<std::int64_t>(16, options.run.population.value_or(1'000'000) / 20 * 2);
  const std::vector<RunOptions> runs = contenders(options.run);
  for (const auto& [name, model, width] :
       {std::tuple<std::string, Model, int>{"bp ising", Ising{.beta = 0.4, .field = 0.1}, 1},
        {"bp potts q=4", Potts{.q = 4, .beta = 0.8, .field = 0.2}, 4}}) {
    const std::size_t baseline = timings.size();
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const Backend backend = runs[i].backend;
      const int starts = backend == Backend::cuda ? 32 : 1;
      const double rate = messages_per_second(model, vertices, starts, runs[i], options.seconds);
      // A message is gathered, compared with its last two values, and written.
      const double bytes =
          4.0 * width * (backend == Backend::reference ? sizeof(double) : sizeof(float));
      timings.push_back({name, backend, backend == Backend::cuda ? 0 : runs[i].threads.value_or(1),
                         vertices, starts, rate,
                         i == 0 ? 1 : rate / timings[baseline].updates_per_second, rate * bytes,
                         bandwidths[i]});
    }
  }
}

Timing geometric_mean(std::span<const Timing> timings, std::size_t first, std::size_t stride) {
  Timing mean = timings[first];
  mean.name = "four Potts cases";
  mean.replicas = 0;
  for (double Timing::* value :
       {&Timing::updates_per_second, &Timing::speedup, &Timing::bytes_per_second}) {
    double product = 1;
    for (std::size_t i = 0; i < potts_cases; ++i) product *= timings[first + i * stride].*value;
    mean.*value = std::pow(product, 1.0 / potts_cases);
  }
  return mean;
}

}  // namespace

std::vector<Timing> bench(const BenchOptions& options) {
  if (std::isnan(options.seconds) || options.seconds <= 0 || options.seconds > 600) {
    throw InputError(
        fmt::format("--seconds must be above 0 and at most 600, not {}", options.seconds));
  }
  const std::int64_t population = whole_chunks(options.run.population.value_or(1'000'000));
  std::vector<Executor> executors;
  for (const RunOptions& contender : contenders(options.run)) executors.emplace_back(contender);
  std::vector<std::pair<std::string, Problem>> problems;
  for (const auto& [name, point, symmetric] : cases()) {
    const std::uint64_t seed = options.run.seed;
    problems.emplace_back(name, symmetric ? make_equilibrium(point, {}, seed).problem
                                          : make_problem(point, Root::offspring, seed));
    problems.back().second.settling = 0;
    for (const Executor& executor : executors) {
      executor.check_fits(problems.back().second, members_for(problems.back().second, population));
    }
  }
  std::vector<double> bandwidths;
  bandwidths.reserve(executors.size());
  for (const Executor& executor : executors) bandwidths.push_back(executor.copy_bandwidth());

  std::vector<Timing> timings;
  for (const auto& [name, problem] : problems) {
    const auto members = static_cast<std::uint32_t>(members_for(problem, population));
    const std::size_t baseline = timings.size();
    for (std::size_t i = 0; i < executors.size(); ++i) {
      const Backend backend = executors[i].device().backend;
      const int threads = backend == Backend::cuda ? 0 : executors[i].threads();
      // A GPU gets a batch that fills it and outgrows its cache.
      const auto filling =
          static_cast<int>(std::clamp<std::int64_t>((1 << 25) / population, 1, 4096));
      const int replicas =
          backend == Backend::cuda ? options.run.replicas.value_or(filling) : threads;
      const double rate =
          updates_per_second(executors[i], problem, replicas, members, options.seconds);
      const double bytes = make_task(problem, 1, {}, Key()).job.floats_per_update() *
                           (backend == Backend::reference ? sizeof(double) : sizeof(float));
      timings.push_back({name, backend, threads, std::int64_t{members} * problem.rule.parts,
                         replicas, rate, i == 0 ? 1 : rate / timings[baseline].updates_per_second,
                         rate * bytes, bandwidths[i]});
    }
  }
  time_propagation(options, bandwidths, timings);
  for (std::size_t i = 0; i < executors.size(); ++i) {
    timings.push_back(geometric_mean(timings, i, executors.size()));
  }
  return timings;
}

}  // namespace cavity
