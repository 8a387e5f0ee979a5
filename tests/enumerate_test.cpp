// `--enumerate`, against tabulated values and against sums over every configuration of a tree.
#include <numbers>

#include "tests/support/enumeration.hpp"
#include "tests/support/finite_depth.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

double value(const std::optional<Estimate>& estimate) { return estimate ? estimate->value : NAN; }

Reconstruction exactly(const Model& model, const Ensemble& ensemble, int depth) {
  return reconstruct(model, ensemble, {.depth = depth, .history = true, .enumerate = true});
}

TEST(Enumerate, TabulatedValues) {
  for (const DepthCase& c : depth_cases()) {
    const Reconstruction found = exactly(Channel{.matrix = c.matrix}, Children{c.children}, 3);
    ASSERT_EQ(found.history.size(), 3);
    for (std::size_t level = 0; level < 3; ++level) {
      const auto [information, psi, tv] = c.information_psi_tv[level];
      EXPECT_NEAR(value(found.history[level].information), information, 1e-10);
      EXPECT_NEAR(value(found.history[level].psi), psi, 1e-10);
      EXPECT_NEAR(value(found.history[level].tv), tv, 1e-10);
    }
  }
}

TEST(Enumerate, TheComplexityOfItsDefinition) {
  const DegreeLaw degrees{{0, 0.1}, {1, 0.2}, {2, 0.3}, {3, 0.4}};
  const Enumeration plain(3, 0.9);
  const Law law = plain.merge(plain.leaves(), {{0, 0.1}, {1, 0.3}, {2, 0.6}});
  EXPECT_NEAR(value(exactly(Potts{.q = 3, .eps = 0.9}, Degrees{degrees}, 1).complexity),
              plain.complexity(law, degrees), 1e-12);
  // With every variable frozen, XORSAT has 2^(n (1 − α)) clusters, and here α = 2/3.
  EXPECT_NEAR(value(exactly(Xorsat{3}, Degree{2}, 2).complexity), std::log(2) / 3, 1e-12);
}

TEST(Enumerate, AOneToManyKernelByBayesRule) {
  std::mt19937_64 random(3);
  const Matrix rows = random_rows(3, 2, random);
  const std::vector prior{0.2, 0.3, 0.5};
  // The root has two children, and the leaves are the two pairs below them.
  double psi = 0;
  for (int leaves = 0; leaves < 81; ++leaves) {
    std::vector<double> joint(3);
    for (int x = 0; x < 3; ++x) {
      for (int pair = 0; pair < 9; ++pair) {
        joint[x] +=
            prior[x] * rows[x][pair] * rows[pair / 3][leaves / 9] * rows[pair % 3][leaves % 9];
      }
    }
    const double chance = sum_of(joint);
    for (int x = 0; x < 3 && chance > 0; ++x)
      psi += chance * std::pow(joint[x] / chance - prior[x], 2);
  }
  EXPECT_NEAR(value(exactly(Channel{.kernels = {{1, rows}}, .priors = prior}, Children{1}, 2).psi),
              psi, 1e-13);
}

TEST(Enumerate, SideInformationOnAChain) {
  // The nearest revealed vertex tells all that can be known, and λ = 0.8.
  const double psi = 0.5 * (0.3 + 0.7 * 0.3 * 0.64 + 0.49 * 0.5 * 0.64 * 0.64);
  const Potts chain{.q = 2, .eps = 0.1};
  EXPECT_NEAR(value(exactly(with(chain, {{"reveal", 0.3}, {"init", 0.5}}), Children{1}, 2).psi),
              psi, 1e-13);
  // The tilt multiplies the odds 9 or 1/9 by e.
  const auto share = [](double odds) { return 1 / (1 + 1 / (std::numbers::e * odds)); };
  const Reconstruction tilted = exactly(with(chain, {{"tilt", 1}}), Children{1}, 1);
  EXPECT_NEAR(value(tilted.overlap), 0.9 * share(9) + 0.1 * share(1.0 / 9) - 0.5, 1e-13);
  EXPECT_NEAR(value(tilted.accuracy), 0.9, 1e-13);
  EXPECT_FALSE(tilted.complexity);
}

TEST(Enumerate, RefusesWhatIsTooLarge) {
  for (const Ensemble& ensemble :
       std::vector<Ensemble>{Children{2}, Poisson{3}, Children{10'000}}) {
    EXPECT_TRUE(mentions(
        message_of<InputError>([&] { exactly(Potts{.q = 5, .eps = 0.2}, ensemble, 1000); }),
        "too many values"));
  }
}

}  // namespace
}  // namespace cavity::test
