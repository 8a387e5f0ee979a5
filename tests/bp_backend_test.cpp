// Belief propagation on every backend, against exact inference and closed forms.
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

class Propagation : public OnBackend {
 protected:
  static Inference solve(const Model& model, const Ensemble& ensemble, BpOptions options = {}) {
    options.run.backend = GetParam();
    return belief_propagation(model, ensemble, options);
  }

  /// Returns whether the instance has a solution.
  static bool expect_exact(const Model& model, InstanceOptions options) {
    options.keep_factor_marginals = true;
    const Inference truth = exact(model, {}, options);
    for (const auto& [precision, tolerance] :
         {std::pair{Precision::twice, 1e-9}, {Precision::single, 1e-5}}) {
      const Inference found =
          solve(model, {}, {.on = options, .start = Start::random, .precision = precision});
      EXPECT_EQ(found.status, truth.status);
      if (truth.status != Status::ok || found.status != Status::ok) return false;
      EXPECT_NEAR(value(found.log_z), value(truth.log_z), tolerance);
      EXPECT_NEAR(value(found.energy), value(truth.energy), tolerance);
      EXPECT_NEAR(value(found.entropy), value(truth.entropy), tolerance);
      EXPECT_LT(largest_difference(found.marginals, truth.marginals), tolerance);
      EXPECT_EQ(std::ranges::count(found.marginals, 0.0), std::ranges::count(truth.marginals, 0.0));
      for (std::size_t factor = 0; factor < truth.factor_marginals.size(); ++factor) {
        EXPECT_LT(
            largest_difference(found.factor_marginals.at(factor), truth.factor_marginals[factor]),
            tolerance);
      }
    }
    return true;
  }
};

TEST_P(Propagation, IsExactOnRandomTrees) {
  Random random{Key(1)};
  const Channel with_zeros{.matrix = {{0, 0.3, 0.7}, {0.3, 0.7, 0}, {0.7, 0, 0.3}}};
  for (const int q : {2, 3, 4, 5, 7}) {
    SCOPED_TRACE(q);
    const InstanceOptions tree = on(random_tree(40 + q, random));
    InstanceOptions with_fields = tree;
    with_fields.fields.resize(40 + q);
    for (double& field : with_fields.fields) field = random.gaussian();
    EXPECT_TRUE(expect_exact(with(Ising{.beta = 0.3 * q, .field = 0.2}, {{"random-field", 0.5}}),
                             with_fields));
    EXPECT_TRUE(expect_exact(Potts{.q = q, .beta = 2, .field = -0.7}, tree));
    EXPECT_TRUE(expect_exact(q < 4 ? Model(HardCore{2.0 * q}) : with_zeros, tree));
    const Model cold = Potts{.q = q, .temperature = 0, .antiferro = q != 4, .field = 1};
    EXPECT_TRUE(expect_exact(with(cold, {{"couplings", 0}}), tree));
  }
}

TEST_P(Propagation, IsExactOnRandomFactorTreesWithZeros) {
  Random random{Key(2)};
  int solvable = 0;
  constexpr int trials = 24;
  for (int trial = 0; trial < trials; ++trial) {
    SCOPED_TRACE(trial);
    InstanceOptions tree = on(random_factors(8 + 2 * trial, false, random));
    tree.evidence.assign(8 + 2 * trial, -1);
    for (int& state : tree.evidence) state = random.below(4) == 0 ? 0 : -1;
    solvable += expect_exact({"factors"}, tree) ? 1 : 0;
  }
  EXPECT_GT(solvable, 5);
  EXPECT_LT(solvable, trials);
}

TEST_P(Propagation, HubsAndLongConstraints) {
  Random random{Key(3)};
  Graph star{200};
  FactorGraph formula(std::vector(400, 2));
  for (std::uint32_t v = 1; v < 200; ++v) {
    star.edges.push_back({v < 130 ? 0U : 1U, v});
    star.weights.push_back(0.2 * random.gaussian());
    if (v < 80)
      formula.add_constraint(FactorKind::clause,
                             std::array{Literal{0, v % 2 == 0}, Literal{v, random.coin()}});
  }
  for (std::uint32_t kind = 1; kind <= 3; ++kind) {
    std::vector<Literal> literals{{kind, false}};
    for (std::uint32_t v = 100 * kind; v < 100 * kind + 12; ++v)
      literals.push_back({v, random.coin()});
    formula.add_constraint(static_cast<FactorKind>(kind), literals);
  }
  EXPECT_TRUE(expect_exact(with(Ising{.beta = 1}, {{"random-field", 0.4}}), on(star)));
  EXPECT_TRUE(expect_exact(Potts{.q = 6, .beta = 1, .field = 0.3}, on(star)));
  EXPECT_TRUE(expect_exact(HardCore{0.02}, on(star)));
  EXPECT_TRUE(expect_exact({"factors"}, on(formula)));
  EXPECT_TRUE(expect_exact({"factors", {{"beta", 1.5}}}, on(formula)));
}

TEST_P(Propagation, TheBetheValuesOfRegularGraphs) {
  const Ensemble graph = sized(Degree{3}, 300);
  const Inference warm = solve(Ising{.beta = 0.4, .field = 0.1}, graph);
  EXPECT_NEAR(value(warm.free_entropy), 0.835806320093, 1e-9);
  EXPECT_NEAR(value(warm.magnetization), 0.468350933649, 1e-5);
  EXPECT_NEAR(value(warm.energy), -1.5 * 0.483248869584, 1e-5);
  // At zero field the default start must leave the symmetric point.
  const Inference cold = solve(Ising{.beta = 0.8}, graph);
  EXPECT_NEAR(value(cold.free_entropy), 1.21225855915, 1e-9);
  EXPECT_NEAR(value(cold.magnetization), 0.960701697867, 1e-5);
  const Inference potts =
      solve(Potts{.q = 4, .beta = 0.8, .field = 0.2}, graph, {.on = {.keep_marginals = true}});
  EXPECT_NEAR(value(potts.free_entropy), 1.847088335564, 1e-9);
  EXPECT_NEAR(potts.marginals.at(0), 0.354995868931, 1e-5);
  const Inference gas = solve(HardCore{1}, graph);
  EXPECT_NEAR(value(gas.free_entropy), 0.435434282723, 1e-9);
  EXPECT_NEAR(value(gas.density), 0.241085906719, 1e-5);
}

TEST_P(Propagation, DampsWhatWouldOscillate) {
  for (const auto& [model, degree] : {std::pair<Model, int>{HardCore{10}, 3},
                                      {HardCore{3}, 20},
                                      {Ising{.beta = 0.15, .field = 0.3, .antiferro = true}, 16}}) {
    const Ensemble graph = sized(Degree{degree}, 200);
    EXPECT_EQ(solve(model, graph, {.damping = 0, .max_iterations = 40}).status,
              Status::not_converged);
    const Inference found = solve(model, graph, {.on = {.keep_marginals = true}});
    EXPECT_EQ(found.status, Status::ok);
    const Problem tree = problem_of(model, Degree{degree});
    EXPECT_NEAR(found.marginals.at(0), tree.facts.broadcast(tree.control).law[0], 1e-5);
  }
}

TEST_P(Propagation, FindsPlantedGroups) {
  const BlockModel unequal{.affinity = {{16, 1}, {1, 6}}, .priors = {0.25, 0.75}};
  for (const Model& model : std::vector<Model>{BlockModel{.q = 3, .cin = 14, .cout = 1}, unequal}) {
    const Inference found = solve(model, sized({}, 600));
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_GT(value(found.accuracy), 0.87);
  }
  // Below Kesten–Stigum, the likelihood is that of a graph without groups: m log c − n c/2.
  const Point faint{BlockModel{.q = 2, .cin = 4, .cout = 2}, sized({}, 600)};
  const Inference found = solve(faint.model, faint.ensemble);
  EXPECT_NEAR(value(found.log_z),
              static_cast<double>(graph_info(generate(faint)).edges) * std::log(3) - 900, 1e-6);
  EXPECT_NEAR(value(found.accuracy), 0.5, 1e-9);
}

class Kernels : public OnBackend {};

/// Every kind of node, at each number of sets. Small enough to run under compute-sanitizer.
TEST_P(Kernels, SmallRunsMatchTheCpu) {
  Random random{Key(4)};
  const Ensemble graph = sized(Degrees{{{0, 0.1}, {2, 0.5}, {3, 0.39}, {70, 0.01}}}, 150);
  const std::vector<Point> points{
      {Ising{.beta = 0.3}, graph},  {Ising{.beta = 0.5, .field = 0.1}, graph},
      {Coloring{4}, graph},         {Potts{.q = 6, .beta = 1}, graph},
      {HardCore{2}, graph},         {BlockModel{.q = 3, .cin = 9, .cout = 1}, sized({}, 70)},
      {Nae{3}, sized(Alpha{1}, 40)}};
  const Point factors{{"factors"}};
  const InstanceOptions loopy = on(random_factors(30, true, random));
  for (const auto& [precision, starts] :
       {std::pair{Precision::single, 7}, {Precision::twice, 1}, {Precision::single, 32}}) {
    const auto results = [&, precision = precision, starts = starts](Backend backend, int threads) {
      BpOptions options{.on = {.keep_marginals = true},
                        .precision = precision,
                        .max_iterations = starts > 8 ? 2 : 18,
                        .run = {.backend = backend, .threads = threads, .replicas = starts}};
      std::vector<Inference> all = belief_propagation(points, options);
      options.on = loopy;
      all.push_back(belief_propagation({&factors, 1}, options).front());
      return all;
    };
    const std::vector<Inference> found = results(GetParam(), 2);
    const std::vector<Inference> expected = results(Backend::cpu, 1);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t row = 0; row < found.size(); ++row) {
      EXPECT_EQ(found[row].residual, expected[row].residual) << row;
      EXPECT_EQ(found[row].damping, expected[row].damping) << row;
      EXPECT_TRUE(found[row].marginals == expected[row].marginals) << row;
    }
  }
}

std::vector<Backend> kernel_backends() {
  std::vector<Backend> backends = backends_under_test();
  std::erase(backends, Backend::reference);
  return backends;
}

INSTANTIATE_TEST_SUITE_P(Backends, Propagation, testing::ValuesIn(backends_under_test()),
                         backend_name);
INSTANTIATE_TEST_SUITE_P(Backends, Kernels, testing::ValuesIn(kernel_backends()), backend_name);

}  // namespace
}  // namespace cavity::test
