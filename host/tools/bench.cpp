#include "cavity/bench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cavity/errors.hpp"
#include "cavity/inference.hpp"
#include "cavity/sample.hpp"
#include "cavity/xorsat.hpp"
#include "host/engine/executor.hpp"
#include "host/models/description.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

enum class Recursion : std::uint8_t { reconstruction, symmetric, survey };

struct Case {
  std::string name;
  Point point;
  Recursion recursion = Recursion::reconstruction;
};

constexpr std::size_t potts_cases = 4;

std::vector<Case> cases() {
  std::vector<Case> all;
  const auto add_potts = [&](int q, int children, double eps) {
    all.push_back({fmt::format("potts q={} k={} eps={}", q, children, eps),
                   {Potts{.q = q, .eps = eps}, Children{children}}});
  };
  for (const auto& [q, children, eps] :
       {std::tuple{5, 2, 0.22}, {4, 9, 0.995}, {3, 6, 0.97}, {7, 4, 0.42}})
    add_potts(q, children, eps);
  all.push_back({"coloring q=4 poisson=8.5", {Coloring{4}, Poisson{8.5}}});
  for (const auto& [q, children, eps] : {std::tuple{15, 2, 0.28}, {5, 100, 0.715}, {20, 40, 0.81}})
    add_potts(q, children, eps);
  // Not even reversible, so no structure could help.
  const Matrix dense{{0.76, 0.12, 0.07, 0.05},
                     {0.04, 0.8, 0.1, 0.06},
                     {0.09, 0.03, 0.74, 0.14},
                     {0.11, 0.08, 0.02, 0.79}};
  all.push_back({"dense 4x4 k=3", {Channel{.matrix = dense}, Children{3}}});
  all.push_back({"nae arity=5 alpha=10", {Nae{5}, Alpha{10}}});
  all.push_back({"ksat arity=4 alpha=9.7", {Ksat{4}, Alpha{9.7}}});
  all.push_back(
      {"rs ising poisson=3", {Ising{.beta = 0.5, .field = 0.1}, Poisson{3}}, Recursion::symmetric});
  all.push_back({"hard-core fugacity=200 poisson=8", {HardCore{200}, Poisson{8}}});
  all.push_back({"rs ksat arity=3 alpha=3.5", {Ksat{3}, Alpha{3.5}}, Recursion::symmetric});
  all.push_back(
      {"rs ldpc (3,6) bsc", {Ldpc{6, Medium::bsc, 0.095}, Degree{3}}, Recursion::symmetric});
  all.push_back({"survey coloring q=4 poisson=9", {Coloring{4}, Poisson{9}}, Recursion::survey});
  return all;
}

Problem problem_of(const Case& one, std::uint64_t seed) {
  if (one.recursion == Recursion::symmetric) return make_equilibrium(one.point, {}, seed).problem;
  if (one.recursion == Recursion::survey) return make_survey(one.point, seed);
  return make_problem(one.point, Root::offspring, seed);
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
    for (const kernels::Trace& trace : run_tasks(executor, batch, [] { return false; })) {
      elapsed += trace.seconds;
    }
    if (elapsed > 0.6 * seconds) return replicas * tasks.front().job.updates() / elapsed;
    generations = static_cast<std::uint32_t>(generations * std::min(seconds / elapsed, 100.0));
  }
}

/// Work on finite instances.
struct InstanceCase {
  std::string name;
  std::int64_t size;
  /// Replicas or message sets on `reference`, `cpu` and `cuda`.
  std::array<int, 3> replicas;
  double updates;  ///< in one step of one replica
  double bytes;    ///< read and written in an update on `cpu` and `cuda`
  /// The updates a second over this many steps.
  std::function<double(const RunOptions& run, int steps)> rate;
};

std::vector<InstanceCase> instance_cases(std::int64_t population) {
  const std::int64_t size = std::max<std::int64_t>(16, population / 20 * 2);
  const auto vertices = static_cast<double>(size);
  const Ensemble graph = with(Degree{3}, {{"n", vertices}});
  // So much damping keeps the iteration going for as long as it is timed.
  const auto propagation = [graph](const Model& model) {
    return [=](const RunOptions& run, int steps) {
      return belief_propagation(model, graph,
                                {.start = Start::random,
                                 .precision = Precision::single,
                                 .damping = 0.9999,
                                 .max_iterations = 2 * steps,
                                 .run = run})
          .updates_per_second;
    };
  };
  const auto sampling = [graph](const Model& model) {
    return [=](const RunOptions& run, int steps) {
      return sample(model, graph, {.sweeps = 16 * steps, .warmup = 0, .run = run})
          .updates_per_second;
    };
  };
  const auto peeling = [vertices](RunOptions run, int steps) {
    const int samples = steps * std::exchange(run.replicas, {}).value_or(1);
    return peel(3, {.equations = std::ceil(vertices / 10), .alpha = 0.82}, {samples, false, run})
        .updates_per_second;
  };
  const Ising ising{.beta = 0.4, .field = 0.1};
  const Potts potts{.q = 4, .beta = 0.8, .field = 0.2};
  // A message is gathered, compared with its last two values, and written. A state and its three
  // neighbors are read, and it is written. A socket's cell is changed twice.
  return {{"bp ising", size, {1, 1, 32}, 6 * vertices, 16, propagation(ising)},
          {"bp potts q=4", size, {1, 1, 32}, 6 * vertices, 64, propagation(potts)},
          {"sample ising", size, {16, 256, 4096}, 16 * vertices, 5.0 / 8, sampling(ising)},
          {"sample potts q=4", size, {16, 64, 256}, 16 * vertices, 20, sampling(potts)},
          {"peel arity=3", (size + 9) / 10, {1, 8, 2048}, vertices / 10, 96, peeling}};
}

void time_instances(const BenchOptions& options, std::span<const double> bandwidths,
                    std::vector<Timing>& timings) {
  for (const InstanceCase& one : instance_cases(options.run.population.value_or(1'000'000))) {
    const std::size_t baseline = timings.size();
    for (RunOptions run : contenders(options.run)) {
      const bool gpu = run.backend == Backend::cuda;
      const int replicas = one.replicas.at(gpu ? 2 : static_cast<int>(run.backend == Backend::cpu));
      run.replicas = replicas;
      double rate = 0;
      for (int steps = 1;;) {
        rate = one.rate(run, steps);
        const double elapsed = one.updates * replicas * steps / rate;
        if (elapsed > 0.6 * options.seconds || steps > 5000) break;
        steps = static_cast<int>(std::ceil(steps * std::min(options.seconds / elapsed, 100.0)));
      }
      const std::size_t index = timings.size() - baseline;
      timings.push_back({one.name, run.backend, gpu ? 0 : run.threads.value_or(1), one.size,
                         replicas, rate,
                         index == 0 ? 1 : rate / timings[baseline].updates_per_second,
                         rate * one.bytes, bandwidths[index]});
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
        fmt::format("`seconds` must be above 0 and at most 600, not {}", options.seconds));
  }
  const std::int64_t population = whole_chunks(options.run.population.value_or(1'000'000));
  std::vector<Executor> executors;
  for (const RunOptions& contender : contenders(options.run)) executors.emplace_back(contender);
  std::vector<std::pair<std::string, Problem>> problems;
  for (const Case& one : cases()) {
    problems.emplace_back(one.name, problem_of(one, options.run.seed));
    problems.back().second.settling = 0;
    for (const Executor& executor : executors) {
      check_fits(executor, problems.back().second, population);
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
  time_instances(options, bandwidths, timings);
  for (std::size_t i = 0; i < executors.size(); ++i) {
    timings.push_back(geometric_mean(timings, i, executors.size()));
  }
  return timings;
}

Row to_row(const Timing& timing) {
  const auto known = [](auto value) { return value > 0 ? Cell(value) : Cell(); };
  return {{"case", timing.name},
          {"backend", to_string(timing.backend)},
          {"threads", known(std::int64_t{timing.threads})},
          {"population", timing.population},
          {"replicas", known(std::int64_t{timing.replicas})},
          {"updates_per_second", timing.updates_per_second},
          {"speedup", timing.speedup},
          {"bytes_per_second", timing.bytes_per_second},
          {"copy_bytes_per_second", timing.copy_bytes_per_second},
          {"share_of_copy", timing.bytes_per_second / timing.copy_bytes_per_second},
          {"status", to_string(Status::ok)}};
}

}  // namespace cavity
