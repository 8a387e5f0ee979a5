// The replica-symmetric, survey, code and carried-prior rules on every backend, against sums done
// here.
#include <map>

#include "host/trees/limit/observables.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "host/trees/replica_symmetric.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/population/job.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

Problem symmetric_problem(const Model& model, const Ensemble& ensemble,
                          const Approach& approach = {}) {
  return make_equilibrium({model, ensemble}, approach, 1).problem;
}

class Recursions : public OnBackend {
 protected:
  /// The generation that follows `warmup` others.
  static Means after(const Problem& problem, std::uint32_t warmup, std::uint32_t members = 2048,
                     int replicas = 16) {
    return replica_means(
        run_tasks({.backend = GetParam()},
                  replica_tasks(problem, replicas, members, {warmup}, problem.key)),
        0, 1);
  }
};

using Law = std::map<double, double>;

/// Of the field plus a random number of independent terms.
Law sum_law(double field, const DegreeLaw& counts, const Law& term) {
  Law law;
  Law sum{{field, 1}};
  for (int count = 0; count <= counts.rbegin()->first; ++count) {
    Law next;
    for (const auto& [value, chance] : sum) {
      if (counts.contains(count)) law[value] += chance * counts.at(count);
      for (const auto& [more, share] : term) next[value + more] += chance * share;
    }
    sum = next;
  }
  return law;
}

TEST_P(Recursions, IsingOnAShallowRandomTree) {
  const DegreeLaw degrees{{0, 0.1}, {1, 0.3}, {3, 0.6}};
  const DegreeLaw offspring{{0, 1.0 / 7}, {2, 6.0 / 7}};
  for (const Couplings couplings : {Couplings::ferro, Couplings::pm}) {
    for (const Boundary start : {Boundary::free, Boundary::plus}) {
      const auto passed = [&](const Law& fields) {
        Law law;
        for (const auto& [h, chance] : fields) {
          const double u = std::atanh(std::tanh(0.7) * std::tanh(h));
          law[u] += chance / 2;
          law[couplings == Couplings::pm ? -u : u] += chance / 2;
        }
        return law;
      };
      const Law leaves{{start == Boundary::plus ? 100 : 0.3, 1}};
      double mean = 0;
      double square = 0;
      for (const auto& [h, chance] :
           sum_law(0.3, degrees, passed(sum_law(0.3, offspring, passed(leaves))))) {
        mean += chance * std::tanh(h);
        square += chance * std::pow(std::tanh(h), 2);
      }
      const SymmetricSolution found = replica_symmetric(
          Ising{.beta = 0.7, .field = 0.3, .couplings = couplings}, Degrees{degrees},
          {start, 2, {.backend = GetParam(), .population = 8192}});
      EXPECT_TRUE(agrees(found.magnetization, mean));
      EXPECT_TRUE(agrees(found.overlap, square));
      EXPECT_LT(error_of(found.overlap), 5e-3);
    }
  }
}

TEST_P(Recursions, APopulationOnARegularTreeFindsTheOneNumber) {
  for (const Model& model : std::vector<Model>{
           Ising{.beta = 0.4, .field = 0.1}, Ising{.beta = 50, .field = 0.1},
           Ising{.beta = 0.6, .field = 0.5, .antiferro = true},
           Potts{.q = 4, .beta = 0.8, .field = 0.2},
           Potts{.q = 5, .temperature = 0, .antiferro = true, .field = -1}, HardCore{6}}) {
    const Equilibrium equilibrium = make_equilibrium({model, Degree{3}}, {}, 1);
    ASSERT_TRUE(equilibrium.exact);
    const Means found = after(equilibrium.problem, 120, 256, 1);
    const Means exact = equilibrium.exact.value_or(Means());
    for (int observable = 0; observable < thermal::count; ++observable) {
      if (observable == thermal::energy && model.name == "hard-core") continue;
      const double truth = exact[column_of(observable)].value;
      EXPECT_NEAR(found[column_of(observable)].value, truth, 2e-5 * (1 + std::abs(truth)))
          << model.name << observable;
    }
  }
}

/// E f(z) for a standard normal z, by the trapezoid rule.
template <class Function>
double normal_mean(const Function& f) {
  double sum = 0;
  for (int i = -800; i <= 800; ++i) sum += f(i / 100.0) * std::exp(-i * i / 2e4) / 100;
  return sum / std::sqrt(2 * std::numbers::pi);
}

TEST_P(Recursions, GaussianFieldsCouplingsAndNoise) {
  const Approach shallow{.start = Boundary::plus, .depth = 1};
  const Means fields = after(
      symmetric_problem(Ising{.beta = 0.5, .field = 0.2, .random_field = 1.5}, Degree{2}, shallow),
      0);
  EXPECT_TRUE(agrees(fields[column_of(thermal::site_mean)],
                     normal_mean([](double z) { return std::tanh(1.2 + 1.5 * z); })));
  const Means bonds = after(
      symmetric_problem(Ising{.beta = 0.9, .couplings = Couplings::gaussian}, Degree{2}, shallow),
      0);
  EXPECT_TRUE(agrees(bonds[kernels::column::order],
                     normal_mean([](double z) { return std::pow(std::tanh(0.9 * z), 2); })));
  // A bit that is in one check has only the channel to pass on.
  const Means noise = after(symmetric_problem(Ldpc{6, Medium::awgn, 0.9}, Degrees{{{1, 1}}}), 0);
  EXPECT_TRUE(agrees(noise[kernels::column::order],
                     normal_mean([](double z) { return 1 - std::tanh((1 + 0.9 * z) / 0.81); })));
}

TEST_P(Recursions, OneRoundOfDecoding) {
  const double m = 1 - 2 * 0.08;
  const double check = std::pow(m, 5);
  const Law checks{{std::atanh(check), (1 + check) / 2}, {-std::atanh(check), (1 - check) / 2}};
  double errors = 0;
  for (const auto& [h, chance] : sum_law(0, {{3, 1}}, checks))
    errors += chance * ((h + std::atanh(m) < 0 ? 0.92 : 0) + (h - std::atanh(m) < 0 ? 0.08 : 0));
  const SymmetricSolution found =
      replica_symmetric(Ldpc{6, Medium::bsc, 0.08}, Degree{3},
                        {.depth = 1, .run = {.backend = GetParam(), .population = 4096}});
  EXPECT_TRUE(agrees(found.bit_error, errors));
  EXPECT_LT(error_of(found.bit_error), 1e-3);
}

TEST_P(Recursions, SurveysOnRegularGraphs) {
  // The states that are left allowed, counted by inclusion and exclusion.
  for (const auto& [model, q, arity, degree] :
       {std::tuple<Model, int, int, int>{Coloring{3}, 3, 2, 5},
        {Coloring{7}, 7, 2, 25},
        {Nae{4}, 2, 4, 20}}) {
    const auto allowed = [&](double warning, int count, bool just_one) {
      double sum = 0;
      double ways = q;
      for (int l = 1; l <= q; ways *= -(q - l) / (l + 1.0), ++l)
        sum += ways * (just_one ? l : 1) * std::pow(1 - l * warning, count);
      return sum;
    };
    double t = 1;
    double warning = 0;
    for (int i = 0; i < 200; ++i) {
      warning = std::pow(t / q, arity - 1);
      t = allowed(warning, degree - 1, true) / allowed(warning, degree - 1, false);
    }
    const Means found = after(make_survey({model, Degree{degree}}, 1), 80, 256, 1);
    EXPECT_GT(t, 0.5);
    EXPECT_NEAR(found[kernels::column::order].value, t, 1e-5);
    EXPECT_NEAR(found[column_of(thermal::bethe)].value,
                std::log(allowed(warning, degree, false)) -
                    degree * (1 - 1.0 / arity) * std::log1p(-t * warning),
                2e-5);
  }
}

TEST_P(Recursions, OneGenerationOfClauses) {
  // Two clauses, each of which weighs the state that violates it by m, agree half of the time.
  const double w = std::exp(-2);
  const double m = 1 - (1 - w) / 4;
  const Means beliefs = after(symmetric_problem(Ksat{3, 2.0}, Children{2}), 0);
  EXPECT_TRUE(agrees(beliefs[kernels::column::order], std::pow((1 - m * m) / (1 + m * m), 2) / 2));
  EXPECT_TRUE(agrees(beliefs[column_of(thermal::growth)], 4 * std::pow((1 - m) / m / 2, 2), 1e-8));
  // Each warns with the chance 1/4.
  const Means survey = after(make_survey({Ksat{3}, Children{2}}, 1), 0);
  EXPECT_TRUE(agrees(survey[kernels::column::order], (7.0 / 16 + 6.0 / 15) / 2));
  // One clause, with its children shown. It tells only if both violate it.
  for (const double weight : {0.0, w}) {
    Problem problem =
        problem_of(Ksat{3, weight > 0 ? std::optional(2.0) : std::nullopt}, Children{1});
    problem.settling = 0;
    const Means triples = after(problem, 0);
    EXPECT_TRUE(agrees(triples[kernels::column::order],
                       (0.5 - weight / (1 + weight)) * (0.25 - weight / (3 + weight))));
    EXPECT_TRUE(estimators_agree(triples));
  }
}

TEST_P(Recursions, CarriedPriorsOnANearlyRegularTreeMatchEnumeration) {
  for (const auto& [model, root] :
       {std::pair<Model, Root>{HardCore{4}, Root::offspring},
        {with(HardCore{4}, {{"reveal", 0.2}, {"init", 0.5}}), Root::vertex},
        {Ising{.beta = 0.6, .field = 0.7, .antiferro = true}, Root::vertex},
        {Potts{.q = 3, .temperature = 0, .antiferro = true, .field = 1}, Root::offspring},
        {Potts{.q = 5, .beta = 2, .field = -1}, Root::offspring}}) {
    SCOPED_TRACE(model.name);
    // The vertex is made of a member of this generation and one of the last.
    const int depth = root == Root::vertex || model.values.contains("q") ? 1 : 2;
    const Reconstruction exact =
        reconstruct(model, Children{2}, {.depth = depth, .root = root, .enumerate = true});
    Problem problem = make_problem({model, Offspring{{{2, 1}, {3, 1e-12}}}}, root, 1);
    ASSERT_TRUE(problem.carried());
    problem.settling = 20;
    const Observables found = to_observables(after(problem, depth - 1, 512, 12), problem);
    for (const auto column : {&Observables::psi, &Observables::information, &Observables::tv,
                              &Observables::accuracy, &Observables::frozen}) {
      EXPECT_TRUE(agrees(found.*column, (exact.*column).value_or(Estimate{}).value));
      EXPECT_LT(error_of(found.*column), 0.02);
    }
  }
}

std::vector<Task> small_tasks() {
  std::vector<Task> tasks;
  const Poisson graph{5};
  for (Problem problem :
       {symmetric_problem(
            Ising{.beta = 1, .field = 0.1, .couplings = Couplings::gaussian, .random_field = 0.4},
            graph),
        symmetric_problem(Potts{.q = 3, .beta = 2, .antiferro = true, .field = 1}, graph),
        symmetric_problem(Ksat{3, 3.0}, Poisson{40}),
        symmetric_problem(Ldpc{6, Medium::awgn, 1}, graph), make_survey({Ksat{3}, Alpha{4.2}}, 1),
        make_survey({Coloring{4}, Poisson{9}}, 1), make_survey({Coloring{7}, Poisson{40}}, 1),
        problem_of(Ksat{4}, Alpha{9.7}), problem_of(HardCore{9}, graph),
        problem_of(Potts{.q = 6, .beta = 3, .antiferro = true, .field = 1}, graph)}) {
    problem.settling = std::min(problem.settling, 2U);
    tasks.push_back(make_task(problem, 768, {2, 2, 2, 2}, problem.key));
    tasks.back().job.keep_members = true;
  }
  return tasks;
}

TEST_P(Recursions, SmallRunsMatchTheCpu) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "it has its own random numbers";
  const std::vector<Task> tasks = small_tasks();
  const std::vector<kernels::Trace> found = run_tasks({.backend = GetParam()}, tasks);
  for (const kernels::InstructionSet set : kernels::cpu::instruction_sets()) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const std::array jobs{&tasks[i].job};
      const kernels::Trace expected =
          kernels::run_on_cpu(jobs, 1, set, [] { return false; }).front();
      EXPECT_EQ(found[i].members, expected.members) << i;
      EXPECT_EQ(found[i].records, expected.records) << i;
    }
  }
}

TEST_P(Recursions, GoOnFromASnapshotOnEitherBackend) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "it does not pause";
  std::vector<Task> tasks = small_tasks();
  for (const Problem& problem :
       {problem_of(HardCore{9}, Degree{4}), problem_of(Coloring{4}, Poisson{9})}) {
    Task& task = tasks.emplace_back(make_task(problem, 512, {9, 2, 2}, problem.key));
    task.job.steering = {kernels::Knob::selection, 0.3, 0, -8, 0.2, -1, 1};
  }
  const std::vector<kernels::Trace> whole = run_tasks({.backend = Backend::cpu}, tasks);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    kernels::Trace trace;
    int pauses = 0;
    for (tasks[i].job.pausable = true; !trace.finished; ++pauses) {
      tasks[i].job.resume = trace.snapshot;
      int looks = 0;
      Executor executor({.backend = pauses % 2 == 0 ? GetParam() : Backend::cpu});
      trace = run_tasks(executor, std::array{&std::as_const(tasks[i])}, [&] {
                return ++looks > 2;
              }).front();
      ASSERT_TRUE(trace.finished || trace.snapshot);
    }
    EXPECT_GT(pauses, 1);
    EXPECT_EQ(trace.records, whole[i].records) << i;
    EXPECT_EQ(trace.members, whole[i].members) << i;
  }
}

TEST_P(Recursions, LeaveSnapshotsOfALongRunInACheckpoint) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "it does not pause";
  const TemporaryFolder folder;
  ReconstructOptions options{
      .depth = 20,
      .run = {.backend = Backend::cpu, .threads = 1, .population = 512, .replicas = 4}};
  const Reconstruction whole = reconstruct(Coloring{3}, Children{6}, options);
  options.run.backend = GetParam();
  options.run.checkpoint = std::make_shared<Checkpoint>(folder.file("kept"));
  // The first run dawdles for more than a second, and is then stopped.
  int looks = 0;
  options.run.cancelled = [&] {
    if (++looks == 10) std::this_thread::sleep_for(std::chrono::milliseconds(1100));
    return looks >= 10;
  };
  const auto snapshots = [&] {
    return std::ranges::count_if(
        std::filesystem::directory_iterator(folder.file("kept")),
        [](const auto& entry) { return entry.path().stem() == "snapshot"; });
  };
  EXPECT_EQ(reconstruct(Coloring{3}, Children{6}, options).status, Status::interrupted);
  // One thread was at one population, and a card at all of them.
  EXPECT_GE(snapshots(), GetParam() == Backend::cpu ? 1 : 4);
  options.run.cancelled = nullptr;
  EXPECT_EQ(reconstruct(Coloring{3}, Children{6}, options).psi, whole.psi);
  EXPECT_EQ(snapshots(), 0);
}

INSTANTIATE_TEST_SUITE_P(Backends, Recursions, testing::ValuesIn(backends_under_test()),
                         backend_name);

}  // namespace
}  // namespace cavity::test
