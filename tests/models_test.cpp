// Fixed points and thresholds of the models beyond Potts.
#include <numbers>

#include "host/numerics/bisect.hpp"
#include "host/trees/limit/fixed_point.hpp"
#include "tests/support/channels.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

Threshold threshold(const Model& model, const Ensemble& ensemble, Kind kind, double tolerance) {
  const Threshold found =
      find_threshold(model, ensemble, {.kinds = {kind}, .tolerance = tolerance});
  EXPECT_EQ(found.status, Status::ok);
  return found;
}

Threshold clustering(const Model& model, const Ensemble& ensemble, double tolerance) {
  return threshold(model, ensemble, Kind::reconstruction, tolerance);
}

Broadcast broadcast_of(const Model& model, const Ensemble& ensemble) {
  const Problem problem = problem_of(model, ensemble);
  return problem.facts.broadcast(problem.control);
}

TEST(Models, EveryNumericParameterHasATypedField) {
  const std::vector<Model> full{Potts{2, 0, 0, 0, true, 0, Couplings::pm, 0, 0, 0},
                                Coloring{2, 0, 0, 0},
                                Ising{0, 0, true, Couplings::pm, 0, 0, 0, 0, 0},
                                HardCore{0, 0, 0, 0},
                                Channel{{{0.9, 0.1}, {0.1, 0.9}}, {}, {}, 0, 0, 0, 0},
                                BlockModel{2, 0, 0, {}, {}, 0, true, 0, 0, 0},
                                Ksat{2, 0, 0, 0, 0, 0},
                                Nae{2, 0, 0, 0, 0, 0},
                                Xorsat{2, 0, 0, 0, 0, 0},
                                Ldpc{2, Medium::bec, 0},
                                Factors{0, 0}};
  for (const Model& model : full) {
    for (const Parameter& one : parameters(model)) {
      const bool numeric = !one.of_ensemble && one.type < Parameter::Type::file;
      EXPECT_EQ(model.values.contains(one.name), numeric) << model.name << one.name;
    }
  }
}

TEST(Models, XorsatClustersAndCondensesAtItsExactThresholds) {
  EXPECT_TRUE(agrees(clustering(Xorsat{3}, Alpha{}, 4e-4).threshold, 0.818469160761));
  EXPECT_TRUE(
      agrees(threshold(Xorsat{3}, Alpha{}, Kind::condensation, 4e-4).threshold, 0.917935276658));
  EXPECT_TRUE(agrees(clustering(Xorsat{4}, Alpha{}, 4e-4).threshold, 0.772279839803));
  EXPECT_TRUE(
      agrees(threshold(Xorsat{4}, Alpha{}, Kind::condensation, 4e-4).threshold, 0.976770164878));
  // At degree 3 the complexity is exactly 0.
  EXPECT_EQ(threshold(Xorsat{3}, Degree{}, Kind::condensation, 1).threshold, (Estimate{4, 0}));
}

TEST(Models, LongParitiesFoldCloseToFullOrder) {
  // The least of −ln(1 − x)/(K x^(K − 1)).
  EXPECT_TRUE(agrees(clustering(Xorsat{12}, Alpha{}, 4e-4).threshold, 0.406011971));
  // Half the largest root of x = 1 − exp(−K α x^(K − 1)).
  EXPECT_TRUE(agrees(reconstruct(Xorsat{12}, Alpha{0.408}).psi, 0.490577415));
  EXPECT_EQ(reconstruct(Xorsat{4}, Alpha{0.771}).psi, Estimate{});
}

TEST(Models, NoiseDoesNotHideTheFixedPointOfLongConstraints) {
  const auto solvable = [](const Model& model, const Ensemble& ensemble) {
    Answer answer = Answer::not_yet;
    Runner({}).solve_rows(1, [&](std::size_t, Session& session) {
      answer = is_solvable(session, problem_of(model, ensemble));
      return std::vector<Row>();
    });
    return answer;
  };
  // The least of −ln(1 − x)/(24 x²³) is 0.24163.
  EXPECT_EQ(solvable(Xorsat{24}, Alpha{0.2425}), Answer::yes);
  EXPECT_EQ(solvable(Xorsat{24}, Alpha{0.2405}), Answer::no);
  // Here f = 1 − (1 − f⁵/31)¹²⁶ has a root, so some variables are even frozen.
  EXPECT_EQ(solvable(Nae{6}, Degree{127}), Answer::yes);
}

TEST(Models, NaeSatClustersBeforeKestenStigum) {
  const Threshold found = clustering(Nae{5}, Alpha{}, 0.01);
  EXPECT_TRUE(agrees(found.threshold, 9.465, 0.001));
  EXPECT_EQ(found.transition, Transition::discontinuous);
  EXPECT_EQ(clustering(Nae{3}, Alpha{}, 0.01).transition, Transition::continuous);
}

TEST(Models, APottsMatrixHasThePottsThreshold) {
  // With ε = 0.2 + 0.6 × noise.
  const Threshold named = clustering(Potts{.q = 5}, Children{2}, 3e-5);
  const Estimate eps = named.threshold.value_or(Estimate{});
  const Threshold general = clustering(Channel{.matrix = potts_matrix(5, 0.2)}, Children{2}, 1e-4);
  EXPECT_TRUE(agrees(general.threshold, (eps.value - 0.2) / 0.6, eps.error / 0.6));
  EXPECT_EQ(general.transition, Transition::discontinuous);
}

TEST(Models, OnlyAStronglyAsymmetricChannelBeatsKestenStigum) {
  const Threshold strong =
      clustering(Channel{.matrix = {{0.99, 0.01}, {0.3, 0.7}}}, Children{3}, 1e-3);
  EXPECT_EQ(strong.transition, Transition::discontinuous);
  EXPECT_NEAR(strong.kesten_stigum.value_or(0), 1 - std::numbers::inv_sqrt3 / 0.69, 1e-12);
  EXPECT_GT(strong.threshold.value_or(Estimate{}).value, strong.kesten_stigum.value_or(1) + 0.04);
  const Threshold mild =
      clustering(Channel{.matrix = {{0.9, 0.1}, {0.12, 0.88}}}, Children{3}, 1e-3);
  EXPECT_EQ(mild.transition, Transition::continuous);
  EXPECT_EQ(mild.threshold, (Estimate{mild.kesten_stigum.value_or(0), 0}));
}

TEST(Models, PeriodicAndReducibleChannels) {
  // The two classes alternate, so the class is never lost; the state within one is lost at once.
  const Channel periodic{.matrix = {{0, 0.5, 0.5}, {1, 0, 0}, {1, 0, 0}}};
  for (const int children : {1, 2}) {
    const Reconstruction found = reconstruct(periodic, Children{children});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_TRUE(agrees(found.information, 1));
    EXPECT_TRUE(agrees(found.frozen, 0.5, 1e-7));
  }
  // Each class is closed, and is known if the tree survives.
  const double survival = bisect(1e-3, 1, [](double s) { return s > 1 - std::exp(-2 * s); });
  const Channel closed{.matrix = potts_matrix(2, 0), .priors = {0.25, 0.75}};
  EXPECT_TRUE(agrees(reconstruct(closed, Poisson{2}).psi, survival * 0.375));
}

TEST(Models, TheChannelsInAFieldHaveTheBetheMarginals) {
  EXPECT_TRUE(agrees(reconstruct(HardCore{1}, Degree{3}, {.depth = 1, .enumerate = true}).density,
                     0.241085906719, 1e-12));
  EXPECT_NEAR(broadcast_of(Potts{.q = 4, .beta = 0.8, .field = 0.2}, Degree{3}).law[0],
              0.354995868931, 1e-11);
  for (const double sign : {1, -1}) {
    const Broadcast ising = broadcast_of(Ising{.beta = 0.4, .field = 0.1 * sign}, Degree{3});
    EXPECT_NEAR(ising.law[0] - ising.law[1], sign * 0.468350933649, 1e-11);
    EXPECT_TRUE(ising.exchangeable());
  }
  EXPECT_EQ(clustering(Ising{.field = 0.1}, Degree{3}, 1).transition, Transition::none);
}

TEST(Models, AFieldThatRemovesAColorLeavesThePottsModel) {
  const Threshold found =
      find_threshold(Potts{.q = 3, .field = -20}, Children{2}, {.vary = "beta"});
  EXPECT_EQ(found.transition, Transition::continuous);
  EXPECT_TRUE(agrees(found.threshold, 2 * std::atanh(1 / std::numbers::sqrt2), 1e-8));
}

TEST(Models, ABlockModelWithoutInnerEdgesIsColoring) {
  const BlockModel model{.q = 5, .cin = 0, .cout = 1};
  const Estimate coloring =
      clustering(Coloring{5}, Poisson{}, 0.004).threshold.value_or(Estimate{});
  EXPECT_TRUE(
      agrees(clustering(model, Poisson{}, 0.004).threshold, coloring.value, coloring.error));
  EXPECT_TRUE(
      agrees(threshold(model, Poisson{}, Kind::condensation, 0.004).threshold, 13.23, 0.005));
  // (cin − cout)² = q² c at Kesten–Stigum, where c is the mean degree.
  const ThresholdOptions linear{.kinds = {Kind::kesten_stigum}, .vary = "cin"};
  EXPECT_TRUE(agrees(find_threshold(BlockModel{.q = 2, .cout = 2}, Poisson{4}, linear).threshold, 6,
                     1e-12));
}

TEST(Models, UnequalGroupsHaveAHardPhase) {
  // λ = 1/2, and the smaller group is below the critical size of about 0.21.
  const BlockModel model{.affinity = {{5.5, 0.5}, {0.5, 9.5 / 9}}, .priors = {0.1, 0.9}};
  const std::vector<Point> points{{model, {}}};
  const std::vector<Threshold> found = find_thresholds(
      points, {.kinds = {Kind::reconstruction, Kind::condensation, Kind::kesten_stigum},
               .tolerance = 0.002});
  ASSERT_EQ(found.size(), 3);
  const auto at = [&](int row) { return found[row].threshold.value_or(Estimate{}).value; };
  EXPECT_LT(at(0), 3.9);
  EXPECT_GT(at(1), at(0));
  EXPECT_LT(at(1), 3.95);
  EXPECT_NEAR(at(2), 4, 1e-12);
}

TEST(Models, AWeakStartTellsTheEasyPhaseFromTheHardOne) {
  const auto psi = [](double degree, double init) {
    const Reconstruction found = reconstruct(with(Coloring{5}, {{"init", init}}), Poisson{degree},
                                             {.run = {.population = 4096}});
    EXPECT_EQ(found.status, Status::ok);
    return found.psi.value_or(Estimate{-1, 0});
  };
  EXPECT_GT(psi(14.5, 1).value, 0.7);
  EXPECT_EQ(psi(14.5, 0.02), Estimate{});
  const Estimate easy = psi(18, 1);
  EXPECT_TRUE(agrees(psi(18, 0.02), easy.value, easy.error));
  // For XORSAT, the start f must be the unstable root of f = 1 − exp(−3αf²).
  EXPECT_TRUE(agrees(clustering(with(Xorsat{3}, {{"init", 0.5}}), Alpha{}, 1e-3).threshold,
                     std::numbers::ln2 / 0.75));
}

TEST(Models, RevealedVariablesMoveBothEndsOfXorsatsHardPhase) {
  // f = 1 − (1 − r) exp(−3αf²), so along the branch α = log((1 − r)/(1 − f))/(3f²).
  const auto alpha = [](double f) { return std::log(0.85 / (1 - f)) / (3 * f * f); };
  const auto rises = [&](double f) { return alpha(f + 1e-7) > alpha(f); };
  const Model model = with(Xorsat{3}, {{"reveal", 0.15}});
  const Model blind = with(model, {{"init", 0}});
  EXPECT_TRUE(agrees(clustering(model, Alpha{}, 1e-3).threshold, alpha(bisect(0.5, 0.9, rises))));
  EXPECT_TRUE(agrees(clustering(blind, Alpha{}, 1e-3).threshold, alpha(bisect(0.5, 0.2, rises))));
  EXPECT_TRUE(agrees(reconstruct(blind, Alpha{0.5}).frozen,
                     bisect(0.15, 0.3, [&](double f) { return alpha(f) > 0.5; })));
  EXPECT_EQ(clustering(with(model, {{"reveal", 0.4}}), Alpha{}, 1e-3).transition, Transition::none);
}

TEST(Models, SideInformationLeavesAStrongJumpInPlace) {
  // The ends of the branch α = log((1 − r)/(1 − f))/(k f^(k − 1)), between which nothing can be
  // held.
  EXPECT_TRUE(agrees(clustering(with(Xorsat{3}, {{"reveal", 0.01}}), Alpha{}, 1e-3).threshold,
                     0.81189, 5e-6));
  EXPECT_TRUE(
      agrees(clustering(with(Xorsat{3}, {{"reveal", 0.06}, {"init", 0}}), Alpha{}, 0.03).threshold,
             1.52868));
}

TEST(Models, TheFaintestSeedGrowsAboveKestenStigum) {
  const Ising cold{.beta = 1};
  const Estimate full = reconstruct(cold, Children{3}).psi.value_or(Estimate{});
  EXPECT_TRUE(agrees(reconstruct(with(cold, {{"reveal", 1e-8}, {"init", 0}}), Children{3}).psi,
                     full.value, full.error));
  const ReconstructOptions few{.depth = 60, .run = {.population = 1024}};
  EXPECT_EQ(reconstruct(with(cold, {{"init", 1e-7}}), Children{3}, few).status,
            Status::not_converged);
}

TEST(Models, AShiftRegisterForgetsItsRootAtAnyDegree) {
  const Channel shift{
      .matrix = {{0.5, 0.5, 0, 0}, {0, 0, 0.5, 0.5}, {0.5, 0.5, 0, 0}, {0, 0, 0.5, 0.5}}};
  EXPECT_EQ(clustering(shift, Poisson{}, 1).transition, Transition::none);
  EXPECT_EQ(clustering(shift, Children{}, 1).transition, Transition::none);
}

TEST(Rigidity, IsWhereTheFrozenFractionHasAFixedPoint) {
  const auto rigid = [](const Model& model, const Ensemble& ensemble) {
    return find_threshold(model, ensemble,
                          {.kinds = {Kind::rigidity}, .run = {.population = 1024}});
  };
  const Threshold xorsat = rigid(Xorsat{3}, Alpha{});
  EXPECT_TRUE(agrees(xorsat.threshold, 0.818469160761));
  EXPECT_TRUE(agrees(xorsat.frozen, 0.715331862959));
  // f = (1 − exp(−cf/3))³ is XORSAT's equation at arity 4, with c = 12α.
  for (const Model& model :
       std::vector<Model>{Coloring{4}, Channel{.matrix = potts_matrix(4, 1)}}) {
    EXPECT_TRUE(agrees(rigid(model, Poisson{}).threshold, 12 * 0.772279839803));
    EXPECT_EQ(rigid(model, Children{}).threshold, (Estimate{9, 0}));
  }
  const Channel nae{.kernels = {{1, {normalized({0, 1, 1, 1}), normalized({1, 1, 1, 0})}}}};
  for (const Model& model : std::vector<Model>{Nae{3}, nae}) {
    EXPECT_TRUE(agrees(rigid(model, Alpha{}).threshold, 3 * 0.818469160761));
  }
  const Threshold percolation = rigid(Coloring{2}, Poisson{});
  EXPECT_TRUE(agrees(percolation.threshold, 1));
  EXPECT_EQ(percolation.transition, Transition::continuous);
  EXPECT_EQ(rigid(Nae{3, 50.0}, Alpha{}).transition, Transition::none);
  EXPECT_EQ(rigid(Channel{.matrix = {{0.5, 0.5}, {1, 0}}}, Poisson{}).transition, Transition::none);
}

}  // namespace
}  // namespace cavity::test
