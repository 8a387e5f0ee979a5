// What `sample` finds on larger graphs, and when it says that it has not equilibrated.
#include <boost/math/special_functions/ellint_1.hpp>

#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

TEST(Sample, MatchesTheReplicaSymmetricSolution) {
  for (const Model& model :
       std::vector<Model>{Ising{.beta = 0.4, .field = 0.1},
                          Potts{.q = 4, .beta = 0.8, .field = 0.2}, HardCore{1}}) {
    const SymmetricSolution tree = replica_symmetric(model, Degree{3});
    const Sampling found = sample(model, sized(Degree{3}, 20'000), {.run = {.replicas = 32}});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_TRUE(agrees(found.energy, value(tree.energy)));
    EXPECT_TRUE(agrees(found.overlap, value(tree.overlap)));
    EXPECT_TRUE(tree.density ? agrees(found.density, value(tree.density))
                             : agrees(found.magnetization, value(tree.magnetization)));
    EXPECT_LT(error_of(found.overlap), 1e-3);
  }
}

TEST(Sample, FindsOnsagersEnergy) {
  for (const double beta : {0.3, 0.6}) {
    const double t = std::tanh(2 * beta);
    const double energy =
        -(1 + (2 * t * t - 1) * boost::math::ellint_1(2 * t / std::cosh(2 * beta)) * 2 /
                  std::numbers::pi) /
        t;
    const Sampling found = sample(Ising{.beta = beta}, flags({{"grid", 32}, {"periodic", 1}}),
                                  {.start = SampleStart::ordered, .global_flip = true});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_TRUE(agrees(found.energy, energy));
    EXPECT_LT(error_of(found.energy), 3e-4);
  }
}

TEST(Sample, HasTheCurieWeissLawAndFlipRate) {
  const int n = 24;
  const Ising model{.beta = 1.3, .field = 0.02};
  const CurieWeiss truth = curie_weiss(model, flags({{"n", n}}));
  const Sampling found =
      sample(model, flags({{"n", n}, {"complete", 1}}),
             {.dynamics = Dynamics::metropolis, .keep_histogram = true, .keep_types = true});
  EXPECT_TRUE(agrees(found.abs_magnetization, truth.abs_magnetization));
  ASSERT_EQ(found.histogram.size(), truth.law.size());
  double flips = 0;
  for (int up = 0; up <= n; ++up) {
    EXPECT_NEAR(found.histogram[up].value, (2.0 * up - n) / n, 1e-12);
    EXPECT_TRUE(agrees(found.histogram[up].probability, truth.law[up]));
    for (const int spin : {1, -1}) {
      const double pull = spin * (1.3 * (2 * up - n - spin) / n + 0.02);
      flips += truth.law[up] * (spin > 0 ? up : n - up) / n * std::min(1.0, std::exp(-2 * pull));
    }
  }
  EXPECT_TRUE(agrees(found.flip_rate, flips));
  ASSERT_EQ(found.types.size(), 128);
  EXPECT_TRUE(agrees(
      mean_of(found.types, [](const Matrix& type) { return 2 * (type[0][0] + type[1][1]) - 1; }),
      truth.magnetization * truth.magnetization, 0, 0.05));
}

TEST(Sample, ErrorBarsAreHonest) {
  const Ensemble graph = sized(Degree{3}, 12);
  for (const Model& model :
       std::vector<Model>{Ising{.beta = 0.5, .field = 0.1, .couplings = Couplings::pm},
                          Potts{.q = 3, .beta = 1}, HardCore{2}}) {
    const double truth = value(exact(model, graph).energy);
    double squares = 0;
    for (std::uint64_t seed = 1; seed <= 40; ++seed) {
      const Sampling found = sample(model, graph, {.sweeps = 256, .run = {.seed = seed}});
      squares += std::pow((value(found.energy) - truth) / error_of(found.energy), 2);
    }
    EXPECT_NEAR(std::sqrt(squares / 40), 1, 0.4) << model.name;
  }
}

TEST(Sample, SaysWhenItHasNotEquilibrated) {
  const auto reason = [](const Model& model, const Ensemble& ensemble, SampleOptions options = {}) {
    options.sweeps = 128;
    const Sampling found = sample(model, ensemble, options);
    EXPECT_EQ(found.status, Status::not_converged);
    return found.unsettled;
  };
  const Ensemble graph = sized(Degree{3}, 2000);
  EXPECT_EQ(reason(Ising{.beta = 2, .couplings = Couplings::pm}, graph), "drift");
  EXPECT_EQ(reason(Coloring{3}, sized(Poisson{6}, 200)), "constraints");
  // Both phases are stable here, and each start stays in its own.
  EXPECT_EQ(reason(Potts{.q = 10, .beta = 5}, flags({{"n", 300}, {"complete", 1}})), "starts");
  // A sweep's order would take every random start to the same sublattice.
  const Ensemble torus = flags({{"grid", 16}, {"periodic", 1}});
  EXPECT_EQ(reason(HardCore{8}, torus), "memory");
  EXPECT_EQ(reason(Ising{.beta = 1, .field = 3, .antiferro = true}, torus), "memory");
  // A triangle with three colors cannot move, and nothing but two replicas' likeness shows it.
  Graph triangles{30};
  for (std::uint32_t v = 0; v < 30; ++v) triangles.edges.push_back({v, v / 3 * 3 + (v + 1) % 3});
  EXPECT_EQ(reason(Coloring{3}, {}, {.on = on(triangles)}), "memory");
  EXPECT_EQ(sample(Coloring{3}, {}, {.on = on(Graph{2, {{0, 0}}})}).status, Status::contradiction);
}

TEST(Sample, APlantedColoringStaysProper) {
  const Sampling found = sample(Coloring{3}, with(Poisson{12}, {{"n", 300}, {"planted", 1}}),
                                {.start = SampleStart::planted, .sweeps = 32});
  EXPECT_NE(found.unsettled, "constraints");
  EXPECT_GT(value(found.overlap), 0.9);
}

TEST(Sample, IsTheSameAloneInAScanAndOnAnyThreads) {
  const std::vector<ScanAxis> axes{{"beta", {0.2, 0.4}}};
  const std::vector<Point> points = scan({Potts{.q = 3}, sized(Poisson{3}, 9000)}, axes);
  SampleOptions options{.sweeps = 16, .run = {.threads = 3, .replicas = 16}};
  const Sampling batched = sample(points, options).back();
  options.run.threads = 1;
  const Sampling alone = sample(points.back().model, points.back().ensemble, options);
  EXPECT_EQ(batched.energy, alone.energy);
  EXPECT_EQ(batched.sphericity, alone.sphericity);
}

TEST(PointToSet, MatchesEnumerationOnAGrid) {
  // On the 3 × 3 grid, the distance is that along the rows plus that along the columns.
  const auto distance = [](int a, int b) {
    return std::abs(a / 3 - b / 3) + std::abs(a % 3 - b % 3);
  };
  const auto weight = [&](unsigned spins) {
    double log = 0;
    for (int a = 0; a < 9; ++a) {
      log += (spins >> a & 1) != 0 ? 0.2 : -0.2;
      for (int b = 0; b < a; ++b)
        log += distance(a, b) == 1 ? 0.3 - 0.6 * ((spins >> a ^ spins >> b) & 1) : 0;
    }
    return std::exp(log);
  };
  const auto truth = [&](int root, int radius) {
    unsigned far = 0;
    for (int v = 0; v < 9; ++v) far |= distance(root, v) >= radius ? 1U << v : 0;
    std::vector<std::array<double, 2>> joint(512);
    std::array<double, 2> own{};
    for (unsigned spins = 0; spins < 512; ++spins) {
      joint[spins & far].at(spins >> root & 1) += weight(spins);
      own.at(spins >> root & 1) += weight(spins);
    }
    double sum = 0;
    for (const auto& [down, up] : joint) sum += std::abs(up * own[0] - down * own[1]);
    return sum / std::pow(own[0] + own[1], 2);
  };
  const Sampling found = sample(Ising{.beta = 0.3, .field = 0.2}, flags({{"grid", 3}}),
                                {.on = {.instances = 96}, .sweeps = 64, .radii = {1, 2, 3, 4}});
  for (const PointToSet& one : found.point_to_set) {
    double mean = 0;
    for (int root = 0; root < 9; ++root) mean += truth(root, one.radius) / 9;
    EXPECT_TRUE(agrees(one.graph, mean)) << one.radius;
    EXPECT_LT(error_of(one.graph), 0.04 * mean);
  }
}

TEST(PointToSet, AFerromagnetIsReconstructibleWhereItsTreeAndTheSpinGlassAreNot) {
  // 2 tanh β is above 1, and 2 tanh² β is below.
  const Ensemble graph = sized(Degree{3}, 10'000);
  const SampleOptions options{.radii = {1, 3, 6}};
  const std::vector<PointToSet> ferro = sample(Ising{.beta = 0.7}, graph, options).point_to_set;
  const std::vector<PointToSet> glass =
      sample(Ising{.beta = 0.7, .couplings = Couplings::pm}, graph, options).point_to_set;
  const double magnetization =
      value(replica_symmetric(Ising{.beta = 0.7}, Degree{3}).magnetization);
  EXPECT_NEAR(value(ferro.back().graph), magnetization / 2, 1e-3);
  EXPECT_LT(value(ferro.back().tree), 0.4 * value(ferro.front().tree));
  for (const PointToSet& one : glass)
    EXPECT_TRUE(agrees(one.graph, value(one.tree), error_of(one.tree)));
}

}  // namespace
}  // namespace cavity::test
