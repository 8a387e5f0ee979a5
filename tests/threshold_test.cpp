// The threshold finder, on recursions with exact answers and on the published cases.
#include <algorithm>

#include <random>

#include "host/trees/branch/fit.hpp"
#include "host/trees/threshold/transitions.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

using toys::Toy;

/// The onset along the mean degree, then the later folds.
std::vector<Crossing> crossings_of(const Problem& problem, double tolerance) {
  std::vector<Crossing> found;
  Runner({}).solve_rows(1, [&](std::size_t, Session& session) {
    Transitions transitions(session, problem, degree_axis(problem),
                            [=](const Estimate&) { return tolerance; });
    found = transitions.crossings();
    return std::vector<Row>();
  });
  return found;
}

void expect_fold(const Crossing& found, double truth, double tolerance) {
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_EQ(found.transition, Transition::discontinuous);
  EXPECT_TRUE(agrees(found.value, truth));
  EXPECT_LE(error_of(found.value), tolerance);
}

TEST(Finder, LocatesTheThreeCoreWithAScalarRule) {
  const auto found = crossings_of(toy_problem(Toy::quorum, 2, 0, {Poisson{1}}), 4e-4);
  ASSERT_EQ(found.size(), 1);
  expect_fold(found[0], 3.35091887, 4e-4);
}

TEST(Finder, LocatesXorsatClusteringWithATwoStageRule) {
  const auto found = crossings_of(toy_problem(Toy::parity, 0, 0, {Children{2}, Poisson{1}}), 4e-4);
  ASSERT_EQ(found.size(), 1);
  expect_fold(found[0], 3 * 0.818469160761, 4e-4);
}

TEST(Finder, ReportsAContinuousOnsetAndALaterFold) {
  // x = p P(N ≥ 1) + (1 − p) P(N ≥ 5) with N Poisson of mean y, at mean degree y/x.
  constexpr double chance = 0.2;
  double fold = INFINITY;
  for (int i = 40'000; i < 100'000; ++i) {
    const double y = i * 1e-4;
    const double few = 1 + y * (1 + y / 2 * (1 + y / 3 * (1 + y / 4)));
    fold = std::min(fold, y / (1 - std::exp(-y) * (chance + (1 - chance) * few)));
  }
  const auto found = crossings_of(toy_problem(Toy::quorum, 5, chance, {Poisson{1}}), 2e-3);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].transition, Transition::continuous);
  EXPECT_EQ(found[0].value, (Estimate{1 / chance, 0}));
  expect_fold(found[1], fold, 2e-3);
}

/// A parabola with a fourth-order term, measured without noise at two sizes.
Fit fit_exact(double bias, double quartic) {
  std::vector<Sample> samples;
  for (int i = -8; i <= 8; ++i) {
    for (const double members : {512.0, 8192.0}) {
      const double u = i / 8.0;
      const double knob =
          3 + std::pow(u - 0.1, 2) + quartic * std::pow(u - 0.1, 4) + bias / members;
      samples.push_back(
          {.abscissa = 0.5 + 0.1 * u, .members = members, .updates = members, .means = {knob}});
    }
  }
  return fit_branch(samples, {0.5, 0.1}, {});
}

TEST(Fit, RemovesTheFinitePopulationBias) {
  const Fit fit = fit_exact(100, 0);
  EXPECT_NEAR(fit.means[0].value, 3, 1e-10);
  EXPECT_NEAR(fit.position.value, 0.1, 1e-6);
}

TEST(Fit, CountsWhatThePolynomialMissesAsError) {
  const Fit fit = fit_exact(0, 0.2);
  EXPECT_GT(fit.truncation[0], 0);
  EXPECT_NEAR(std::abs(fit.means[0].value - 3) / fit.means[0].error, 1, 0.3);
}

TEST(Fit, TakesOutTheNoiseOfAControlVariateUnlessItsMeanIsOff) {
  const auto lowest = [](double variate_mean) {
    std::mt19937_64 random(1);
    std::normal_distribution<double> noise(0, 0.01);
    std::vector<Sample> samples;
    for (int i = 0; i < 64; ++i) {
      const double u = i / 32.0 - 1;
      const double shared = noise(random);
      samples.push_back({.abscissa = u,
                         .members = i % 2 == 0 ? 512.0 : 8192.0,
                         .updates = 1,
                         .means = {3 + u * u + shared + 0.1 * noise(random)},
                         .variate = shared + variate_mean});
    }
    return fit_branch(samples, {0, 1}, {}).means[0];
  };
  EXPECT_TRUE(agrees(lowest(0), 3));
  EXPECT_TRUE(agrees(lowest(0.05), 3));
  EXPECT_LT(lowest(0).error, 0.2 * lowest(0.05).error);
}

TEST(Fit, BalancesEqualAreas) {
  // With knob = (x − 1)² and a conjugate x², ∫ x² d(knob) returns to 0 at x = 4/3.
  std::vector<Sample> samples;
  for (int i = 1; i <= 18; ++i) {
    for (const double members : {512.0, 8192.0}) {
      const double x = i / 10.0;
      samples.push_back({x, members, members, {std::pow(x - 1, 2), x * x}});
    }
  }
  const Fit fit = fit_branch(samples, {0.95, 0.85}, {Landmark::Type::equal_areas, 1, 1});
  EXPECT_NEAR(fit.means[0].value, 1.0 / 9, 1e-8);
}

void expect_threshold(const Threshold& found, double truth, double truth_error, double tolerance) {
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_EQ(found.transition, Transition::discontinuous);
  EXPECT_TRUE(agrees(found.threshold, truth, truth_error));
  EXPECT_LE(error_of(found.threshold), tolerance);
}

TEST(Threshold, WeakFerromagneticFoldAndItsCondensation) {
  const Point point{Potts{.q = 7}, Children{2}};
  const auto found = find_thresholds(
      {&point, 1}, {.kinds = {Kind::reconstruction, Kind::condensation}, .tolerance = 6e-5});
  expect_threshold(found.at(0), 0.254254, 9e-6, 6e-5);
  EXPECT_TRUE(agrees(found[0].psi, 0.03, 1e-3));
  // Condensation lies between the variational bound and the fold.
  const Estimate condensation = found.at(1).threshold.value_or(Estimate{});
  EXPECT_GT(condensation.value, 0.2536881);
  EXPECT_LT(condensation.value, 0.254254 - 2 * condensation.error);
}

TEST(Threshold, InBeta) {
  constexpr double eps = 0.990981;
  const Threshold found = find_threshold(Potts{.q = 4, .antiferro = true}, Degree{10},
                                         {.vary = "beta", .tolerance = 3e-3});
  expect_threshold(found, std::log(eps / (3 * (1 - eps))), 3e-6 / (1 - eps), 3e-3);
  EXPECT_GT(error_of(found.threshold), 2e-4);
}

TEST(Threshold, AtTheEdgeOfTheRange) {
  expect_threshold(find_threshold(Potts{.q = 4, .antiferro = true}, Children{8}), 0.999532, 2e-6,
                   1e-4);
  const Threshold beyond = find_threshold(Potts{.q = 4, .antiferro = true}, Children{7});
  EXPECT_EQ(beyond.transition, Transition::none);
  EXPECT_EQ(beyond.status, Status::ok);
  EXPECT_FALSE(beyond.threshold);
}

TEST(Threshold, ClusteringAndCondensationOfFourColors) {
  const Point point{Coloring{4}, Poisson{}};
  const auto found = find_thresholds(
      {&point, 1}, {.kinds = {Kind::reconstruction, Kind::condensation, Kind::kesten_stigum},
                    .tolerance = 3e-3});
  expect_threshold(found.at(0), 8.3475, 3e-4, 3e-3);
  expect_threshold(found.at(1), 8.46, 2.5e-3, 3e-3);
  EXPECT_TRUE(agrees(found.at(2).threshold, 9, 1e-12));
}

TEST(Threshold, ContinuousAtKestenStigumForTwoAndThreeColors) {
  for (const auto& [model, ensemble, truth] :
       {std::tuple<Model, Ensemble, double>{Potts{.q = 2}, Children{2}, (1 - std::sqrt(0.5)) / 2},
        {Potts{.q = 3}, Children{4}, 1.0 / 3},
        {Potts{.q = 3, .antiferro = true}, Children{9}, 8.0 / 9},
        {Potts{.q = 2}, Degrees{{{1, 0.5}, {6, 0.5}}}, (1 - std::sqrt(7.0 / 30)) / 2},
        {Coloring{2}, Poisson{}, 1},
        {Potts{.q = 4, .eps = 0}, Poisson{}, 1},
        {Potts{.q = 7, .eps = 0}, Poisson{}, 1},
        {Coloring{3}, Poisson{}, 4}}) {
    const Threshold found = find_threshold(model, ensemble);
    EXPECT_EQ(found.transition, Transition::continuous) << truth;
    EXPECT_TRUE(agrees(found.threshold, truth, 1e-12));
  }
}

TEST(Threshold, SaysUndecidedNearATricriticalPoint) {
  // x = p P(N ≥ 1) + (1 − p) P(N ≥ 2) has no quadratic term at p = 1/2.
  const auto found = crossings_of(toy_problem(Toy::quorum, 2, 0.5, {Poisson{1}}), 0.01);
  EXPECT_EQ(found.at(0).transition, Transition::undecided);
  EXPECT_TRUE(agrees(found[0].value, 2));
  EXPECT_GT(error_of(found[0].value), 0);
}

TEST(Threshold, FiveColorsAreNeverCalledContinuous) {
  // On a tree that barely survives, the fold is below the survey's usual targets.
  const Threshold found = find_threshold(Potts{.q = 5}, Poisson{1.2}, {.tolerance = 1e-3});
  EXPECT_NE(found.transition, Transition::continuous);
  EXPECT_TRUE(agrees(found.threshold, 0.8 * (1 - 1 / std::sqrt(1.2))));
}

TEST(Threshold, SmallestSolvableNumberOfChildren) {
  const Threshold three = find_threshold(Coloring{3}, Children{});
  EXPECT_EQ(three.threshold, (Estimate{5, 0}));
  EXPECT_EQ(three.transition, Transition::continuous);
  const Threshold four = find_threshold(Coloring{4}, Children{});
  EXPECT_EQ(four.threshold, (Estimate{8, 0}));
  EXPECT_EQ(four.transition, Transition::discontinuous);
  EXPECT_EQ(four.kesten_stigum, 10);
  EXPECT_EQ(find_threshold(Coloring{2}, Children{}).threshold, (Estimate{1, 0}));
  EXPECT_EQ(find_threshold(Potts{.q = 3, .beta = 25}, Children{}).threshold, (Estimate{2, 0}));
}

TEST(Threshold, NoneWhereTheTreeDiesOutOrTheChannelForgets) {
  EXPECT_EQ(find_threshold(Potts{.q = 3}, Poisson{0.9}).transition, Transition::none);
  EXPECT_EQ(find_threshold(Potts{.q = 4, .eps = 0.75}, Poisson{}).transition, Transition::none);
}

TEST(Threshold, IsTheSameAloneInAScanAndOnAnyThreads) {
  const std::vector<Point> points{{Potts{.q = 2}, Children{2}}, {Potts{.q = 6}, Children{2}}};
  const auto together = find_thresholds(points, {.tolerance = 1e-3, .run = {.threads = 2}});
  const Threshold alone =
      find_threshold(Potts{.q = 6}, Children{2}, {.tolerance = 1e-3, .run = {.threads = 1}});
  EXPECT_EQ(alone.transition, Transition::discontinuous);
  EXPECT_EQ(to_row(alone), to_row(together.at(1)));
}

}  // namespace
}  // namespace cavity::test
