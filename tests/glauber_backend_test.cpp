// Glauber dynamics and peeling on every backend, against exact answers.
#include "host/instances/glauber/chains.hpp"
#include "kernels/cpu/machine.hpp"
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

class Replicas : public OnBackend {
 protected:
  static SampleOptions brief(InstanceOptions on, Dynamics dynamics = Dynamics::heat_bath) {
    on.keep_marginals = false;
    return {.on = std::move(on),
            .dynamics = dynamics,
            .sweeps = 200,
            .warmup = 50,
            .run = {.backend = GetParam(), .replicas = 64}};
  }
};

/// With a triangle, a double edge, a self-loop and an isolated vertex.
Graph small_graph(std::vector<double> weights = {}) {
  return {7,
          {{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 4}, {4, 3}, {4, 5}, {5, 5}, {2, 5}},
          std::move(weights)};
}

Graph star(std::uint32_t leaves) {
  Graph graph{leaves + 1};
  for (std::uint32_t leaf = 1; leaf <= leaves; ++leaf) graph.edges.push_back({0, leaf});
  return graph;
}

/// E of the overlap, from the exact marginals of two independent replicas.
double overlap_of(const Inference& truth) {
  const int q = truth.states.front();
  double sum = 0;
  for (std::size_t i = 0; i < truth.marginals.size(); ++i)
    sum += truth.density && i % 2 == 0 ? 0 : truth.marginals[i] * truth.marginals[i];
  sum /= static_cast<double>(truth.variables);
  return truth.density ? sum : (q * sum - 1) / (q - 1);
}

TEST_P(Replicas, AgreeWithExactInference) {
  const Graph weighted = small_graph({0.5, -1, 2, 0.3, -0.7, 1.1, 1, 0.4, -0.2});
  const Graph ring{6, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 0}}};
  for (const auto& [model, graph] : std::vector<std::pair<Model, Graph>>{
           {Ising{.beta = 0.3, .field = 0.2}, small_graph()},
           {Ising{.beta = 0.4, .couplings = Couplings::pm, .random_field = 0.5}, small_graph()},
           {Ising{.beta = 0.3, .field = -0.3}, weighted},
           {Ising{.beta = 0.15, .field = 0.1, .antiferro = true}, star(17)},
           {Ising{.beta = 0.3}, ring},
           {Potts{.q = 3, .beta = 0.7, .field = 0.4}, weighted},
           {Potts{.q = 10, .beta = 1, .antiferro = true, .field = 1}, small_graph()},
           {Potts{.q = 4, .temperature = 0, .antiferro = true, .field = 0.5}, ring},
           {HardCore{1.5}, small_graph()}}) {
    const Inference truth = exact(model, {}, on(graph));
    for (const Dynamics dynamics : {Dynamics::heat_bath, Dynamics::metropolis}) {
      SCOPED_TRACE(model.name + " " + to_string(truth.energy.value_or(Estimate{})));
      const Sampling found = sample(model, {}, brief(on(graph), dynamics));
      EXPECT_EQ(found.status, Status::ok) << found.unsettled;
      EXPECT_TRUE(agrees(found.energy, value(truth.energy)));
      EXPECT_TRUE(truth.density ? agrees(found.density, value(truth.density), 0, 0.01)
                                : agrees(found.magnetization, value(truth.magnetization), 0, 0.01));
      EXPECT_TRUE(agrees(found.overlap, overlap_of(truth), 0, 0.01));
      EXPECT_LT(error_of(found.energy), 0.01);
    }
  }
}

TEST_P(Replicas, OfFreeSpinsAreIndependent) {
  // Then (5.4) is a variance: of δ(x, 0) δ(x′, 0) − (2/q) δ(x, 0), over the 20 vertices.
  for (const int q : {2, 3}) {
    const Sampling found = sample(Potts{.q = q, .beta = 0}, {}, brief(on(Graph{20})));
    const double p = 1.0 / q;
    EXPECT_TRUE(agrees(found.sphericity, (p * p - std::pow(p, 4)) / 20));
    EXPECT_TRUE(agrees(found.flip_rate, 1 - p));
    EXPECT_TRUE(agrees(found.autocorrelation_time, 0.5, 0, 0.06));
  }
  // A Metropolis spin flips whenever it is tried, so its correlation is (−3/4)^t.
  const Sampling spin = sample(Ising{.beta = 0}, {}, brief(on(Graph{1}), Dynamics::metropolis));
  EXPECT_TRUE(agrees(spin.flip_rate, 1));
  EXPECT_TRUE(agrees(spin.reversal_time, 8.0 / 7));
}

TEST_P(Replicas, AGlobalFlipRestoresTheSymmetry) {
  for (const Model& model : {Model(Ising{.beta = 8}), Model(Potts{.q = 3, .beta = 16})}) {
    SampleOptions options = brief(on(star(2)));
    options.start = SampleStart::ordered;
    const Sampling stuck = sample(model, {}, options);
    EXPECT_EQ(stuck.unsettled, "symmetry");
    EXPECT_EQ(stuck.status, Status::not_converged);
    options.global_flip = true;
    const Sampling flipped = sample(model, {}, options);
    EXPECT_EQ(flipped.status, Status::ok);
    EXPECT_TRUE(agrees(flipped.magnetization, 0, 0, 0.02));
    EXPECT_TRUE(agrees(flipped.overlap, 0, 0, 0.02));

    EXPECT_NEAR(value(flipped.abs_magnetization), 1, 1e-3);
  }
}

TEST_P(Replicas, SmallRunsMatchTheCpu) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "it has its own random numbers";
  const Ensemble large = sized(Poisson{1}, 1500);
  const std::vector<Point> points{
      {Ising{.beta = 0.1, .couplings = Couplings::pm}, sized(Poisson{14}, 130)},
      {Ising{.beta = 1}, large},
      {Potts{.q = 9, .beta = 1}, sized(Poisson{3}, 40)},
      {Ising{.beta = 1, .couplings = Couplings::gaussian}, large}};
  for (const Dynamics dynamics : {Dynamics::heat_bath, Dynamics::metropolis}) {
    const SampleOptions options{.dynamics = dynamics,
                                .global_flip = true,
                                .sweeps = 2,
                                .warmup = 0,
                                .run = {.replicas = 264}};
    std::vector<std::unique_ptr<Chains>> all;
    std::vector<Chains::Job*> jobs;
    std::vector<Chains::Job> before;
    for_each_instance(points, {}, all_cases(points, {}), [&](const std::vector<Case>& cases) {
      for (const Case& one : cases) {
        all.push_back(std::make_unique<Chains>(points[one.row], one, options, true));
        jobs.push_back(&all.back()->plan().front());
        before.push_back(*jobs.back());
      }
      return true;
    });
    const auto never = [] { return false; };
    Executor({.backend = GetParam()}).run(jobs, never);
    for (const kernels::InstructionSet set : kernels::cpu::instruction_sets()) {
      for (std::size_t i = 0; i < jobs.size(); ++i) {
        Chains::Job expected = before[i];
        kernels::glauber::run_on_cpu(std::array{&expected}, 1, set, never);
        EXPECT_NE(expected.states, before[i].states);
        EXPECT_EQ(jobs[i]->states, expected.states);
        EXPECT_EQ(jobs[i]->records, expected.records);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Replicas, testing::ValuesIn(backends_under_test()),
                         backend_name);

class Cores : public OnBackend {};

/// Whether some set of the equations has no variable just once.
bool has_stopping_set(const std::vector<int>& sockets, std::size_t equations) {
  for (unsigned set = 1; set < 1U << equations; ++set) {
    std::array<int, 4> degrees{};
    for (std::size_t j = 0; j < 3 * equations; ++j)
      degrees.at(sockets[j]) += static_cast<int>(set >> (j / 3) & 1);
    if (std::ranges::count(degrees, 1) == 0) return true;
  }
  return false;
}

TEST_P(Cores, OfTinyHypergraphsMatchEnumeration) {
  std::array<double, 3> chances{};
  std::vector sockets(6, 0);
  do {
    for (const int equations : {1, 2})
      chances.at(equations) += has_stopping_set(sockets, equations) ? 1.0 / 4096 : 0;
  } while (next_assignment(sockets, std::vector(6, 4)));
  const Peeling found =
      peel(3, {.equations = 2, .variables = 4}, {600, true, {.backend = GetParam()}});
  EXPECT_TRUE(agrees(found.core_probability, chances[2], 0, 0.02));
  EXPECT_TRUE(agrees(mean_of(found.each, [](const PeeledSample& one) { return one.onset == 1; }),
                     chances[1], 0, 0.02));
  for (const PeeledSample& one : found.each) EXPECT_EQ(one.onset <= 2, one.core_equations > 0);
}

TEST_P(Cores, HaveThePredictedSize) {
  const Peeling found =
      peel(4, {.equations = 4000, .alpha = 0.9}, {24, true, {.backend = GetParam()}});
  EXPECT_EQ(value(found.core_probability), 1);
  EXPECT_TRUE(agrees(found.core_size, xorsat_core(4, 4000.0 / 4444).equations));
  EXPECT_TRUE(agrees(mean_of(found.each,
                             [](const PeeledSample& one) {
                               return static_cast<double>(one.core_variables) / 4444;
                             }),
                     xorsat_core(4, 4000.0 / 4444).variables));
}

TEST_P(Cores, SmallRunsMatchTheCpu) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "it has its own random numbers";
  namespace peeling = kernels::peel;
  for (const peeling::Shape& shape :
       {peeling::Shape{1, 3, 333, 400, true}, {2, 5, 300, 410}, {3, 2, 5, 1, true}}) {
    // Room for two samples, so that a block takes several.
    const auto found = Executor({.backend = GetParam()}).run(peeling::Job{shape, 7, 5, 2});
    for (const kernels::InstructionSet set : kernels::cpu::instruction_sets())
      EXPECT_EQ(found, peeling::run_on_cpu({shape, 7, 5}, 1, set));
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Cores, testing::ValuesIn(backends_under_test()), backend_name);

}  // namespace
}  // namespace cavity::test
