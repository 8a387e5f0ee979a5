// Replica-symmetric solutions, surveys, and the thresholds that they give.
#include "host/trees/limit/relaxation.hpp"
#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

Threshold threshold(const Model& model, const Ensemble& ensemble, Kind kind,
                    const std::string& vary = "", std::optional<double> tolerance = {}) {
  Threshold found = find_threshold(model, ensemble, {{kind}, vary, tolerance});
  EXPECT_EQ(found.status, Status::ok);
  return found;
}

TEST(Symmetric, RegularGraphsToFullPrecision) {
  for (const auto& [beta, field, phi, m, correlation] :
       {std::array{0.4, 0.1, 0.835806320093, 0.468350933649, 0.483248869584},
        {0.8, 0.0, 1.21225855915, 0.960701697867, 0.942439686436}}) {
    const SymmetricSolution found =
        replica_symmetric(Ising{.beta = beta, .field = field}, Degree{3});
    EXPECT_EQ(found.method, Method::exact);
    EXPECT_NEAR(value(found.free_entropy), phi, 1e-11);
    EXPECT_NEAR(value(found.magnetization), m, 1e-11);
    EXPECT_NEAR(value(found.energy), -1.5 * correlation, 1e-11);
    EXPECT_NEAR(value(found.entropy), phi - 1.5 * beta * correlation - field * m, 1e-11);
  }
  const SymmetricSolution potts =
      replica_symmetric(Potts{.q = 4, .beta = 0.8, .field = 0.2}, Degree{3});
  EXPECT_NEAR(value(potts.free_entropy), 1.847088335564, 1e-11);
  EXPECT_NEAR(value(potts.magnetization), (4 * 0.354995868931 - 1) / 3, 1e-11);
  const SymmetricSolution hard = replica_symmetric(HardCore{1}, Degree{3});
  EXPECT_NEAR(value(hard.free_entropy), 0.435434282723, 1e-11);
  EXPECT_NEAR(value(hard.density), 0.241085906719, 1e-11);
  // Plain iteration oscillates about ν = 1/(1 + λν²) = 1/100.
  const SymmetricSolution packed = replica_symmetric(HardCore{990'000}, Degree{3});
  EXPECT_NEAR(value(packed.density), 0.99 / 1.99, 1e-12);
  EXPECT_NEAR(value(packed.stability), 2 * 0.99 * 0.99, 1e-12);
}

TEST(Symmetric, TheDefaultStartIsTheEquilibrium) {
  const auto m = [](const Model& model, Boundary start) {
    return value(replica_symmetric(model, Degree{3}, {start}).magnetization);
  };
  const Ising against{.beta = 0.8, .field = -0.01};
  EXPECT_LT(m(against, Boundary::automatic), -0.96);
  EXPECT_LT(m(against, Boundary::free), -0.96);
  EXPECT_GT(m(against, Boundary::plus), 0.95);
  EXPECT_EQ(m(Ising{.beta = 0.8}, Boundary::free), 0);
  // The two phases coexist at 2.0024.
  EXPECT_GT(m(Potts{.q = 10, .beta = 2.002}, Boundary::plus), 0.6);
  EXPECT_EQ(m(Potts{.q = 10, .beta = 2.002}, Boundary::automatic), 0);
  EXPECT_GT(m(Potts{.q = 10, .beta = 2.003}, Boundary::automatic), 0.6);
}

TEST(Symmetric, AgreesWithBeliefPropagationOnLargeGraphs) {
  for (const auto& [model, ensemble] :
       {std::pair<Model, Ensemble>{Ising{.beta = 0.5, .field = 0.1}, Poisson{3}},
        {Ising{.beta = 0.5, .field = 0.3, .antiferro = true}, Poisson{3}},
        {Ising{.beta = 0.6, .field = 0.3, .couplings = Couplings::gaussian, .random_field = 0.5},
         Poisson{3}},
        {Potts{.q = 3, .beta = 0.9, .field = 0.1}, Degrees{{{1, 0.5}, {2, 0.3}, {12, 0.2}}}},
        {HardCore{3}, Poisson{4}},
        {Ksat{3, 3.0}, Alpha{3}}}) {
    SCOPED_TRACE(model.name);
    const SymmetricSolution tree = replica_symmetric(model, ensemble);
    const Inference graphs = belief_propagation(
        model, sized(ensemble, model.name == "ksat" ? 4000 : 10'000), {.on = {.instances = 16}});
    ASSERT_EQ(tree.status, Status::ok);
    ASSERT_EQ(graphs.status, Status::ok);
    EXPECT_LT(value(tree.stability), 1);
    for (const auto& [ours, theirs] : {std::pair{tree.free_entropy, graphs.free_entropy},
                                       {tree.energy, graphs.energy},
                                       {tree.entropy, graphs.entropy},
                                       {tree.magnetization, graphs.magnetization},
                                       {tree.density, graphs.density}}) {
      if (!theirs) continue;
      EXPECT_TRUE(agrees(ours, theirs->value, theirs->error));
      EXPECT_LT(theirs->error, 5e-3);
    }
  }
}

TEST(Symmetric, TheFreeEntropyRisesWithTheFieldAsTheMagnetizationSays) {
  const auto at = [](double field) {
    return replica_symmetric(Ising{.beta = 0.4, .field = field}, Poisson{3});
  };
  const std::array found{at(0.1), at(0.15), at(0.2)};
  // Simpson's rule is good to 1e-6 here.
  const double rise = 0.1 / 6 *
                      (value(found[0].magnetization) + 4 * value(found[1].magnetization) +
                       value(found[2].magnetization));
  EXPECT_TRUE(agrees(found[2].free_entropy, value(found[0].free_entropy) + rise,
                     error_of(found[0].free_entropy)));
  EXPECT_LT(error_of(found[2].free_entropy), 1e-4);
}

TEST(Symmetric, Extremes) {
  // The giant component is aligned, and each finite tree is one free spin.
  const double outside = 0.0595202092;
  const SymmetricSolution cold = replica_symmetric(Ising{.beta = 50}, Poisson{3});
  EXPECT_TRUE(agrees(cold.magnetization, 1 - outside));
  EXPECT_TRUE(agrees(cold.entropy, std::numbers::ln2 * (outside - 1.5 * outside * outside)));
  EXPECT_TRUE(agrees(cold.energy, -1.5));
  // Perturbations pass only through finite subtrees, and in 2-SAT along chains of implications.
  EXPECT_TRUE(agrees(cold.stability, 3 * outside, 0, 0.08));
  EXPECT_TRUE(agrees(replica_symmetric(Ksat{2}, Alpha{0.5}).stability, 0.5, 0, 0.13));
  // Nearly the largest independent set, whose size Karp and Sipser give below mean degree e.
  const double w = 0.8526055020 / 2;
  EXPECT_TRUE(agrees(replica_symmetric(HardCore{1e6}, Poisson{2}).density, w + w * w));
  // Nearly the Curie–Weiss model, up to terms in 1/1000.
  const SymmetricSolution dense =
      replica_symmetric(Ising{.beta = 0.0015, .field = 0.1}, Poisson{1000});
  EXPECT_EQ(dense.status, Status::ok);
  EXPECT_NEAR(value(dense.magnetization), 0.893855, 1e-3);
  EXPECT_NEAR(value(dense.free_entropy), 0.896083, 1e-3);
  EXPECT_EQ(replica_symmetric(Ksat{3}, Alpha{6}).status, Status::not_converged);
}

TEST(Symmetric, KsatAgreesWithTheReference) {
  const auto stationary = [](const Problem& problem, Backend backend, std::uint32_t members) {
    return replica_means(
        run_tasks({.backend = backend}, replica_tasks(problem, 12, members, {24, 1, 16}, Key())), 0,
        1);
  };
  for (const Problem& problem :
       {make_survey({Ksat{3}, Alpha{4.3}}, 1), problem_of(Ksat{3}, Alpha{4.2}),
        problem_of(Ksat{3, 3.0}, Alpha{6})}) {
    const Means ours = stationary(problem, Backend::cpu, 4096);
    const Means plain = stationary(problem, Backend::reference, 2048);
    EXPECT_GT(ours[kernels::column::order].value, 0.3);
    for (std::size_t f = kernels::column::order; f < ours.size(); ++f) {
      const auto observable = static_cast<int>(f) - kernels::column::order;
      // A survey has only its order parameter and its complexity.
      if (!problem.carried() && observable != thermal::order && observable != thermal::bethe)
        continue;
      EXPECT_TRUE(agrees(ours[f], plain[f].value, plain[f].error + 1e-7)) << observable;
    }
  }
}

TEST(Symmetric, CarriedPriorsGiveTheComplexityOfTheRegularTree) {
  const Potts model{.q = 3, .temperature = 0, .antiferro = true, .field = 0.3};
  const ReconstructOptions options{.run = {.population = 16384}};
  const Reconstruction regular = reconstruct(model, Children{5}, options);
  const Reconstruction carried = reconstruct(model, Offspring{{{5, 1}, {6, 1e-12}}}, options);
  EXPECT_EQ(carried.status, Status::ok);
  EXPECT_LT(value(regular.complexity), -0.1);
  EXPECT_TRUE(agrees(carried.complexity, value(regular.complexity), error_of(regular.complexity)));
  EXPECT_TRUE(agrees(carried.psi, value(regular.psi), error_of(regular.psi)));
}

TEST(Symmetric, BelowTheThresholdOnlyThePriorsRemain) {
  for (const auto& [model, graph] : {std::pair{HardCore{2}, Poisson{3}}, {{1e6}, {1}}}) {
    const Reconstruction found = reconstruct(model, graph);
    const Estimate density = replica_symmetric(model, graph).density.value_or(Estimate{});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_EQ(value(found.psi), 0);
    EXPECT_TRUE(agrees(found.density, density.value, density.error));
  }
}

TEST(PhaseDiagram, LinearInstabilitiesInZeroField) {
  const Degrees law{{{2, 0.5}, {5, 0.5}}};
  const double children = 22.0 / 7;
  EXPECT_NEAR(value(threshold(Ising{}, law, Kind::ferromagnetic).threshold),
              std::atanh(1 / children), 1e-12);
  const Ising signs{.couplings = Couplings::pm};
  EXPECT_NEAR(value(threshold(signs, law, Kind::spin_glass).threshold),
              std::atanh(1 / std::sqrt(children)), 1e-12);
  EXPECT_EQ(threshold(signs, law, Kind::ferromagnetic).transition, Transition::none);
  const double degree = value(
      threshold(Ising{.beta = 0.7, .couplings = Couplings::gaussian}, Poisson{}, Kind::spin_glass)
          .threshold);
  double square = 0;
  for (int i = -800; i <= 800; ++i)
    square += std::pow(std::tanh(0.007 * i), 2) * std::exp(-i * i / 2e4) / 100;
  EXPECT_NEAR(degree * square / std::sqrt(2 * std::numbers::pi), 1, 1e-10);
  EXPECT_EQ(value(threshold(Coloring{4}, Degree{}, Kind::spin_glass).threshold), 11);
}

TEST(PhaseDiagram, PopulationsFindWhatIsKnownOnRegularGraphs) {
  const Offspring nearly{{{2, 1}, {3, 1e-3}}};
  const Potts potts{.q = 10};
  const double spinodal = std::log(7);
  const double coexistence = std::log(8 / (std::cbrt(9) - 1));
  EXPECT_NEAR(value(threshold(potts, Degree{3}, Kind::spinodal, "beta").threshold), spinodal,
              1e-12);
  EXPECT_NEAR(value(threshold(potts, Degree{3}, Kind::coexistence, "beta").threshold), coexistence,
              1e-12);
  // One vertex in a thousand has another child, which moves them by less than that share.
  EXPECT_NEAR(value(threshold(potts, nearly, Kind::spinodal, "beta").threshold), spinodal, 2e-3);
  EXPECT_NEAR(value(threshold(potts, nearly, Kind::coexistence, "beta").threshold), coexistence,
              2e-3);
  const Ising in_field{.field = 0.5, .antiferro = true};
  const double glass = value(threshold(in_field, Degree{3}, Kind::kesten_stigum).threshold);
  EXPECT_NEAR(value(threshold(in_field, Degree{3}, Kind::spin_glass).threshold), glass, 1e-9);
  EXPECT_NEAR(
      value(threshold(Ising{.beta = glass, .antiferro = true}, Degree{3}, Kind::spin_glass, "field")
                .threshold),
      0.5, 1e-7);
  EXPECT_NEAR(
      value(threshold(Ising{.random_field = 0.01}, Degree{3}, Kind::ferromagnetic).threshold),
      std::atanh(0.5), 3e-4);
}

TEST(PhaseDiagram, SpinGlassInAField) {
  // Parisi, Ricci-Tersenghi and Rizzo 2014: T = 0.73536 where the field's energy is 0.7.
  const Ising model{.field = 0.7 / 0.73536, .couplings = Couplings::pm};
  EXPECT_TRUE(agrees(threshold(model, Degree{4}, Kind::spin_glass, "temperature", 5e-4).threshold,
                     0.73536));
}

TEST(PhaseDiagram, Satisfiability) {
  EXPECT_TRUE(
      agrees(threshold(Coloring{3}, Poisson{}, Kind::satisfiability).threshold, 4.687, 3e-4));
  EXPECT_TRUE(agrees(threshold(Nae{5}, Alpha{}, Kind::satisfiability).threshold, 10.464, 3e-4));
  EXPECT_TRUE(agrees(threshold(Ksat{3}, Alpha{}, Kind::satisfiability, "", 3e-3).threshold, 4.267));
  EXPECT_EQ(value(threshold(Coloring{5}, Degree{}, Kind::satisfiability).threshold), 15);
  const Threshold chains = threshold(Ksat{2}, Alpha{}, Kind::satisfiability);
  EXPECT_NEAR(value(chains.threshold), 1, 1e-12);
  EXPECT_EQ(chains.transition, Transition::continuous);
  EXPECT_EQ(value(survey_propagation(Ksat{3}, Alpha{3.5}).complexity), 0);
}

TEST(PhaseDiagram, FourSatIsClusteredAndThenCondensed) {
  const auto at = [](double alpha) {
    return reconstruct(Ksat{4}, Alpha{alpha}, {.run = {.population = 8192}});
  };
  EXPECT_EQ(value(at(9).psi), 0);
  const Reconstruction condensed = at(9.9);
  EXPECT_EQ(condensed.status, Status::ok);
  EXPECT_GT(value(condensed.psi), 0.2);
  EXPECT_LT(value(condensed.complexity), -4 * error_of(condensed.complexity));
}

TEST(PhaseDiagram, TheThreeThresholdsOfFourSat) {
  // Montanari, Ricci-Tersenghi and Semerjian (2008), and Mertens, Mézard and Zecchina (2006).
  const Point point{Ksat{4}, Alpha{}};
  const auto found = find_thresholds(
      {&point, 1}, {.kinds = {Kind::reconstruction, Kind::condensation, Kind::satisfiability},
                    .tolerance = 0.015});
  ASSERT_EQ(found.size(), 3);
  EXPECT_TRUE(agrees(found[0].threshold, 9.38, 3e-3, 0.015));
  EXPECT_TRUE(agrees(found[1].threshold, 9.547, 3e-4, 0.015));
  EXPECT_TRUE(agrees(found[2].threshold, 9.931, 3e-4, 0.015));
}

TEST(PhaseDiagram, Decoding) {
  EXPECT_NEAR(value(find_threshold(Ldpc{6}, Degree{3}).threshold), 0.4294398, 1e-7);
  EXPECT_NEAR(value(find_threshold(Ldpc{4}, Degree{3}).threshold), 0.6474256, 1e-7);
  EXPECT_TRUE(agrees(threshold(Ldpc{6, Medium::bsc}, Degree{3}, Kind::decoding, "", 1e-4).threshold,
                     0.0841, 3e-5));
  EXPECT_TRUE(
      agrees(threshold(Ldpc{6, Medium::awgn}, Degree{3}, Kind::decoding, "", 3e-4).threshold,
             0.8808, 1e-4));
  // A cycle code decodes until 3 × 2√(p(1 − p)) = 1.
  const Threshold cycles = threshold(Ldpc{4, Medium::bsc}, Degree{2}, Kind::decoding);
  EXPECT_NEAR(value(cycles.threshold), (1 - std::sqrt(8.0 / 9)) / 2, 1e-12);
  EXPECT_EQ(cycles.transition, Transition::continuous);
  // With nothing received, the entropy is the code's rate.
  EXPECT_NEAR(value(replica_symmetric(Ldpc{6, Medium::bec, 1}, Degree{3}).entropy),
              std::numbers::ln2 / 2, 1e-12);
}

}  // namespace
}  // namespace cavity::test
