// The generators, and what `graph info` says of their graphs.
#include <map>

#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

GraphInfo info(const Ensemble& ensemble, int radius = 2) {
  return graph_info(generate({{}, ensemble}), radius);
}

bool is_simple(const Instance& instance) {
  Graph graph = *instance.graph();
  const Listing listing = simplify(graph, false);
  return listing.self_loops + listing.repeats == 0;
}

TEST(Generators, RegularGraphsAreSimpleAtAnyDensity) {
  for (const auto& [degree, vertices] :
       {std::pair{3, 4}, {3, 1000}, {10, 21}, {30, 40}, {49, 50}, {40, 500}}) {
    const Instance instance = generate({{}, sized(Degree{degree}, vertices)});
    EXPECT_TRUE(is_simple(instance));
    EXPECT_EQ(Scopes(instance).degrees(), std::vector<std::uint32_t>(vertices, degree));
  }
}

TEST(Generators, AMultigraphHasItsExpectedLoopsAndRepeats) {
  // In the limit there are (d − 1)/2 loops and the square of that many repeats; for Poisson, c for
  // d − 1.
  for (const Ensemble& ensemble :
       std::vector<Ensemble>{Degree{5}, with(Poisson{4}, {{"independent", 1}})}) {
    double loops = 0;
    double repeats = 0;
    constexpr int count = 400;
    for (int index = 0; index < count; ++index) {
      const Listing listing =
          generate({{}, with(ensemble, {{"n", 1000}, {"multigraph", 1}})}, 1, index).listing;
      loops += static_cast<double>(listing.self_loops) / count;
      repeats += static_cast<double>(listing.repeats) / count;
    }
    EXPECT_NEAR(loops, 2, 4 * std::sqrt(2.0 / count));
    EXPECT_NEAR(repeats, 4, 4 * std::sqrt(4.0 / count));
  }
}

TEST(Generators, AFixedNumberOfEdgesIsUniform) {
  std::map<std::vector<Edge>, int> counts;
  for (int index = 0; index < 3000; ++index) {
    std::vector<Edge> edges = generate({{}, sized(Poisson{1}, 4)}, 1, index).graph()->edges;
    std::ranges::sort(edges);
    ++counts[edges];
  }
  ASSERT_EQ(counts.size(), 15);
  for (const auto& [edges, count] : counts) EXPECT_NEAR(count, 200, 4 * std::sqrt(200));
}

TEST(Generators, DegreeLaws) {
  constexpr double n = 40'000;
  for (const double independent : {0, 1}) {
    const Instance instance =
        generate({{}, with(Poisson{3}, {{"n", n}, {"independent", independent}})});
    EXPECT_TRUE(is_simple(instance));
    const GraphInfo found = graph_info(instance);
    EXPECT_NEAR(found.mean_degree, 3, independent * 4 * std::sqrt(6 / n));
    EXPECT_NEAR(found.degree_variance, 3, 0.1);
    // The giant component solves s = 1 − exp(−3s).
    EXPECT_NEAR(static_cast<double>(found.largest_component) / n, 0.94048, 0.006);
  }
  const Instance skewed = generate({{}, sized(Degrees{{{1, 0.5}, {4, 0.499}, {300, 0.001}}}, n)});
  EXPECT_TRUE(is_simple(skewed));
  EXPECT_NEAR(static_cast<double>(std::ranges::count(Scopes(skewed).degrees(), 1U)), n / 2, 400);
  EXPECT_EQ(graph_info(skewed).max_degree, 300);
}

TEST(Generators, TreesGridsAndCompleteGraphs) {
  EXPECT_EQ(info(with(Degree{3}, {{"tree-depth", 4}})).vertices, 46);
  EXPECT_EQ(info(with(Children{2}, {{"tree-depth", 4}})).vertices, 31);
  EXPECT_EQ(info(with(Children{2}, {{"tree-depth", 4}}), 9).tree_like, (Estimate{1, 0}));
  double vertices = 0;
  for (int index = 0; index < 2000; ++index) {
    vertices += static_cast<double>(
                    generate({{}, with(Poisson{2}, {{"tree-depth", 2}})}, 1, index).variables()) /
                2000;
  }
  EXPECT_NEAR(vertices, 7, 4 * std::sqrt(22.0 / 2000));
  EXPECT_EQ(info(flags({{"grid", 5}})).edges, 40);
  EXPECT_EQ(info(flags({{"grid", 5}, {"periodic", 1}})).min_degree, 4);
  EXPECT_EQ(info(flags({{"grid", 2}, {"periodic", 1}})).edges, 4);
  EXPECT_EQ(info(flags({{"complete", 1}, {"n", 9}})).edges, 36);
}

TEST(Generators, TreeLikeCountsTheBallsWithoutACycle) {
  // A triangle with a tail of three.
  const Instance kite{Graph{6, {{0, 1}, {1, 2}, {2, 0}, {2, 3}, {3, 4}, {4, 5}}}};
  for (const auto& [radius, trees] : {std::pair{0, 6}, {1, 3}, {2, 2}, {3, 1}, {4, 0}}) {
    EXPECT_EQ(graph_info(kite, radius).tree_like, (Estimate{trees / 6.0, 0}));
  }
  EXPECT_EQ(info(flags({{"grid", 6}}), 1).tree_like.value, 1);
  EXPECT_EQ(info(flags({{"grid", 6}}), 2).tree_like.value, 0);
}

TEST(Generators, PlantedGroups) {
  const auto inner_share = [](const Instance& instance) {
    const std::vector<Edge>& edges = instance.graph()->edges;
    const auto inner = std::ranges::count_if(
        edges, [&](const Edge& e) { return instance.planted[e[0]] == instance.planted[e[1]]; });
    return static_cast<double>(inner) / static_cast<double>(edges.size());
  };
  const Instance blocks = generate({BlockModel{.q = 2, .cin = 6, .cout = 2}, sized({}, 20'000)});
  EXPECT_NEAR(graph_info(blocks).mean_degree, 4, 0.08);
  EXPECT_NEAR(inner_share(blocks), 0.75, 0.009);
  const Instance coloring =
      generate({Coloring{4}, with(Poisson{6}, {{"n", 20'000}, {"planted", 1}})});
  EXPECT_NEAR(graph_info(coloring).mean_degree, 6, 0.1);
  EXPECT_EQ(inner_share(coloring), 0);
}

TEST(Generators, Constraints) {
  for (const char* name : {"ksat", "nae", "xorsat"}) {
    for (const Ensemble& law : std::vector<Ensemble>{Alpha{1.5}, Degree{6}}) {
      const Instance instance =
          generate({{name, {{"arity", 4}}}, with(law, {{"n", 12}, {"planted", 1}})});
      const FactorGraph& graph = *instance.factors();
      ASSERT_EQ(graph.factors(), 18);
      for (std::size_t factor = 0; factor < 18; ++factor) {
        std::vector<int> states;
        for (const std::uint32_t v : graph.scope(factor)) {
          states.push_back(instance.planted[v]);
          EXPECT_EQ(std::ranges::count(graph.scope(factor), v), 1);
        }
        EXPECT_TRUE(holds(graph, factor, states));
      }
      EXPECT_EQ(graph_info(instance).degree_variance == 0, law.values.contains("degree"));
    }
  }
}

}  // namespace
}  // namespace cavity::test
