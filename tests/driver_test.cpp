// The drivers of `cpu` and `cuda`: any rule, any batch, and the same bits.
#include "host/engine/ledger/saved.hpp"
#include "host/numerics/statistics.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/population/job.hpp"
#include "tests/support/channels.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

using kernels::Knob;
using kernels::Trace;
using toys::Toy;

class Driver : public OnBackend {
 protected:
  static Estimate order_after(const Problem& problem, std::uint32_t generations) {
    const auto tasks = replica_tasks(problem, 12, 2048, {generations, 1, 24, 1}, Key());
    return replica_means(run_tasks({.backend = GetParam()}, tasks), 0, 1)[kernels::column::order];
  }
};

template <class Map>
double iterate(const Map& map) {
  double x = 1;
  for (int i = 0; i < 1000; ++i) x = map(x);
  return x;
}

TEST_P(Driver, RunsAScalarRule) {
  const double core = iterate([](double x) { return 1 - std::exp(-4 * x) * (1 + 4 * x); });
  const Estimate found = order_after(toy_problem(Toy::quorum, 2, 0, {Poisson{4}}), 24);
  EXPECT_TRUE(agrees(found, core));
  EXPECT_LT(found.error, 3e-3);
}

TEST_P(Driver, GoesOnFromAnEarlierPopulation) {
  const auto core = [](double x) { return 1 - std::exp(-3 * x) * (1 + 3 * x); };
  const Problem problem = toy_problem(Toy::quorum, 2, 0, {Poisson{3}});
  Task task = make_task(problem, 1U << 14, {.warmup = 1}, Key(1));
  task.job.keep_state = true;
  const RunOptions here{.backend = GetParam()};
  task.job.start = run_tasks(here, {task}).front().state;
  EXPECT_EQ(task.job.start->device.has_value(), GetParam() == Backend::cuda);
  task.job.key = 2;
  const kernels::Trace later = run_tasks(here, {task}).front();
  EXPECT_NEAR(later.mean(kernels::column::order), core(core(core(core(1)))), 0.02);

  // The same on the other backend, and from a state that has been through a checkpoint.
  EXPECT_EQ(run_tasks({.backend = Backend::cpu}, {task}).front().records, later.records);
  const Key key = key_of(task.job);
  task.job.start = decode<kernels::Trace>(encode(kernels::Trace{.state = task.job.start})).state;
  EXPECT_EQ(run_tasks(here, {task}).front().records, later.records);
  EXPECT_EQ(key_of(task.job).bits(), key.bits());
  task.job.start = later.state;
  EXPECT_NE(key_of(task.job).bits(), key.bits());
}

TEST_P(Driver, RunsATwoStageRule) {
  // Checks have one or three other variables, so both stages pad their tiles.
  const Ensemble checks = Offspring{{{1, 0.3}, {3, 0.7}}};
  const double busy =
      iterate([](double x) { return 1 - std::exp(-3 * (0.3 * x + 0.7 * x * x * x)); });
  EXPECT_EQ(order_after(toy_problem(Toy::parity, 0, 0, {checks, Poisson{2.2}}), 64).value, 0);
  const Estimate found = order_after(toy_problem(Toy::parity, 0, 0, {checks, Poisson{3}}), 24);
  EXPECT_TRUE(agrees(found, busy));
  EXPECT_LT(found.error, 3e-3);
}

TEST_P(Driver, LetsARuleCorrectItsConstants) {
  // Uncorrected, the mean would grow by a half in each generation.
  const Estimate found = order_after(toy_problem(Toy::centered, 0, 0, {Children{1}}), 10);
  EXPECT_TRUE(agrees(found, 0.5));
  EXPECT_LT(found.error, 2e-3);
}

/// Every variant, law and knob, at awkward sizes and with unequal lengths.
std::vector<Task> mixed_batch() {
  std::vector<Task> tasks;
  const auto add = [&](const Problem& problem, std::uint32_t chunks, std::uint32_t warmup,
                       const kernels::Steering& steering = {}) {
    Task task = make_task(problem, 256 * chunks, {warmup, 2, 2, 2}, Key().with(tasks.size()));
    task.job.steering = steering;
    task.job.informed = 0.7;
    task.job.keep_members = true;
    tasks.push_back(task);
  };
  for (const int q : {2, 3, 4, 5, 6, 7, 8, 9, 10, 13, 15, 16, 20, 23, 33, 64, 65, 128}) {
    add(problem_of(Potts{.q = q, .eps = 0.2}, Children{3}), 1 + q % 3, q % 4);
    add(make_problem({Coloring{q}, Poisson{11.5}}, Root::vertex, 1), 2, 1);
  }
  const Problem potts =
      problem_of(Potts{.q = 4, .eps = 0.99}, Offspring{{{0, 0.1}, {9, 0.89}, {300, 0.01}}});
  add(potts, 3, 12, {Knob::rule, 0.4, 0.99, 0.75, 0.5, 0.8, 1});
  add(potts, 7, 14, {Knob::selection, 0.5, 0, -8, 0.4, -1, 1});
  add(problem_of(Coloring{4}, Poisson{9}), 5, 20, {Knob::degree, 0.45, 9, 0, 1, 1, 18});
  add(problem_of(Potts{.q = 5, .eps = 0.1}, Poisson{1.5}), 3, 2);
  add(problem_of(Coloring{3}, Poisson{150}), 1, 0);
  add(toy_problem(Toy::parity, 0, 0, {Children{2}, Poisson{2.5}}), 3, 11,
      {Knob::selection, 0.7, 0, -8, 0.4, -1, 1});
  add(toy_problem(Toy::centered, 0, 0, {Children{1}}), 2, 3);
  std::mt19937_64 random(1);
  for (const int q : {2, 3, 4, 5, 6, 17}) {
    add(problem_of(with(Channel{.matrix = random_rows(q, 1, random)}, {{"reveal", q % 2 * 0.1}}),
                   Poisson{2.5}),
        q < 6 ? 2 : 1, 1);
  }
  const Channel mixture{
      .kernels = {{0.3, random_rows(3, 1, random)}, {0.7, random_rows(3, 2, random)}}};
  add(make_problem({mixture, Poisson{2}}, Root::vertex, 1), 1, 3,
      {Knob::rule, 0.1, 0.1, 1, 0.5, 0, 0.9});
  add(problem_of(HardCore{30}, Children{5}), 35, 1, {Knob::selection, 0.3, 0, -8, 0.4, -1, 1});
  add(problem_of(Potts{.q = 6, .eps = 0.2, .field = -1}, Children{3}), 1, 2,
      {Knob::rule, 0.3, 0.2, 5.0 / 6, 0.5, 0, 0.8});
  add(problem_of(with(Potts{.q = 3, .eps = 0.9}, {{"tilt", 0.2}, {"reveal", 0.1}}), Children{4}), 1,
      1);
  add(problem_of(Nae{4}, Alpha{5}), 3, 3, {Knob::degree, 0.4, 20, 0, 1, 1, 40});
  add(problem_of(Xorsat{.arity = 3, .beta = 3}, Alpha{1}), 2, 1,
      {Knob::selection, 0.3, 0, -8, 0.4, -1, 1});
  // Whole chunks, in one block and in several, with one window and with more.
  add(problem_of(Potts{.q = 5, .eps = 0.6}, Children{35}), 4, 1);
  add(problem_of(Coloring{4}, Poisson{17}), 20, 1);
  add(toy_problem(Toy::signs, 0, 0, {Poisson{2}}), 8, 1);
  // More chunks than a group has.
  add(problem_of(Potts{.q = 2, .eps = 0.1}, Children{2}), 1029, 0);
  return tasks;
}

void expect_same(const std::vector<Trace>& found, const std::vector<Trace>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].records, expected[i].records) << "task " << i;
    EXPECT_FALSE(found[i].members.empty());
    EXPECT_TRUE(found[i].members == expected[i].members) << "task " << i;
  }
}

std::vector<Trace> run_alone(const std::vector<Task>& tasks, int threads,
                             kernels::InstructionSet set) {
  std::vector<Trace> traces;
  for (const Task& task : tasks) {
    const kernels::Job* job = &task.job;
    traces.push_back(kernels::run_on_cpu({&job, 1}, threads, set, [] { return false; }).front());
  }
  return traces;
}

TEST_P(Driver, GivesTheSameBitsAsEveryInstructionSetAndThreadCount) {
  const std::vector<Task> tasks = mixed_batch();
  const std::vector<Trace> batched = run_tasks({.backend = GetParam(), .threads = 2}, tasks);
  int threads = 1;
  for (const kernels::InstructionSet set : kernels::cpu::instruction_sets()) {
    SCOPED_TRACE(kernels::cpu::name(set));
    expect_same(batched, run_alone(tasks, threads, set));
    threads += 2;
  }
}

/// Small enough to run under compute-sanitizer.
TEST_P(Driver, SmallRunsMatchTheCpu) {
  std::vector<Task> tasks = mixed_batch();
  std::erase_if(tasks, [](const Task& task) { return task.job.work() > 1.5e6; });
  expect_same(run_tasks({.backend = GetParam()}, tasks),
              run_alone(tasks, 1, kernels::InstructionSet::baseline));
}

TEST(Lanes, WritingPastTheCacheChangesNothing) {
  std::vector tasks{make_task(problem_of(Potts{.q = 15, .eps = 0.28}, Children{2}), 1100 * 256,
                              {.warmup = 2}, Key())};
  tasks[0].job.keep_members = true;
  expect_same(run_alone(tasks, 2, kernels::cpu::instruction_sets().back()),
              run_alone(tasks, 1, kernels::InstructionSet::baseline));
}

TEST_P(Driver, EveryRangeOfAlphabetsRotatesItsInputs) {
  // One informed child of a ferromagnet leaves the weight 1 − ε on its color, and o on the others.
  for (int q = 2; q <= 128; q += q < 66 ? 1 : 31) {
    const double eps = 0.3;
    const double other = eps / (q - 1);
    Task task = make_task(problem_of(Potts{.q = q, .eps = eps}, Children{1}), 1024, {}, Key(q));
    task.job.keep_members = true;
    const std::vector<float> members = run_tasks({.backend = GetParam()}, {task}).front().members;
    for (int x = 0; x < q; ++x) {
      const std::span row = std::span(members).subspan(std::size_t{1024} * x, 1024);
      const auto near = [&](double value) {
        return std::ranges::count_if(row, [=](float eta) { return std::abs(eta - value) < 1e-6; });
      };
      ASSERT_EQ(near(1 - eps) + near(other), 1024) << q << " " << x;
      const double expected = 1024 * (x == 0 ? 1 - eps : other);
      ASSERT_NEAR(near(1 - eps), expected, 5 * std::sqrt(expected) + 3) << q << " " << x;
    }
  }
}

TEST_P(Driver, WavesChangeNothing) {
  std::vector<Task> tasks = replica_tasks(problem_of(Coloring{4}, Poisson{9}), 7, 2048, {2}, Key());
  for (Task& task : tasks) task.job.keep_members = true;
  expect_same(run_tasks({.backend = GetParam(), .memory = 250'000}, tasks),
              run_tasks({.backend = GetParam()}, tasks));
}

TEST_P(Driver, RefusesAPopulationThatCannotFit) {
  const std::string message = message_of<InputError>([] {
    reconstruct(Coloring{128}, Poisson{3},
                {.run = {.backend = GetParam(), .population = 2'000'000'000}});
  });
  EXPECT_TRUE(mentions(message, "needs 2050 GB"));
  EXPECT_TRUE(mentions(message, "`population`"));
}

std::vector<Backend> drivers() {
  std::vector<Backend> backends = backends_under_test();
  std::erase(backends, Backend::reference);
  return backends;
}

INSTANTIATE_TEST_SUITE_P(Backends, Driver, testing::ValuesIn(drivers()), backend_name);

}  // namespace
}  // namespace cavity::test
