// What a search did not see is not reported as absent, and a row says what it is about.
#include "host/numerics/bisect.hpp"
#include "host/trees/replica_symmetric.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

std::vector<Threshold> rows_of(const Model& model, const Ensemble& ensemble, Kind kind,
                               const std::string& vary = "", std::optional<double> tolerance = {}) {
  const Point point{model, ensemble};
  return find_thresholds({&point, 1}, {.kinds = {kind}, .vary = vary, .tolerance = tolerance});
}

std::vector<double> values_of(const std::vector<Threshold>& rows) {
  std::vector<double> values;
  for (const Threshold& row : rows) {
    EXPECT_EQ(row.status, Status::ok);
    values.push_back(row.threshold.value_or(Estimate{NAN, 0}).value);
  }
  return values;
}

/// The frozen fraction of 3-XORSAT.
double frozen_after(int depth, double alpha, double start = 1, double reveal = 0) {
  for (int i = 0; i < depth; ++i) start = 1 - (1 - reveal) * std::exp(-3 * alpha * start * start);
  return start;
}

TEST(Absence, EveryTransitionInAnIntegerHasARow) {
  EXPECT_EQ(values_of(rows_of(HardCore{16.5}, Degree{}, Kind::spin_glass)),
            (std::vector{5.0, 8.0}));
  EXPECT_EQ(values_of(rows_of(Model{"xorsat"}, Alpha{0.8}, Kind::reconstruction, "arity")),
            (std::vector{3.0, 4.0}));
}

TEST(Absence, ACodeWithAContinuousOnsetAndAJump) {
  const auto rows = rows_of(Ldpc{6}, Offspring{{{1, 0.5}, {9, 0.5}}}, Kind::decoding);
  double jump = 1;
  for (int i = 30'000; i < 60'000; ++i) {
    const double y = 1 - std::pow(1 - i * 1e-5, 5);
    jump = std::min(jump, 2e-5 * i / (y + std::pow(y, 9)));
  }
  ASSERT_EQ(rows.size(), 2);
  EXPECT_NEAR(values_of(rows)[0], 0.4, 1e-12);
  EXPECT_NEAR(values_of(rows)[1], jump, 1e-9);
  EXPECT_GT(rows[0].branch.size(), 20);
}

TEST(Absence, BetaGoesToItsLimitAndNoFurther) {
  // For large β, E tanh² βJ = 1 − √(2/π) (1 − π²/(24 β²))/β.
  const Ising glass{.couplings = Couplings::gaussian};
  EXPECT_NEAR(values_of(rows_of(glass, Poisson{1.01}, Kind::spin_glass)).at(0), 80.581, 1e-3);
  const Threshold ahead = rows_of(glass, Poisson{1.0005}, Kind::spin_glass).at(0);
  EXPECT_EQ(ahead.status, Status::not_converged);
  EXPECT_EQ(ahead.searched_to, 1000);
  const Threshold absent = rows_of(glass, Poisson{0.99}, Kind::spin_glass).at(0);
  EXPECT_EQ(absent.transition, Transition::none);
  EXPECT_EQ(absent.status, Status::ok);
  EXPECT_EQ(absent.searched_to, 1000);
}

TEST(Absence, TheFieldGoesAsFarAsALowTemperatureNeeds) {
  // A repulsive pair is aligned by a field that outweighs all of a spin's neighbors.
  const Ising cold{.beta = 20, .antiferro = true};
  const double field = values_of(rows_of(cold, Degree{7}, Kind::spin_glass, "field")).at(0);
  // Near there it is the hard-core model, whose instability is at the odds 1/(√6 − 1).
  const double share = 1 / std::sqrt(6);
  EXPECT_NEAR(field, 7 * 20 - std::log(share / std::pow(1 - share, 7)) / 2, 1e-6);
}

TEST(Absence, ATransitionPastTheLargestDegreeIsNotNone) {
  const Threshold faint =
      rows_of(Potts{.q = 2, .eps = 0.499}, Children{}, Kind::kesten_stigum).at(0);
  EXPECT_EQ(faint.status, Status::not_converged);
  EXPECT_EQ(faint.searched_to, max_degree);
}

TEST(Absence, AShallowJumpUnderSideInformation) {
  const auto rows =
      rows_of(with(Xorsat{3}, {{"reveal", 0.172}}), Alpha{}, Kind::reconstruction, "", 2e-4);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].status, Status::ok);
  // The fold of α(x) = −ln((1 − x)/(1 − R))/(3x²).
  EXPECT_TRUE(agrees(rows[0].threshold, 0.671902, 0, 2e-4));
  const Threshold past =
      rows_of(with(Xorsat{3}, {{"reveal", 0.2}}), Alpha{}, Kind::reconstruction).at(0);
  EXPECT_EQ(past.transition, Transition::none);
  EXPECT_EQ(past.searched_from, 0);
}

TEST(Absence, AFieldScanFollowsOneSolutionDownToZero) {
  const Threshold found =
      rows_of(Ising{.beta = 1}, Degree{4}, Kind::spin_glass, "random-field", 1e-2).at(0);
  EXPECT_EQ(found.transition, Transition::none);
  EXPECT_EQ(found.status, Status::ok);
}

TEST(Absence, AFaintRevealLeavesTheJumpInPlace) {
  // Of 3-XORSAT, the least of α(x) = −ln((1 − x)/(1 − R))/(3x²) above x = 1/2.
  constexpr double reveal = 1e-3;
  double fold = 1;
  for (int i = 5000; i < 9000; ++i)
    fold = std::min(fold, -std::log((1 - i * 1e-4) / (1 - reveal)) / (3e-8 * i * i));
  const Model model = with(Xorsat{3}, {{"reveal", reveal}});
  EXPECT_TRUE(agrees(rows_of(model, Alpha{}, Kind::reconstruction, "", 1e-3).at(0).threshold, fold,
                     0, 1e-3));
  const Model soft = with(Potts{.q = 20}, {{"reveal", reveal}});
  EXPECT_EQ(rows_of(soft, Children{4}, Kind::reconstruction, "", 1e-3).at(0).transition,
            Transition::discontinuous);
}

TEST(Absence, CoexistenceInAFieldIsWhereTheFreeEntropiesCross) {
  const double beta =
      values_of(rows_of(Potts{.q = 10, .field = 0.1}, Degree{4}, Kind::coexistence, "beta")).at(0);
  const auto from = [&](Boundary start) {
    return replica_symmetric(Potts{.q = 10, .beta = beta, .field = 0.1}, Degree{4},
                             {.start = start});
  };
  const auto value = [](const std::optional<Estimate>& one) {
    return one.value_or(Estimate{NAN, 0}).value;
  };
  EXPECT_NEAR(value(from(Boundary::plus).free_entropy), value(from(Boundary::free).free_entropy),
              1e-10);
  EXPECT_GT(value(from(Boundary::plus).magnetization),
            value(from(Boundary::free).magnetization) + 0.5);
}

TEST(Rows, SayWhichSolutionTheyAreAboutAndNoMore) {
  const Threshold ferro = rows_of(Ising{}, Degree{4}, Kind::spin_glass).at(0);
  EXPECT_EQ(ferro.solution, "symmetric");
  EXPECT_EQ(ferro.in_equilibrium, false);
  EXPECT_EQ(
      rows_of(Ising{.couplings = Couplings::pm}, Degree{4}, Kind::spin_glass).at(0).in_equilibrium,
      true);
  EXPECT_EQ(rows_of(Coloring{5}, Poisson{}, Kind::kesten_stigum).at(0).transition,
            Transition::unexamined);
}

TEST(Zero, IsNotWhatNoiseLeavesOfADeepRun) {
  const Reconstruction found = reconstruct(Xorsat{3}, Alpha{0.8195}, {.depth = 600});
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_TRUE(agrees(found.frozen, frozen_after(600, 0.8195), 0, 3e-3));
  const ReconstructOptions small{.depth = 600, .run = {.population = 2048}};
  EXPECT_EQ(reconstruct(Xorsat{3}, Alpha{0.8195}, small).status, Status::not_converged);
}

TEST(Zero, IsNotGivenForAUsersRuleThatHasNoSuchFixedPoint) {
  // Without inputs, a member is on with the chance 5e-4.
  Problem problem = toy_problem(toys::Toy::quorum, 0, 1 - 5e-4, {Poisson{0}});
  Runner({}).solve_rows(1, [&](std::size_t, Session& session) {
    calibrate(session, {}, problem);
    EXPECT_TRUE(
        agrees(find_fixed_point(session, problem).means.at(kernels::column::order), 5e-4, 0, 1e-5));
    return std::vector<Row>();
  });
}

TEST(Zero, AtAFiniteDepthHasAnError) {
  const Reconstruction found = reconstruct(Coloring{2}, Poisson{0.5}, {.depth = 40});
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_GT(error_of(found.frozen), 0);
  EXPECT_TRUE(agrees(found.frozen, 0, 0, 1e-6));
}

TEST(WeakStart, HasNoBiasAtALooseTolerance) {
  // The start 0.7 is a fixed point at this α.
  const double truth = -std::log(0.3) / (3 * 0.49);
  std::vector<double> scores;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Estimate found = find_threshold(with(Xorsat{3}, {{"init", 0.7}}), Alpha{},
                                          {.tolerance = 1e-3, .run = {.seed = seed}})
                               .threshold.value_or(Estimate{0, 1});
    EXPECT_LE(found.error, 1e-3);
    scores.push_back((found.value - truth) / found.error);
  }
  EXPECT_LT(std::abs(mean_of(scores, std::identity()).value), 4 / std::sqrt(8));
}

TEST(WeakStart, StaysBelowAHumpThatNoiseWouldCross) {
  const Model blank = with(Xorsat{3}, {{"reveal", 0.1}, {"init", 0}});
  const auto passes = [](double alpha) { return frozen_after(100'000, alpha, 0, 0.1) > 0.5; };
  const double alpha = 0.999 * bisect(0.8, 1.2, passes);
  const Reconstruction found = reconstruct(blank, Alpha{alpha});
  EXPECT_EQ(found.status, Status::ok);
  EXPECT_TRUE(agrees(found.frozen, frozen_after(100'000, alpha, 0, 0.1), 0, 2e-3));
}

TEST(Facts, OnlySaveTime) {
  const ThresholdOptions hidden{.tolerance = 1e-3, .run = {.shortcuts = false}};
  const Threshold percolation = find_threshold(Coloring{2}, Poisson{}, hidden);
  EXPECT_EQ(percolation.transition, Transition::continuous);
  EXPECT_GT(error_of(percolation.threshold), 0);
  EXPECT_TRUE(agrees(percolation.threshold, 1, 0, 1e-3));

  Matrix rows(2, std::vector(8, 0.0));
  for (unsigned children = 0; children < 8; ++children)
    rows[std::popcount(children) % 2][children] = 0.25;
  const Channel parity{.kernels = {{1, rows}}};
  EXPECT_TRUE(agrees(rows_of(parity, Alpha{}, Kind::reconstruction, "", 1e-3).at(0).threshold,
                     0.772280, 0, 1e-3));
  EXPECT_TRUE(agrees(rows_of(parity, Alpha{}, Kind::rigidity).at(0).threshold, 0.7722798, 0, 1e-5));
}

}  // namespace
}  // namespace cavity::test
