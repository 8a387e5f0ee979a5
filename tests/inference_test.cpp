// Exact inference against a list of all configurations, and belief propagation at its extremes.
#include <numbers>

#include "host/instances/cases.hpp"
#include "host/instances/propagation/batch.hpp"
#include "host/numerics/matching.hpp"
#include "kernels/cpu/machine.hpp"
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

void expect_listed(const Inference& found, const Listed& truth) {
  ASSERT_EQ(found.status, truth.z > 0 ? Status::ok : Status::contradiction);
  if (truth.z == 0) return;
  EXPECT_NEAR(value(found.log_z), std::log(truth.z), 1e-11);
  EXPECT_NEAR(value(found.entropy) * static_cast<double>(found.variables), truth.entropy, 1e-10);
  EXPECT_LT(largest_difference(found.marginals, truth.marginals), 1e-12);
}

double weight_of(const FactorGraph& graph, const std::vector<int>& x, double violated) {
  double weight = 1;
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    std::size_t entry = 0;
    std::size_t socket = graph.first_socket(factor);
    std::size_t true_ones = 0;
    for (const std::uint32_t v : graph.scope(factor)) {
      entry = entry * graph.states()[v] + x[v];
      true_ones += (x[v] == 1) != graph.negated(socket++) ? 1 : 0;
    }
    const std::array satisfied{false, true_ones > 0, true_ones % graph.scope(factor).size() > 0,
                               true_ones % 2 == 1};
    if (graph.kind(factor) == FactorKind::table)
      weight *= graph.table(factor)[entry];
    else
      weight *= satisfied.at(static_cast<std::size_t>(graph.kind(factor))) ? 1 : violated;
  }
  return weight;
}

TEST(Exact, CanBeCancelledAtAnyLook) {
  const Model model = Ising{.temperature = 2};
  const Ensemble ring = Degree{.degree = 2, .n = 6};
  int looks = 0;
  const Inference whole = exact(model, ring, {}, {.cancelled = [&] { return ++looks < 0; }});
  EXPECT_EQ(whole.log_z, exact(Ising{.beta = 0.5}, with(Degree{2}, {{"n", 6}})).log_z);
  for (int allowed = 0; allowed < looks; ++allowed) {
    const Inference cut =
        exact(model, ring, {}, {.cancelled = [left = allowed]() mutable { return left-- <= 0; }});
    EXPECT_EQ(cut.status, Status::interrupted);
    EXPECT_FALSE(cut.log_z);
  }
}

TEST(Exact, FactorGraphsWithCycles) {
  Random random{Key(1)};
  for (int trial = 0; trial < 30; ++trial) {
    const FactorGraph graph = random_factors(11, true, random);
    InstanceOptions options = on(graph);
    options.evidence.assign(11, -1);
    options.evidence[trial % 11] = graph.states()[trial % 11] - 1;
    expect_listed(exact({"factors"}, {}, options),
                  list_configurations(graph.states(), [&](const std::vector<int>& x) {
                    return x[trial % 11] == options.evidence[trial % 11] ? weight_of(graph, x, 0)
                                                                         : 0;
                  }));
  }
}

TEST(Exact, LongSoftConstraints) {
  for (const char* name : {"ksat", "nae", "xorsat"}) {
    const Point point{{name, {{"arity", 10}, {"beta", 3}}}, sized(Alpha{0.25}, 13)};
    const Instance instance = generate(point);
    expect_listed(exact(point.model, point.ensemble, {.keep_marginals = true}),
                  list_configurations(std::vector(13, 2), [&](const auto& x) {
                    return weight_of(*instance.factors(), x, std::exp(-3));
                  }));
  }
}

TEST(Exact, SpinsAndBlocksOnAMultigraph) {
  const Graph graph{
      5, {{0, 1}, {1, 2}, {2, 0}, {1, 0}, {3, 3}, {2, 3}}, {1, -0.5, 2, 0.3, 0.7, -1}};
  const auto over_edges = [&](const std::vector<int>& x, const auto& factor) {
    double weight = 1;
    for (std::size_t e = 0; e < graph.edges.size(); ++e)
      weight *= factor(x[graph.edges[e][0]] == x[graph.edges[e][1]], graph.weights[e]);
    return weight;
  };
  const auto zeros = [](const std::vector<int>& x) {
    return static_cast<double>(std::ranges::count(x, 0));
  };
  expect_listed(exact(Ising{.beta = 0.6, .field = 0.2}, {}, on(graph)),
                list_configurations(std::vector(5, 2), [&](const auto& x) {
                  return std::exp(0.2 * (2 * zeros(x) - 5)) *
                         over_edges(x, [](bool same, double j) {
                           return std::exp(same ? 0.6 * j : -0.6 * j);
                         });
                }));
  expect_listed(exact(Potts{.q = 3, .beta = 0.6, .antiferro = true, .field = 0.2}, {}, on(graph)),
                list_configurations(std::vector(5, 3), [&](const auto& x) {
                  return std::exp(0.2 * zeros(x)) * over_edges(x, [](bool same, double j) {
                           return same ? std::exp(-0.6 * j) : 1;
                         });
                }));
  expect_listed(exact(BlockModel{.q = 2, .cin = 3, .cout = 1}, {}, on(graph)),
                list_configurations(std::vector(5, 2), [&](const auto& x) {
                  const double a = zeros(x);
                  const double pairs = (3 * a * a + 3 * (5 - a) * (5 - a) + 2 * a * (5 - a)) / 10;
                  return std::exp(-pairs) / 32 *
                         over_edges(x, [](bool same, double) { return same ? 3 : 1; });
                }));
}

TEST(Exact, CountsOnAGrid) {
  // The independent sets of the 6 × 6 grid, and the proper 3-colorings of the 4 × 4 grid.
  EXPECT_NEAR(value(exact(HardCore{1}, flags({{"grid", 6}})).log_z), std::log(5598861), 1e-11);
  EXPECT_NEAR(value(exact(Coloring{3}, flags({{"grid", 4}})).log_z), std::log(7812), 1e-11);
  EXPECT_EQ(exact(Ising{.beta = 1}, flags({{"complete", 1}, {"n", 9}})).width, 8);
  EXPECT_TRUE(mentions(
      message_of<InputError>([] { exact(Ising{.beta = 1}, flags({{"grid", 30}})); }), "too wide"));
}

TEST(Extremes, AStarWithManyLeaves) {
  constexpr double leaves = 1e5;
  const Ensemble star = flags({{"children", leaves}, {"tree-depth", 1}});
  // In the weak field the hub is undecided, so every leaf's rounding counts.
  for (const double field : {0.3, 1e-5}) {
    const double up = field + leaves * std::log(2 * std::cosh(field + 0.5));
    const double down = -field + leaves * std::log(2 * std::cosh(field - 0.5));
    const InstanceOptions options{.keep_marginals = true};
    const Ising model{.beta = 0.5, .field = field};
    for (const Inference& found :
         {belief_propagation(model, star, {.on = options}), exact(model, star, options)}) {
      EXPECT_NEAR(value(found.log_z), up + std::log1p(std::exp(down - up)), 1e-8);
      EXPECT_NEAR(found.marginals.at(0), 1 / (1 + std::exp(down - up)), 1e-8);
    }
  }
  EXPECT_NEAR(value(belief_propagation(HardCore{1}, star).log_z), leaves * std::numbers::ln2, 1e-8);
}

TEST(Extremes, ColdModelsAndLargeAlphabets) {
  Random random{Key(2)};
  InstanceOptions tree = on(random_tree(30, random));
  const Model cold = with(Ising{.beta = 50}, {{"random-field", 40}});
  for (const Model& model : std::vector<Model>{cold, Potts{.q = 3, .beta = 50, .field = -20},
                                               Potts{.q = 500, .beta = 5, .field = 2}}) {
    const Inference truth = exact(model, {}, tree);
    const Inference found = belief_propagation(model, {}, {.on = tree});
    EXPECT_NEAR(value(found.log_z), value(truth.log_z), 1e-8);
    EXPECT_LT(largest_difference(found.marginals, truth.marginals), 1e-5);
  }
  const Inference frozen = belief_propagation(Ising{.beta = 50}, sized(Degree{3}, 1000));
  EXPECT_NEAR(value(frozen.log_z), 75'000, 1e-8);
  EXPECT_NEAR(value(belief_propagation(Coloring{500}, sized(Degree{3}, 100)).free_entropy),
              std::log(500) + 1.5 * std::log1p(-1 / 500.0), 1e-9);
}

TEST(Extremes, AParityCheckOnManyVariablesTakesLinearTime) {
  constexpr std::uint32_t length = 20'000;
  FactorGraph graph(std::vector(length, 2));
  std::vector<Literal> literals(length);
  for (std::uint32_t v = 0; v < length; ++v) literals[v] = {v, false};
  graph.add_constraint(FactorKind::parity, literals);
  InstanceOptions options = on(graph);
  options.evidence.assign(length, 0);
  options.evidence[7] = -1;
  for (const Inference& found :
       {belief_propagation({"factors"}, {}, {.on = options}), exact({"factors"}, {}, options)}) {
    EXPECT_EQ(found.marginals.at(15), 1);
    EXPECT_NEAR(value(found.log_z), 0, 1e-9);
  }
}

TEST(Bp, LocalMarginalsAreExactOnASubtree) {
  Random random{Key(3)};
  const Graph graph = random_tree(20, random);
  InstanceOptions tree = on(graph);
  const Edge last = graph.edges.back();
  tree.local = {last[1], graph.edges[last[0] - 1][0], last[0]};
  const Potts model{.q = 3, .beta = 1, .field = 0.5};
  EXPECT_LT(largest_difference(belief_propagation(model, {}, {.on = tree}).local_marginal,
                               exact(model, {}, tree).local_marginal),
            1e-5);
}

TEST(Bp, ReportsEachDistinctFixedPoint) {
  const Point point{Ising{.beta = 0.8, .field = 0.01}, sized(Degree{3}, 100)};
  const std::vector<Inference> found = belief_propagation({&point, 1}, {.run = {.replicas = 21}});
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].starts + found[1].starts, 21);
  EXPECT_EQ(found[1].fixed_points, 2);
  EXPECT_GT(value(found[0].magnetization), 0.96);
  EXPECT_LT(value(found[1].magnetization), -0.95);
  EXPECT_EQ(value(belief_propagation(Ising{.beta = 0.8}, point.ensemble, {.start = Start::uniform})
                      .magnetization),
            0);
  EXPECT_LT(
      value(belief_propagation(Ising{.beta = 0.8, .field = -0.01}, point.ensemble).magnetization),
      -0.96);
  // Both phases are stable here, and the disordered one has the greater free entropy.
  const double disordered = std::numbers::ln10 + 1.5 * std::log1p(std::expm1(1.97) / 10);
  const Potts potts{.q = 10, .beta = 1.97};
  EXPECT_NEAR(value(belief_propagation(potts, point.ensemble).free_entropy), disordered, 1e-9);
  EXPECT_LT(
      value(belief_propagation(potts, point.ensemble, {.start = Start::positive}).free_entropy),
      disordered - 1e-3);
}

TEST(Bp, ASmallChangeIsNotTakenForASmallError) {
  const Ising faint{.beta = 3, .field = 1e-6};
  const Ensemble tree = with(Children{4}, {{"tree-depth", 6}});
  EXPECT_NEAR(value(belief_propagation(faint, tree).magnetization),
              value(exact(faint, tree).magnetization), 1e-9);
  // Just above the critical temperature, a sweep removes only 0.5% of the magnetization.
  const Inference near = belief_propagation(Ising{.beta = 0.546}, sized(Degree{3}, 100));
  EXPECT_EQ(near.status, Status::ok);
  EXPECT_NEAR(value(near.magnetization), 0, 1e-8);
}

TEST(Bp, RoundingDoesNotChooseAmongEqualColors) {
  for (const double beta : {1.4, 1.8, 2.2, 2.6}) {
    const Inference found = belief_propagation(Potts{.q = 3, .beta = beta}, sized(Degree{3}, 200));
    EXPECT_GT(value(found.magnetization), 0.7);
  }
}

TEST(Bp, ARowIsTheSameAloneAndInABatch) {
  const std::vector<ScanAxis> axes{{"beta", {0.2, 0.3, 0.4, 0.5, 0.6}}};
  const std::vector<Point> points =
      scan({Ising{.field = 0.2, .couplings = Couplings::pm}, sized(Poisson{3}, 300)}, axes);
  const BpOptions options{.on = {.instances = 3}, .run = {.backend = Backend::cpu}};
  const std::vector<Inference> batch = belief_propagation(points, options);
  for (std::size_t row = 0; row < points.size(); ++row) {
    const Inference alone = belief_propagation(points[row].model, points[row].ensemble, options);
    EXPECT_EQ(batch[row].log_z, alone.log_z);
    EXPECT_EQ(batch[row].iterations, alone.iterations);
    EXPECT_GT(error_of(alone.log_z), 0);
  }
}

TEST(Bp, EveryInstructionSetGivesTheSameBits) {
  namespace bp = kernels::bp;
  const std::vector<Point> points{{Potts{.q = 4, .beta = 1, .field = 0.3}, sized(Poisson{3}, 200)},
                                  {Nae{3, 2.0}, sized(Alpha{2}, 50)}};
  for_each_instance(points, {}, all_cases(points, {}), [](const std::vector<Case>& cases) {
    const Layout layout = lay_out(cases[0].specification);
    for (const std::size_t sets : {1, 2, 8, 32}) {
      bp::Job<float> job{&layout.network, std::vector(sets, bp::Run{.most_sweeps = 5}),
                         std::vector(32 * setting_rows(cases[0].specification), 0.5F),
                         std::vector<float>(sets * layout.network.message_size)};
      Random random{Key()};
      for (float& message : job.messages) message = static_cast<float>(-random.uniform());
      std::vector<std::vector<float>> results;
      for (const kernels::InstructionSet set : kernels::cpu::instruction_sets()) {
        bp::Job<float> copy = job;
        bp::run_on_cpu<float>({&copy, 1}, 1, set, [] { return false; });
        results.emplace_back();
        for (const std::uint32_t place : layout.places)
          results.back().push_back(copy.messages[place * sets + sets - 1]);
        EXPECT_TRUE(results.back() == results.front()) << sets;
      }
    }
    return true;
  });
}

TEST(Bp, APlantedStartFindsWhatARandomOneCannot) {
  const Ensemble hard = with(sized(Poisson{14.5}, 3000), {{"planted", 1}});
  EXPECT_GT(value(belief_propagation(Coloring{5}, hard, {.start = Start::planted}).accuracy), 0.9);
  EXPECT_LT(value(belief_propagation(Coloring{5}, hard).accuracy), 0.3);
}

TEST(Bp, TapAgreesWithMessagePassingOnTheSherringtonKirkpatrickModel) {
  const Ising model{.beta = 0.7, .field = 0.3, .couplings = Couplings::gaussian};
  const Ensemble complete = flags({{"complete", 1}, {"n", 400}});
  BpOptions options{.on = {.keep_marginals = true}};
  const Inference messages = belief_propagation(model, complete, options);
  options.tap = true;
  const Inference tap = belief_propagation(model, complete, options);
  EXPECT_EQ(tap.status, Status::ok);
  // They differ by terms of order 1/n in the free entropy, and 1/√n at one spin.
  EXPECT_NEAR(value(tap.free_entropy), value(messages.free_entropy), 1.0 / 400);
  EXPECT_NEAR(value(tap.energy), value(messages.energy), 1.0 / 400);
  EXPECT_LT(largest_difference(tap.marginals, messages.marginals), 0.01);
  // Curie–Weiss at β = 2, where m = tanh 2m.
  EXPECT_NEAR(value(belief_propagation(Ising{.beta = 2}, complete).magnetization), 0.957504,
              1.0 / 400);
}

TEST(Accuracy, TheBestRelabelingIsFound) {
  Random random{Key(4)};
  for (int trial = 0; trial < 20; ++trial) {
    Matrix gains(5, std::vector<double>(5));
    for (auto& row : gains)
      std::ranges::generate(row, [&] { return static_cast<double>(random.below(9)); });
    std::vector order{0, 1, 2, 3, 4};
    double best = 0;
    do {
      double sum = 0;
      for (int a = 0; a < 5; ++a) sum += gains[a][order[a]];
      best = std::max(best, sum);
    } while (std::ranges::next_permutation(order).found);
    EXPECT_EQ(best_matching(gains), best);
  }
}

}  // namespace
}  // namespace cavity::test
