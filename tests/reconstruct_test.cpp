// Deciding where the recursion goes, and the runner's promises.
#include <atomic>

#include "host/trees/limit/fixed_point.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

TEST(Reconstruct, FindsTheStationaryValueByItself) {
  const Reconstruction found = reconstruct(Potts{.q = 3, .eps = 0.97}, Children{6});
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_EQ(found.method, Method::iterated);
  EXPECT_TRUE(agrees(found.psi, 0.5095, 2.5e-4));
  EXPECT_LT(error_of(found.psi), 2e-4);
}

TEST(Reconstruct, StaysStableFor5000Generations) {
  const Reconstruction found = reconstruct(Potts{.q = 5, .eps = 0.22}, Children{2},
                                           {.depth = 5000, .run = {.population = 4096}});
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_TRUE(agrees(found.psi, 0.1482));
  EXPECT_LT(error_of(found.psi), 3e-3);
}

TEST(Reconstruct, GivesExactlyZeroWhereItIsUnsolvable) {
  const Reconstruction found = reconstruct(Coloring{4}, Poisson{7});
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_EQ(found.psi, Estimate{});
  EXPECT_EQ(found.accuracy, (Estimate{0.25, 0}));
}

TEST(Reconstruct, AChainForgetsAtAnyPositiveTemperature) {
  const ReconstructOptions small{.run = {.population = 2048}};
  EXPECT_EQ(reconstruct(Potts{.q = 3, .beta = 25}, Children{1}, small).psi, Estimate{});
  EXPECT_TRUE(agrees(reconstruct(Potts{.q = 100, .eps = 0}, Children{1}, small).psi, 0.99));
}

/// The 3-core appears at mean degree 3.350919.
FixedPoint core_at(double mean) {
  FixedPoint found;
  Runner({}).solve_rows(1, [&](std::size_t, Session& session) {
    found = find_fixed_point(session, toy_problem(toys::Toy::quorum, 2, 0, {Poisson{mean}}));
    return std::vector<Row>();
  });
  EXPECT_EQ(found.status, Status::ok);
  return found;
}

TEST(Reconstruct, DoesNotMistakeAPlateauForAFixedPoint) {
  // The exact recursion lingers here for about 100 generations.
  const FixedPoint found = core_at(3.345);
  EXPECT_EQ(found.method, Method::steered);
  EXPECT_FALSE(found.informed);
}

TEST(Reconstruct, DoesNotLoseAShallowFixedPointToNoise) {
  constexpr double mean = 3.354;
  double x = 1;
  for (int i = 0; i < 10'000; ++i) x = 1 - std::exp(-mean * x) * (1 + mean * x);
  const FixedPoint found = core_at(mean);
  ASSERT_TRUE(found.informed);
  EXPECT_TRUE(agrees(found.means[kernels::column::order], x));
  EXPECT_LT(found.means[kernels::column::order].error, 3e-3);
}

TEST(Reconstruct, TwoColorsPercolate) {
  for (const double mean : {1.15, 2.0}) {
    double x = 1;
    for (int i = 0; i < 10'000; ++i) x = 1 - std::exp(-mean * x);
    const Reconstruction found = reconstruct(Coloring{2}, Poisson{mean});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_TRUE(agrees(found.frozen, x));
    EXPECT_TRUE(agrees(found.psi, x / 2));
  }
}

TEST(Reconstruct, ErrorsAreHonestWithOneReplicaToo) {
  // The frozen fraction f = (1 − exp(−c f / 2))² is known exactly.
  double exact = 1;
  for (int i = 0; i < 1000; ++i) exact = std::pow(1 - std::exp(-3 * exact), 2);
  for (const int replicas : {1, 16}) {
    double squares = 0;
    constexpr int seeds = 24;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const Estimate frozen =
          reconstruct(Coloring{3}, Poisson{6},
                      {.run = {.seed = seed, .population = 2048, .replicas = replicas}})
              .frozen.value_or(Estimate{});
      squares += std::pow((frozen.value - exact) / frozen.error, 2);
    }
    EXPECT_NEAR(std::sqrt(squares / seeds), 1, 0.5) << replicas;
  }
}

Row without_timing(Reconstruction result) {
  result.updates_per_second = 0;
  return to_row(result);
}

TEST(Runner, ARowIsTheSameAloneInAScanAndOnAnyThreads) {
  const std::vector<ScanAxis> axes{{"q", {3, 9}}, {"eps", parse_scan("0.01:0.2:20", "`eps`")}};
  const std::vector<Point> points = scan({{"potts"}, Poisson{3}}, axes);
  ReconstructOptions options{.depth = 4, .run = {.threads = 2, .population = 1024}};
  const std::vector<Reconstruction> together = reconstruct(points, options);
  options.run.threads = 1;
  options.history = true;
  const Reconstruction alone = reconstruct(Potts{.q = 9, .eps = 0.17}, Poisson{3}, options);
  EXPECT_EQ(without_timing(alone), without_timing(together[36]));
  ASSERT_EQ(alone.history.size(), 4);
  EXPECT_EQ(alone.history.back().psi, alone.psi);
  EXPECT_EQ(alone.history.back().complexity, alone.complexity);
  options.run.seed = 2;
  EXPECT_NE(reconstruct(Potts{.q = 9, .eps = 0.17}, Poisson{3}, options).psi, alone.psi);
}

TEST(Runner, CancellingKeepsTheFinishedRows) {
  const std::vector<Point> points{{Coloring{4}, Poisson{2}}, {Coloring{4}, Poisson{8.35}}};
  std::atomic<bool> one_is_done = false;
  const std::vector<Reconstruction> results = reconstruct(
      points,
      {.run = {.cancelled = [&] { return one_is_done.load(); },
               .finished = [&](std::size_t, const std::vector<Row>&) { one_is_done = true; }}});
  EXPECT_EQ(results[0].status, Status::ok);
  EXPECT_EQ(results[1].status, Status::interrupted);
}

TEST(Runner, AnExceptionInOneRowStopsTheOthers) {
  const Problem problem = problem_of(Coloring{3}, Children{2});
  const auto solve = [&](std::size_t row, Session& session) -> std::vector<Row> {
    for (;;) {
      session.run({make_task(problem, 256, {}, Key())});
      if (row == 1) throw Error("row 1");
    }
  };
  EXPECT_EQ(message_of<Error>([&] { Runner({}).solve_rows(50, solve); }), "row 1");
}

TEST(Estimators, MustAgreeWithinTheirErrors) {
  Means fields(column_of(kernels::observable::count), Estimate{0.2, 1e-3});
  EXPECT_TRUE(estimators_agree(fields));
  fields[column_of(kernels::observable::linear_psi)].value = 0.18;
  EXPECT_FALSE(estimators_agree(fields));
}

}  // namespace
}  // namespace cavity::test
