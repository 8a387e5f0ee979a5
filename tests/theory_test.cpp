// The closed forms, against values computed elsewhere and against exact inference.
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

TEST(Theory, CurieWeiss) {
  for (const auto& [beta, field, m, phi, log_z] :
       {std::array{1.5, 0.1, 0.893855197237, 0.896082602766, 10.3922023968},
        {0.8, 0.2, 0.582165825425, 0.764518337614, 9.18443698934}}) {
    const Ising model{.beta = beta, .field = field};
    EXPECT_NEAR(curie_weiss(model).magnetization, m, 1e-11);
    EXPECT_NEAR(curie_weiss(model).free_entropy, phi, 1e-11);
    const CurieWeiss twelve = curie_weiss(model, flags({{"n", 12}}));
    EXPECT_NEAR(twelve.log_z.value_or(0), log_z, 1e-10);
    const Inference listed = exact(model, flags({{"n", 12}, {"complete", 1}}));
    EXPECT_NEAR(twelve.magnetization, value(listed.magnetization), 1e-12);
    EXPECT_NEAR(twelve.energy, value(listed.energy), 1e-12);
    EXPECT_NEAR(twelve.entropy, value(listed.entropy), 1e-12);
  }
  EXPECT_EQ(curie_weiss(Ising{.beta = 1}).magnetization, 0);
  const CurieWeiss large = curie_weiss(Ising{.beta = 50}, flags({{"n", 1e5}}));
  EXPECT_EQ(large.magnetization, 0);
  EXPECT_NEAR(large.abs_magnetization, 1, 1e-12);
  EXPECT_NEAR(large.law.front(), 0.5, 1e-12);
}

TEST(Theory, FiniteTreesAndTheirCanopy) {
  for (const auto& [degree, depth, vertices, log_z] :
       {std::tuple{3, 1, 4, 3.04192548331}, {3, 2, 10, 7.74217243601}, {4, 2, 17, 13.2457746256}}) {
    const Ising model{.beta = 0.4, .field = 0.1};
    const RegularTree tree = regular_tree(model, with(Degree{degree}, {{"tree-depth", depth}}));
    EXPECT_EQ(tree.vertices, vertices);
    EXPECT_NEAR(tree.log_z.value_or(0), log_z, 1e-10);
    EXPECT_NEAR(tree.magnetization,
                value(exact(model, with(Degree{degree}, {{"tree-depth", depth}})).magnetization),
                1e-12);
  }
  for (const auto& [beta, field, phi] : {std::array{0.4, 0.1, 0.784119247437},
                                         {0.8, 0.0, 0.983900740888},
                                         {0.8, 0.05, 0.996755238342}}) {
    const Ising model{.beta = beta, .field = field};
    EXPECT_NEAR(regular_tree(model, Degree{3}).free_entropy, phi, 1e-11);
    const RegularTree deep = regular_tree(model, with(Degree{3}, {{"tree-depth", 5000}}));
    EXPECT_NEAR(deep.free_entropy, phi, 1e-11);
    EXPECT_FALSE(deep.log_z);
  }
}

TEST(Theory, RestrictedAnnealedEntropy) {
  for (const auto& [u, delta, eta] : {std::array{0.5, 0.083990807433, 1.12927752105},
                                      {0.3, 0.0755787428915, 1.14515161663},
                                      {0.1, 0.0441434571614, 1.19271022922},
                                      {0.0, 0.0, 1.2}}) {
    const Annealed found = annealed(Ising{.beta = 0.8}, Degree{3}, u);
    EXPECT_NEAR(found.delta, delta, 1e-11);
    EXPECT_NEAR(found.eta, eta, 1e-10);
  }
}

}  // namespace
}  // namespace cavity::test
