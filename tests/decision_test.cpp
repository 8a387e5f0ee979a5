// The solvers' decisions, on synthetic curves whose answers are known.
#include <random>

#include "host/numerics/bisect.hpp"
#include "host/trees/threshold/root.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

using Function = std::function<double(double)>;
namespace column = kernels::column;

constexpr int seeds = 12;
constexpr double tolerance = 1e-4;

double wanted(const Estimate& /*value*/) { return tolerance; }

/// Runs give `mean` in this column, with a population's noise and bias. A knob stops at `limit`.
Curve synthetic(const Function& mean, int field, int seed, double limit = INFINITY) {
  const auto sample = [=](std::span<const Probe> probes) {
    std::vector<Sample> samples;
    for (const Probe& probe : probes) {
      std::mt19937_64 random(probe.key.bits());
      const double updates = 1.0 * probe.members * probe.length;
      const double value = mean(probe.abscissa) + 2.0 / probe.members +
                           std::normal_distribution<double>(0, 1 / std::sqrt(updates))(random);
      Sample& run = samples.emplace_back(Sample{probe.abscissa,
                                                1.0 * probe.members,
                                                updates,
                                                {probe.abscissa, 0, 0, probe.abscissa},
                                                probe.companion});
      run.means[field] = std::min(value, limit);
      run.clamped = value > limit;
      run.means[column::clamped] = run.clamped ? 1 : 0;
    }
    return samples;
  };
  return {.sample = sample, .key = Key(seed)};
}

struct Reported {
  std::vector<Turn> turns;
  std::vector<Located> folds;
};

/// With `from_zero`, the strength at abscissa 0 is known.
Reported examine(const Function& strength, int seed, bool from_zero, double limit = INFINITY) {
  std::vector<OutlinePoint> points;
  for (int i = -11; i <= 12; ++i) points.push_back({{std::log1p(std::exp(i * Outline::spacing))}});
  Outline outline(synthetic(strength, column::knob, seed, limit), 1, points,
                  from_zero ? std::optional(Estimate{strength(0), 0}) : std::nullopt);
  Reported found{find_turns(outline, {wanted})};
  for (const Turn& turn : found.turns) {
    if (turn.proved)
      found.folds.push_back(locate(outline.curve(), fold_search(outline, turn.fold, wanted)));
  }
  return found;
}

void expect_folds(const Function& strength, bool from_zero, const std::vector<double>& truths,
                  double limit = INFINITY) {
  for (int seed = 0; seed < seeds; ++seed) {
    const std::vector<Located> folds = examine(strength, seed, from_zero, limit).folds;
    ASSERT_EQ(folds.size(), truths.size()) << seed;
    for (std::size_t i = 0; i < truths.size(); ++i) {
      ASSERT_EQ(folds[i].outcome, Located::Outcome::found) << seed;
      EXPECT_TRUE(agrees(folds[i].means[column::knob], truths[i], 0, tolerance)) << seed;
    }
  }
}

TEST(Decision, IsWrongAsSeldomAsItSays) {
  EXPECT_NEAR(std::erfc(errors_needed(1e9) / std::sqrt(2)) / 2, wrong_answer, 1e-9);
  EXPECT_EQ(exceeds({5, 1}, 0, well_known), Answer::yes);
  EXPECT_EQ(exceeds({5, 1}, 0, 15), Answer::not_yet);
  EXPECT_EQ(exceeds({-5, 1}, 0, well_known), Answer::no);
  EXPECT_EQ(exceeds({0, 0}, 0, well_known), Answer::no);
}

TEST(Shape, AShallowFoldNearOrderZero) {
  expect_folds([](double x) { return 1 + std::pow(x - 0.04, 2); }, true, {1});
}

TEST(Shape, ASteepFoldNearFullOrder) {
  // That of XORSAT of arity 20, which is where exp(x) − 1 = 19 x.
  const Function strength = [](double x) { return x / std::pow(-std::expm1(-x), 19) / 5; };
  const double fold = bisect(1, 9, [](double x) { return std::expm1(x) > 19 * x; });
  expect_folds(strength, false, {strength(fold)}, 3);
}

TEST(Shape, TwoFoldsUnlessTheSecondHidesTheFirst) {
  const auto wells = [](double second) {
    return [=](double x) {
      return std::min(1 + std::pow(x - 0.3, 2), second + std::pow(x - 2.5, 2) / 4);
    };
  };
  expect_folds(wells(1.1), true, {1, 1.1});
  expect_folds(wells(0.9), true, {0.9});
}

TEST(Shape, AFoldJustInsideTheEndOfTheRange) {
  expect_folds([](double x) { return 1 + std::pow(x - 1, 2) / 4; }, false, {1}, 1.02);
}

TEST(Shape, AJumpOfTenTolerancesOnAPlateauIsFound) {
  // The hump and the fold are at x = 0.8 ∓ 0.1.
  const Function strength = [](double x) {
    return 1 + std::pow(x - 0.8, 3) / 4 - 0.0075 * (x - 0.8);
  };
  expect_folds(strength, false, {strength(0.9)});
}

TEST(Shape, APlateauIsSharpenedUntilItCanHideNoJump) {
  for (int seed = 0; seed < seeds; ++seed) {
    const Reported found = examine([](double x) { return 1 + std::pow(x - 0.8, 3); }, seed, true);
    EXPECT_TRUE(found.folds.empty()) << seed;
    for (const Turn& turn : found.turns) EXPECT_LE(turn.depth, tolerance) << seed;
  }
}

TEST(Shape, ABranchThatRisesHasNoTurn) {
  for (const Function& strength : {Function([](double x) { return 1 + x / 2; }),
                                   Function([](double x) { return 1 + std::sqrt(x); })}) {
    for (int seed = 0; seed < seeds; ++seed)
      EXPECT_TRUE(examine(strength, seed, true).turns.empty());
  }
}

TEST(Shape, ErrorsAreHonestAndALooseToleranceCoversTheBias) {
  // The bias has a second term, which two sizes cannot remove.
  for (const double loose : {1e-4, 1e-2}) {
    double squares = 0;
    constexpr int runs = 200;
    for (int seed = 0; seed < runs; ++seed) {
      Curve curve = synthetic([](double x) { return std::cosh(x - 1); }, column::knob, seed);
      curve.sample = [plain = curve.sample](std::span<const Probe> probes) {
        std::vector<Sample> samples = plain(probes);
        for (Sample& run : samples) run.means[0] += (10 + 2000 / run.members) / run.members;
        return samples;
      };
      const Estimate fold =
          locate(curve, {.window = {1.1, 0.4}, .tolerance = [=](const Estimate&) { return loose; }})
              .means[0];
      squares += std::pow((fold.value - 1) / fold.error, 2);
    }
    EXPECT_NEAR(std::sqrt(squares / runs), 0.9, 0.3) << loose;
  }
}

std::vector<Crossing> roots_of(const Function& excess, const Ladder& ladder, int seed) {
  const Curve curve = synthetic(excess, excess_column, seed);
  return scan_ladder(
      nullptr, ladder, [&](Rung& rung) { look_at(curve, rung, 1); },
      [&](const Rung& before, const Rung& past) {
        return ladder.whole ? Crossing{.status = Status::ok}
                            : refine_root(curve, before, past, wanted, 1);
      });
}

TEST(Scan, FindsBothEndsOfAWindowBetweenTwoRungs) {
  for (int seed = 0; seed < seeds; ++seed) {
    const auto found =
        roots_of([](double x) { return 0.04 - std::pow(x - 3, 2); }, {{1, 2, 4, 8}}, seed);
    ASSERT_EQ(found.size(), 2);
    EXPECT_TRUE(agrees(found[0].value, 2.8, 0, tolerance));
    EXPECT_TRUE(agrees(found[1].value, 3.2, 0, tolerance));
  }
}

TEST(Scan, FindsAWindowOfOneInteger) {
  const auto found =
      roots_of([](double x) { return 0.5 - std::pow(x - 41, 2); }, {{8, 16, 32, 64, 128}, true}, 0);
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].value, (Estimate{41, 0}));
  EXPECT_EQ(found[1].value, (Estimate{42, 0}));
}

TEST(Scan, SaysNoneOnlyIfTheRootIsNotStillAhead) {
  const Ladder ladder{{1, 2, 4, 8, 16}};
  const Crossing absent = roots_of([](double x) { return -0.05 - 1 / x; }, ladder, 0).at(0);
  EXPECT_EQ(absent.transition, Transition::none);
  EXPECT_EQ(absent.status, Status::ok);
  EXPECT_EQ(absent.searched, std::pair(1.0, 16.0));
  EXPECT_EQ(roots_of([](double x) { return 0.03 - 1 / x; }, ladder, 0).at(0).status,
            Status::not_converged);
  // Nor if the quantity stays within its noise of 0.
  EXPECT_EQ(roots_of([](double x) { return x < 3 ? -1 : -1e-6; }, ladder, 0).at(0).status,
            Status::not_converged);
}

TEST(Scan, AJumpAcrossZeroIsNoRoot) {
  const Crossing jump = roots_of([](double x) { return x < 2.7 ? -1 : 1; }, {{1, 2, 4}}, 0).at(0);
  EXPECT_EQ(jump.status, Status::not_converged);
  EXPECT_TRUE(agrees(jump.value, 2.7));
}

}  // namespace
}  // namespace cavity::test
