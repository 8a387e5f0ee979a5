// Every backend against truth that shares no code with it.
#include <array>

#include "host/numerics/statistics.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "tests/support/enumeration.hpp"
#include "tests/support/finite_depth.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

namespace observable = kernels::observable;

/// Float32 rounding, for values that have no sampling noise.
constexpr double rounding = 3e-7;

class Truth : public OnBackend {
 protected:
  static Reconstruction at_depth(const Model& model, const Ensemble& ensemble, int depth,
                                 Root root = Root::offspring, int population = 8192) {
    return reconstruct(
        model, ensemble,
        {.depth = depth, .root = root, .run = {.backend = GetParam(), .population = population}});
  }

  /// Without the redraw, `reference` has more bias and more noise where Ψ is small.
  static Means stationary(const Problem& problem, std::uint32_t warmup,
                          std::uint32_t reference_members = 2048) {
    const kernels::Schedule schedule{warmup, 1, 32, 4};
    const std::uint32_t members = GetParam() == Backend::reference ? reference_members : 2048;
    return replica_means(
        run_tasks({.backend = GetParam()}, replica_tasks(problem, 12, members, schedule, Key())), 0,
        1);
  }
};

TEST_P(Truth, FiniteDepthValues) {
  for (const DepthCase& c : depth_cases()) {
    const auto q = static_cast<int>(c.matrix.size());
    const bool potts = c.matrix[0][0] == c.matrix[1][1];
    const Model model =
        potts ? Model(Potts{.q = q, .eps = 1 - c.matrix[0][0]}) : Channel{.matrix = c.matrix};
    for (int depth = 1; depth <= 3; ++depth) {
      SCOPED_TRACE(testing::Message() << "q " << q << ", depth " << depth);
      const Reconstruction found = at_depth(model, Children{c.children}, depth);
      const auto [information, psi, tv] = c.information_psi_tv[depth - 1];
      EXPECT_EQ(found.status, Status::ok);
      EXPECT_TRUE(agrees(found.information, information));
      EXPECT_TRUE(agrees(found.psi, psi));
      EXPECT_TRUE(agrees(found.tv, tv));
      EXPECT_LT(error_of(found.psi), 2e-3);
    }
  }
}

TEST_P(Truth, EveryObservableMatchesEnumerationOnAnIrregularTree) {
  const DegreeLaw degrees{{0, 0.1}, {1, 0.2}, {2, 0.3}, {3, 0.4}};
  const DegreeLaw offspring{{0, 0.1}, {1, 0.3}, {2, 0.6}};
  // Compiled-in and run-time alphabets, both sides, hard and soft.
  for (const auto& [q, eps, depth] :
       {std::tuple{3, 0.2, 2}, {3, 1.0, 2}, {3, 0.9, 1}, {2, 0.0, 3}, {4, 0.95, 1}, {9, 0.3, 1}}) {
    const Enumeration exact(q, eps);
    Law children = exact.leaves();
    for (int level = 1; level < depth; ++level) children = exact.merge(children, offspring);
    for (const Root root : {Root::offspring, Root::vertex}) {
      SCOPED_TRACE(testing::Message() << "q " << q << ", eps " << eps << ", root " << int(root));
      const auto truth =
          exact.moments(exact.merge(children, root == Root::vertex ? degrees : offspring));
      const Reconstruction found =
          at_depth(Potts{.q = q, .eps = eps}, Degrees{degrees}, depth, root);
      EXPECT_TRUE(agrees(found.psi, truth.psi, rounding));
      EXPECT_TRUE(agrees(found.information, truth.information, rounding));
      EXPECT_TRUE(agrees(found.tv, truth.tv, rounding));
      EXPECT_TRUE(agrees(found.frozen, truth.frozen, rounding));
      EXPECT_TRUE(agrees(found.accuracy, truth.accuracy, rounding));
      if (eps == 0.2) continue;  // too many cases to list
      EXPECT_TRUE(agrees(found.complexity,
                         exact.complexity(exact.merge(children, offspring), degrees), 0, 4e-3));
      EXPECT_LT(error_of(found.complexity), 0.01);
    }
  }
}

TEST_P(Truth, StationaryValues) {
  for (const auto& [q, children, eps, psi, warmup] : {std::tuple{5, 2, 0.22, 0.1482, 128U},
                                                      {4, 9, 0.995, 0.6193, 32U},
                                                      {3, 6, 0.97, 0.5095, 32U},
                                                      {3, 20, 0.49, 0.2898, 32U}}) {
    const Means fields = stationary(problem_of(Potts{.q = q, .eps = eps}, Children{children}),
                                    warmup, children == 2 ? 16384 : 4096);
    EXPECT_TRUE(agrees(fields[kernels::column::order], psi, 2.5e-4)) << q << " " << children;
    EXPECT_LT(fields[kernels::column::order].error, 2e-3);
    EXPECT_TRUE(estimators_agree(fields));
  }
}

TEST_P(Truth, TheControlVariateHasMeanZero) {
  if (GetParam() == Backend::reference) GTEST_SKIP() << "the plain algorithm has none";
  // Few children, more than one rescaling, and padded ones on the other side.
  for (const Problem& problem : {problem_of(Potts{.q = 5, .eps = 0.23}, Children{2}),
                                 problem_of(Potts{.q = 9, .eps = 0.7}, Children{20}),
                                 problem_of(Potts{.q = 3, .eps = 0.9}, Poisson{8})}) {
    const Estimate variate =
        stationary(problem, 8, 1024)[problem.rule.column_named("variate").value_or(-1)];
    EXPECT_TRUE(agrees(variate, 0));
    EXPECT_GT(variate.error, 0);
    EXPECT_LT(variate.error, 0.01);
  }
}

TEST_P(Truth, TheComplexityChangesAsItsConjugatesSay) {
  // Simpson's rule over three fixed points, for dΣ = −scale × conjugate × d(parameter).
  const auto expect_consistent = [](const std::array<Problem, 3>& problems, int conjugate,
                                    double scale_times_span) {
    std::vector<Means> points;
    points.reserve(problems.size());
    for (const Problem& problem : problems) points.push_back(stationary(problem, 16, 1024));
    const auto g = [&](int i) { return points[i][column_of(conjugate)]; };
    const Estimate first = points[0][column_of(observable::complexity)];
    const Estimate last = points[2][column_of(observable::complexity)];
    const Estimate change{last.value - first.value, std::hypot(first.error, last.error)};
    const double weight = scale_times_span / 6;
    EXPECT_TRUE(agrees(change, -weight * (g(0).value + 4 * g(1).value + g(2).value),
                       weight * std::hypot(g(0).error, 4 * g(1).error, g(2).error),
                       0.05 * std::abs(change.value)));
  };
  const auto potts = [](double eps, const Ensemble& ensemble) {
    return problem_of(Potts{.q = 3, .eps = eps}, ensemble);
  };
  expect_consistent({potts(0.2, Poisson{4}), potts(0.2, Poisson{5}), potts(0.2, Poisson{6})},
                    observable::degree_conjugate, 0.5 * 2);
  // Half the degree, times the change of 0.15 in λ.
  expect_consistent({potts(0.2, Degree{5}), potts(0.15, Degree{5}), potts(0.1, Degree{5})},
                    observable::rule_conjugate, 2.5 * 0.15);
  const auto noisy = [](double noise) {
    return problem_of(Channel{.matrix = {{0.95, 0.05}, {0.1, 0.9}}, .noise = noise}, Degree{5});
  };
  expect_consistent({noisy(0.2), noisy(0.1), noisy(0)}, observable::rule_conjugate, 2.5 * 0.2);
  expect_consistent({problem_of(Nae{3}, Poisson{7}), problem_of(Nae{3}, Poisson{8}),
                     problem_of(Nae{3}, Poisson{9})},
                    observable::degree_conjugate, 0.5 * 2);
}

TEST_P(Truth, OnlyAConstraintFreezesAMember) {
  // The frozen fraction solves f = (1 − exp(−c f / 3))³.
  const int frozen = column_of(observable::frozen);
  EXPECT_EQ(stationary(problem_of(Coloring{4}, Poisson{9.15}), 64)[frozen].value, 0);
  EXPECT_TRUE(agrees(stationary(problem_of(Coloring{4}, Poisson{9.7}), 32)[frozen], 0.7738, 5e-5));
  const Potts cold{.q = 4, .beta = 1000, .antiferro = true};
  EXPECT_EQ(at_depth(cold, Children{12}, 2, Root::offspring, 256).frozen, Estimate{});
}

TEST_P(Truth, LongProductsAndLargeAlphabets) {
  // So many children leave no doubt about the root.
  for (const auto& [q, eps, children] :
       {std::tuple{128, 0.01, 40}, {128, 0.0, 3}, {3, 1.0, 2000}, {2, 0.3, 2000}}) {
    const Reconstruction found =
        at_depth(Potts{.q = q, .eps = eps}, Children{children}, 1, Root::offspring, 256);
    EXPECT_TRUE(agrees(found.psi, 1 - 1.0 / q, rounding)) << q;
    EXPECT_TRUE(agrees(found.information, std::log2(q), 10 * rounding)) << q;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Truth, testing::ValuesIn(backends_under_test()), backend_name);

}  // namespace
}  // namespace cavity::test
