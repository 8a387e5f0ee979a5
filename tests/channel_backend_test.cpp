// General channels, constraints and side information on every backend, against enumeration.
#include "host/numerics/statistics.hpp"
#include "host/trees/limit/relaxation.hpp"
#include "tests/support/channels.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {
namespace {

class Channels : public OnBackend {
 protected:
  static void expect_enumerated(const Model& model, const Ensemble& ensemble, int depth,
                                Root root = Root::offspring) {
    const Reconstruction exact =
        reconstruct(model, ensemble, {.depth = depth, .root = root, .enumerate = true});
    const Reconstruction found =
        reconstruct(model, ensemble,
                    {.depth = depth,
                     .root = root,
                     .run = {.backend = GetParam(), .population = 4096, .replicas = 32}});
    EXPECT_EQ(found.status, Status::ok);
    EXPECT_LT(error_of(found.psi), 3e-3);
    EXPECT_GT(exact.psi.value_or(Estimate{}).value, 10 * error_of(found.psi));
    int column = 0;
    for (const auto value :
         {&Observables::psi, &Observables::information, &Observables::tv, &Observables::frozen,
          &Observables::accuracy, &Observables::overlap, &Observables::complexity}) {
      const std::optional<Estimate>& truth = exact.*value;
      ++column;
      ASSERT_EQ((found.*value).has_value(), truth.has_value()) << "column " << column;
      if (!truth) continue;
      EXPECT_TRUE(agrees(found.*value, truth->value, 3e-7, 5e-3)) << "column " << column;
    }
  }

  static Means stationary(const Problem& problem, std::uint32_t members) {
    return replica_means(run_tasks({.backend = GetParam()},
                                   replica_tasks(problem, 8, members, {24, 1, 16, 4}, Key())),
                         0, 1);
  }
};

TEST_P(Channels, RandomMatricesMatchEnumeration) {
  std::mt19937_64 random(1);
  const Offspring law{{{0, 0.1}, {1, 0.3}, {2, 0.6}}};
  for (const int q : {2, 3, 4, 5, 6}) {
    SCOPED_TRACE(q);
    const Matrix matrix = random_rows(q, 1, random);
    expect_enumerated(Channel{.matrix = matrix}, Children{2}, q < 4 ? 3 : 2);
    std::vector priors(q, 1.0);
    priors[0] = 3;
    expect_enumerated(Channel{.matrix = matrix, .priors = normalized(priors), .noise = q % 2 * 0.1},
                      law, 1, Root::vertex);
  }
  expect_enumerated(Channel{.matrix = random_rows(18, 1, random)}, Children{2}, 1);
}

TEST_P(Channels, RandomMixturesOfKernelsMatchEnumeration) {
  std::mt19937_64 random(2);
  const Offspring law{{{1, 0.5}, {2, 0.5}}};
  expect_enumerated(Channel{.kernels = {{1, random_rows(2, 2, random)}}}, Children{2}, 2);
  expect_enumerated(Channel{.kernels = {{1, random_rows(3, 3, random)}}}, law, 1);
  expect_enumerated(
      Channel{.kernels = {{0.4, random_rows(3, 1, random)}, {0.6, random_rows(3, 1, random)}}}, law,
      2);
  expect_enumerated(Channel{.kernels = {{0.5, random_rows(2, 3, random)},
                                        {0.2, random_rows(2, 1, random)},
                                        {0.3, random_rows(2, 2, random)}}},
                    Children{1}, 2, Root::vertex);
}

TEST_P(Channels, ComplexitiesMatchEnumeration) {
  const Matrix reversible{{0.85, 0.15}, {0.35, 0.65}};
  expect_enumerated(Channel{.matrix = reversible}, Degrees{{{0, 0.1}, {1, 0.2}, {3, 0.7}}}, 2);
  expect_enumerated(Channel{.kernels = {{0.5, reversible}, {0.5, symmetric_triple()}}}, Children{1},
                    1);
  expect_enumerated(Channel{.kernels = {{1, symmetric_triple()}}}, Children{2}, 1);
}

TEST_P(Channels, NamedModelsMatchEnumeration) {
  expect_enumerated(HardCore{8}, Children{2}, 2);
  expect_enumerated(Ising{.beta = 0.8, .field = 0.7, .antiferro = true}, Children{2}, 2);
  expect_enumerated(Potts{.q = 6, .beta = 2, .field = -1}, Children{2}, 1);
  expect_enumerated(Potts{.q = 6, .temperature = 0, .antiferro = true, .field = 1}, Children{2}, 1);
  for (const std::optional<double> beta : {std::optional<double>(), {2.0}, {50.0}}) {
    SCOPED_TRACE(beta.value_or(INFINITY));
    expect_enumerated(Nae{3, beta}, Degrees{{{1, 0.3}, {3, 0.7}}}, 1, Root::vertex);
    expect_enumerated(Nae{4, beta}, Children{1}, 2);
    expect_enumerated(Xorsat{3, beta}, Offspring{{{0, 0.3}, {1, 0.7}}}, 2);
  }
}

TEST_P(Channels, SideInformationMatchesEnumeration) {
  const Channel lopsided{.matrix = {{0.8, 0.2}, {0.4, 0.6}}};
  for (const Model& model : std::vector<Model>{Coloring{3}, Nae{3, 2.0}, lopsided,
                                               Channel{.matrix = potts_matrix(3, 0.2)}}) {
    SCOPED_TRACE(model.name);
    const Offspring law{{{0, 0.2}, {1, 0.6}, {2, 0.2}}};
    const int depth = model.name == "nae" ? 1 : 2;
    expect_enumerated(with(model, {{"reveal", 0.2}, {"init", 0.5}}), law, depth);
    expect_enumerated(with(model, {{"tilt", 0.4}}), Children{1}, 2);
    expect_enumerated(with(model, {{"tilt", 0.3}, {"reveal", 0.1}, {"init", 0.3}}), law, 1,
                      Root::vertex);
  }
}

TEST_P(Channels, StayStableWhereNoiseWouldGrowFiveFold) {
  const Means fields =
      stationary(problem_of(Channel{.matrix = potts_matrix(3, 0.49)}, Children{20}), 1024);
  EXPECT_TRUE(agrees(fields[kernels::column::order], 0.2898, 2.5e-4));
  EXPECT_LT(fields[kernels::column::order].error, 2e-3);
  EXPECT_TRUE(estimators_agree(fields));
  // Here the children's law is far from uniform, and balancing must allow for that.
  EXPECT_TRUE(estimators_agree(stationary(problem_of(HardCore{100}, Children{49}), 512)));
}

TEST_P(Channels, TheKeptPopulationHasTheReportedLaw) {
  for (const Model& model :
       std::vector<Model>{Coloring{3}, Nae{3}, Channel{.matrix = {{0.9, 0.1}, {0.3, 0.7}}}}) {
    const Reconstruction found = reconstruct(
        model, Children{2},
        {.depth = 2, .keep_posteriors = true, .run = {.backend = GetParam(), .population = 8192}});
    const auto& [shape, values] = found.posteriors;
    const std::size_t q = shape.back();
    ASSERT_EQ(values.size(), 8192 * q);
    const bool by_state = shape.size() == 3;
    const std::vector prior =
        by_state ? std::vector{0.75, 0.25} : std::vector(q, 1.0 / static_cast<double>(q));
    double overlap = 0;
    double frozen = 0;
    for (std::size_t member = 0; member < 8192; ++member) {
      const std::span eta(&values[member * q], q);
      const std::size_t state = by_state ? member / shape[1] : 0;
      overlap += (by_state ? 2 * prior[state] : 1) * (eta[state] - prior[state]) / 8192;
      frozen += std::ranges::count(eta, 0.0F) + 1 == std::ssize(eta) ? 1.0 / 8192 : 0;
    }
    // The scatter of one population is at most 0.5/√8192.
    EXPECT_TRUE(agrees(found.psi, overlap, 0.0055)) << model.name;
    EXPECT_TRUE(agrees(found.frozen, frozen, 0.0055)) << model.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Channels, testing::ValuesIn(backends_under_test()),
                         backend_name);

}  // namespace
}  // namespace cavity::test
