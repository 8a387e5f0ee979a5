// Bounds against independently computed values, and against one another.
#include <array>
#include <numbers>

#include "tests/support/channels.hpp"
#include "tests/support/enumeration.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

constexpr double none = -1;

TEST(Bounds, ForPotts) {
  struct Case {
    int q;
    int children;
    bool antiferro;
    std::array<double, 4> values;
  };
  const std::vector<Case> cases{
      {5, 2, false, {0.234314575051, 0.302640754718, 0.2349071, none}},
      {5, 3, false, {0.338119784648, 0.417124888224, 0.3388737, 0.1904762}},
      {5, 4, false, {0.4, 0.48, 0.4008142, 0.2904644}},
      {5, 7, false, {0.497628421593, 0.571428571429, 0.4984738, 0.4111312}},
      {5, 15, false, {0.593440888202, 0.652384398088, 0.5942242, 0.5396584}},
      {7, 2, false, {0.251051330412, 0.345774492529, 0.2536881, none}},
      {7, 4, false, {0.428571428571, 0.53908570656, 0.4324958, 0.3076923}},
      {10, 2, false, {0.263603896932, 0.38325083519, 0.2697704, none}},
      {15, 2, false, {0.273367004226, 0.416519469082, 0.2847165, none}},
      {4, 8, true, {1.01516504294, 0.915521665976, none, none}},
      {4, 9, true, {1.0, 0.907166744694, 0.9929831, none}},
      {4, 10, true, {0.987170824513, 0.9, 0.9830395, none}},
      {4, 11, true, {0.976133508433, 0.893761042024, 0.9736265, 0.9973596}},
      {4, 12, true, {0.966506350946, 0.888263403153, 0.9649764, 0.9894592}},
      {4, 15, true, {0.94364916731, 0.875, 0.9433811, 0.9690236}},
      {4, 18, true, {0.926776695297, 0.865016610196, 0.9267767, 0.9526341}},
      {5, 13, true, {1.02188007849, 0.923076923077, 0.9998255, none}},
      {5, 14, true, {1.01380899353, 0.919164119336, 0.995545, none}},
      {5, 15, true, {1.0065591118, 0.915615601912, 0.9909228, none}},
      {5, 20, true, {0.9788854382, 0.901771701227, 0.9699075, 0.9858068}},
      {6, 17, true, {1.0354463542, 0.934821937107, none, none}},
      {6, 20, true, {1.01967233146, 0.927920134388, 0.9954619, none}}};
  for (const auto& [q, children, antiferro, values] : cases) {
    SCOPED_TRACE(testing::Message() << "q " << q << ", " << children << " children");
    const Bounds found = bounds(Potts{.q = q, .antiferro = antiferro}, Children{children});
    EXPECT_NEAR(found.kesten_stigum.value_or(none), values[0], 1e-11);
    EXPECT_NEAR(found.mossel_peres.value_or(none), values[1], 1e-11);
    EXPECT_NEAR(found.variational.value_or(none), values[2], 1e-7);
    EXPECT_NEAR(found.majority.value_or(none), values[3], 1e-7);
    EXPECT_EQ(found.variational_is_proved, antiferro);
  }
}

TEST(Bounds, ForColoring) {
  // The table is in edges per vertex.
  for (const auto& [q, core, upper, lower] : std::vector<std::tuple<int, double, double, double>>{
           {3, 1.67545943576, 2.70951129135, 1.38629436112},
           {4, 2.57470137349, 4.81884167931, 3.295836866},
           {5, 3.39963774431, 7.21256743901, 5.54517744448},
           {6, 4.18267038502, 9.82746911959, 8.04718956217}}) {
    const Bounds found = bounds(Coloring{q}, Poisson{});
    const ColoringBounds graph = found.coloring.value_or(ColoringBounds{});
    EXPECT_NEAR(graph.core, 2 * core, 1e-9);
    EXPECT_NEAR(graph.first_moment, 2 * upper, 1e-9);
    EXPECT_NEAR(graph.second_moment, 2 * lower, 1e-9);
    EXPECT_NEAR(found.mossel_peres.value_or(none), q - 1, 1e-8);
    EXPECT_FALSE(found.variational_is_proved);
  }
  // At equality no bound holds: 3 colors are not solvable with 4 children.
  for (const auto& [q, children] : {std::pair{3, 5}, {4, 9}, {5, 13}, {6, 19}}) {
    EXPECT_EQ(bounds(Coloring{q}, Children{}).variational, children);
  }
}

TEST(Bounds, TheCurveIsTheComplexityOfItsTrialLaw) {
  const DegreeLaw degrees{{1, 0.2}, {3, 0.5}, {4, 0.3}};
  for (const double eps : {0.1, 0.95, 1.0}) {
    for (const TrialComplexity& trial :
         variational_curve(Potts{.q = 3, .eps = eps}, Degrees{degrees}, {0, 0.2, 0.6})) {
      Law law;
      for (int x = 0; x < 3; ++x) {
        std::vector eta(3, trial.mu / 2);
        eta[x] = 1 - trial.mu;
        law[eta] = 1.0 / 3;
      }
      EXPECT_NEAR(trial.complexity, Enumeration(3, eps).complexity(law, degrees), 1e-10);
    }
  }
}

TEST(Bounds, AnyFrustratedKernelHasAVariationalBound) {
  // So close to coloring that the bound is the same, but summed in another way.
  Matrix matrix = potts_matrix(4, 1);
  for (const auto& [x, y, shift] :
       {std::tuple{0, 1, 1e-9}, {2, 3, 1e-9}, {0, 2, -1e-9}, {1, 3, -1e-9}}) {
    matrix[x][y] = matrix[y][x] += shift;
  }
  const Bounds found = bounds(Channel{.matrix = matrix}, Children{10});
  EXPECT_NEAR(found.variational.value_or(none), 4 * (1 - 0.9830395), 4e-7);
  EXPECT_TRUE(found.variational_is_proved);
  EXPECT_FALSE(found.mossel_peres);
  EXPECT_NEAR(bounds(Channel{.matrix = matrix}, Poisson{10}).variational.value_or(none),
              bounds(Channel{.matrix = potts_matrix(4, 1)}, Poisson{10}).variational.value_or(0),
              1e-7);
  EXPECT_EQ(bounds(Channel{.matrix = matrix}, Children{5000}).skipped,
            std::vector<std::string>{"variational"});

  // Where Σ < 0 at μ = 0, the bound must hold, and μ = 0 is the law of the leaves.
  const Matrix cycle{
      {0, 0.4, 0.2, 0.4}, {0.4, 0, 0.4, 0.2}, {0.2, 0.4, 0, 0.4}, {0.4, 0.2, 0.4, 0}};
  EXPECT_LT(variational_curve(Channel{.matrix = cycle}, Children{9}, {0}).front().complexity, 0);
  EXPECT_GT(bounds(Channel{.matrix = cycle}, Children{9}).variational.value_or(none), 0);
}

TEST(Bounds, MajorityOnAPoissonTreeIsTheLimitOfItsDegreeLaws) {
  DegreeLaw law;
  double term = std::exp(-6.0);
  for (int children = 0; children < 36; term *= 6.0 / ++children) law[children] = term;
  EXPECT_NEAR(bounds(Potts{.q = 3}, Poisson{6}).majority.value_or(none),
              bounds(Potts{.q = 3}, Offspring{law}).majority.value_or(0), 1e-7);
}

TEST(Bounds, KestenStigumForAnyChannel) {
  const auto linear = [](const Model& model) {
    return bounds(model, Poisson{}).kesten_stigum.value_or(none);
  };
  // The eigenvalues of this rotation are 1 and 0.2 + 0.8 exp(±2πi/3).
  EXPECT_NEAR(linear(Channel{.matrix = {{0.2, 0.8, 0}, {0, 0.2, 0.8}, {0.8, 0, 0.2}}}), 1 / 0.52,
              1e-12);
  EXPECT_NEAR(linear(Channel{.kernels = {{0.5, potts_matrix(3, 0.2)}, {0.5, potts_matrix(3, 1)}}}),
              2 / (0.49 + 0.25), 1e-12);
  // Each child of this factor has the eigenvalue 6/7 − 1/3.
  EXPECT_NEAR(linear(Channel{.kernels = {{1, symmetric_triple()}}}),
              1 / (2 * std::pow(11.0 / 21, 2)), 1e-12);
  EXPECT_NEAR(bounds(Nae{5}, Alpha{}).kesten_stigum.value_or(none), 11.25, 1e-12);
  EXPECT_EQ(linear(Xorsat{3}), none);
  const double a = 1 / std::numbers::sqrt2;
  EXPECT_NEAR(bounds(HardCore{}, Degree{3}).kesten_stigum.value_or(none), a / std::pow(1 - a, 3),
              1e-10);
}

}  // namespace
}  // namespace cavity::test
