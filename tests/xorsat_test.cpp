// The theory of peeling, the cores of large hypergraphs and of graphs, and linear systems.
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

TEST(Xorsat, Constants) {
  for (const auto& [arity, expected] :
       {std::pair{3, std::array{0.818469160761, 0.917935276658, 0.633964918804, 1.48727161062,
                                1.87370915233, 0.436993778907, -0.0558115264839, 0.0641830311588}},
        {4,
         {0.772279839803, 0.976770164878, 0.475531177373, 1.6580526512, 1.93723987396,
          0.73462205419, -0.0861357190122, 0.112460129383}}}) {
    const XorsatConstants c = xorsat_constants(arity);
    const PeelingState end = peeling_trajectory(arity).back();
    EXPECT_LT(largest_difference(
                  std::array{c.alpha_d, c.alpha_s, c.theta_d, c.a, c.b, end.y2, end.q12, end.q22},
                  expected),
              1e-9);
    EXPECT_NEAR(c.kappa, 0.996193019928, 1e-11);
    EXPECT_NEAR(end.y1, 0, 1e-12);
    EXPECT_NEAR(xorsat_core(arity, c.alpha_s).log2_clusters, 0, 1e-12);
    EXPECT_EQ(xorsat_core(arity, 0.99 * c.alpha_d).equations, 0);
  }
}

TEST(Xorsat, CoreProbabilitiesMatchAnotherSimulation) {
  for (const auto& [variables, simulated, error, predicted] :
       {std::array{1190.0, 0.9872, 3.6e-4, 0.981490156996},
        {1221, 0.7347, 1.4e-3, 0.734855692679},
        {1253, 0.18751, 1.2e-3, 0.190121797389}}) {
    const Peeling found = peel(3, {.equations = 1000, .variables = variables}, {20'000});
    EXPECT_TRUE(agrees(found.core_probability, simulated, error));
    EXPECT_NEAR(found.predicted.value_or(0), predicted, 1e-9);
  }
}

TEST(Xorsat, TheOnsetChangesNoCore) {
  const System size{.equations = 500, .alpha = 0.82};
  EXPECT_EQ(peel(3, size, {200, true}).core_size, peel(3, size, {200}).core_size);
  // Past 2²² variables, a socket takes two words.
  EXPECT_NEAR(value(peel(3, {.variables = 4.2e6, .alpha = 0.9}, {2}).core_size),
              xorsat_core(3, 0.9).equations, 2e-3);
}

bool solves(const FactorGraph& graph, const std::vector<int>& values) {
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    std::vector<int> own;
    for (const std::uint32_t variable : graph.scope(factor)) own.push_back(values.at(variable));
    if (!holds(graph, factor, own)) return false;
  }
  return true;
}

std::int64_t count_solutions(const FactorGraph& graph) {
  std::vector<int> values(graph.states().size());
  std::int64_t count = 0;
  do count += solves(graph, values) ? 1 : 0;
  while (next_assignment(values, graph.states()));
  return count;
}

TEST(LinearSystems, AgreeWithBruteForce) {
  Random random{Key(6)};
  int satisfiable = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const std::size_t variables = 1 + random.below(9);
    FactorGraph graph(std::vector(variables, 2));
    // The same equations with even sums have 2^(variables − rank) solutions.
    FactorGraph even = graph;
    for (std::size_t left = random.below(variables + 3); left > 0; --left) {
      std::vector<Literal> literals(1 + random.below(5));
      for (Literal& literal : literals)
        literal = {static_cast<std::uint32_t>(random.below(variables)), random.coin()};
      graph.add_constraint(literals.size() == 1 ? FactorKind::clause : FactorKind::parity,
                           literals);
      for (Literal& literal : literals) literal.negated = &literal == literals.data();
      even.add_constraint(FactorKind::parity, literals);
    }
    const LinearSolution found = solve_linear({graph});
    EXPECT_EQ(1 << (found.variables - found.rank), count_solutions(even));
    EXPECT_EQ(found.satisfiable ? 1 << found.log2_solutions.value_or(0) : 0,
              count_solutions(graph));
    EXPECT_TRUE(!found.satisfiable || solves(graph, found.values));
    satisfiable += found.satisfiable ? 1 : 0;
  }
  EXPECT_GT(satisfiable, 100);
  EXPECT_LT(satisfiable, 250);
}

TEST(LinearSystems, LargeOnesChangeAtTheSatisfiabilityThreshold) {
  const Instance below = generate_system({Xorsat{3}, System{.equations = 30'000, .alpha = 0.9}});
  const LinearSolution found = solve_linear(below);
  EXPECT_EQ(found.rank, 30'000);
  EXPECT_TRUE(solves(*below.factors(), found.values));
  EXPECT_NEAR(static_cast<double>(found.core_equations) / 30'000, xorsat_core(3, 0.9).equations,
              0.02);
  EXPECT_FALSE(
      solve_linear(generate_system({Xorsat{3}, System{.equations = 30'000, .alpha = 0.93}}))
          .satisfiable);
  const Instance planted = generate({Xorsat{5}, with(Alpha{3}, {{"n", 3000}, {"planted", 1}})});
  EXPECT_EQ(solve_linear(planted).values, planted.planted);
}

TEST(LinearSystems, RanksAreOneShortInTheEvenCases) {
  const auto rank = [](int arity, int degree) {
    return solve_linear(
               generate_system({Xorsat{arity}, with(Degree{degree}, {{"variables", 840}})}))
        .rank;
  };
  EXPECT_EQ(rank(6, 3), 420);
  // All the equations sum to nothing.
  EXPECT_EQ(rank(6, 4), 559);
  EXPECT_EQ(rank(3, 5), 840);
  // Flipping every variable changes no sum.
  EXPECT_EQ(rank(4, 7), 839);
}

TEST(GraphCores, AreTheLargestSetsWithEnoughNeighbors) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const Instance instance = generate({{}, sized(Poisson{3.4}, 10)}, seed);
    unsigned largest = 0;
    for (unsigned set = 0; set < 1024; ++set) {
      std::array<int, 10> degrees{};
      for (const auto& [a, b] : instance.graph()->edges) {
        for (const std::uint32_t end : {a, b})
          degrees.at(end) += static_cast<int>(set >> a & set >> b & 1);
      }
      if (std::ranges::count_if(degrees, [](int degree) { return degree >= 3; }) ==
          std::popcount(set))
        largest |= set;
    }
    const Core core = find_core(instance, 3);
    for (int v = 0; v < 10; ++v) EXPECT_EQ(core.members[v], largest >> v & 1);
    ASSERT_EQ(core.coloring.empty(), largest != 0);
    if (largest != 0) continue;
    EXPECT_LT(std::ranges::max(core.coloring), 3);
    for (const auto& [a, b] : instance.graph()->edges)
      EXPECT_NE(core.coloring[a], core.coloring[b]);
  }
}

}  // namespace
}  // namespace cavity::test
