// The bits that each rule gives, on every backend that must agree. They say nothing of what is
// right. They make sure that no number changes unnoticed: a change that is meant to alter them
// records the new ones, and says so in the changelog.
#include <fmt/format.h>

#include <map>

#include "tests/support/instances.hpp"

namespace cavity::test {
namespace {

template <class Value>
std::string_view bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

template <class... Lists>
std::string hash_of(const Lists&... lists) {
  return fmt::format("{:016x}", fingerprint_of((std::string(bytes_of(lists)) + ...)));
}

class KnownBits : public OnBackend {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::reference) GTEST_SKIP() << "it uses the C++ library's distributions";
    OnBackend::SetUp();
  }
};

TEST_P(KnownBits, OfEachRule) {
  const Poisson graph{5};
  const auto symmetric = [](const Model& model, const Ensemble& ensemble) {
    return make_equilibrium({model, ensemble}, {}, 1).problem;
  };
  const std::map<std::string, std::pair<Problem, std::string>> known{
      {"carried_clause", {problem_of(Ksat{4}, Alpha{9.7}), "0c0f19a993697c0c"}},
      {"carried_pair", {problem_of(HardCore{9}, graph), "d5371ea96e359bd2"}},
      {"channel",
       {problem_of(Channel{.matrix = {{0.9, 0.1}, {0.3, 0.7}}}, graph), "6a77f6df564fcd05"}},
      {"clause", {symmetric(Ksat{3}, Alpha{4}), "25da5391c1952ca6"}},
      {"code", {symmetric(Ldpc{6, Medium::bsc, 0.09}, Degree{3}), "63480ac1c9c7ba0d"}},
      {"constraint", {problem_of(Nae{4}, Alpha{4.5}), "87b0f894fd357c52"}},
      {"pair",
       {symmetric(Ising{.beta = 1, .field = 0.1, .couplings = Couplings::pm}, graph),
        "1fed96d9ccf0d669"}},
      {"potts", {problem_of(Potts{.q = 5, .eps = 0.25}, graph), "e8d21c19950eec91"}},
      {"warning", {make_survey({Coloring{4}, Poisson{9}}, 1), "63a0b70b2f2604d0"}}};
  for (const std::string_view name : split(CAVITY_RULES, " ")) {
    ASSERT_TRUE(known.contains(std::string(name))) << name << " has no recorded bits";
    auto [problem, bits] = known.at(std::string(name));
    ASSERT_EQ(problem.rule.compiled->name, name);
    problem.settling = std::min(problem.settling, 2U);
    Task task = make_task(problem, 512, {2, 2, 2, 2}, Key(1));
    task.job.keep_members = true;
    const kernels::Trace trace = run_tasks({.backend = GetParam()}, {task}).front();
    EXPECT_EQ(hash_of(trace.records, trace.members), bits) << name;
  }
}

TEST_P(KnownBits, OnInstances) {
  const RunOptions run{.backend = GetParam()};
  const Ensemble graph = sized(Poisson{3}, 100);
  const Potts potts{.q = 3, .beta = 0.5, .field = 0.25};
  // The host finishes the marginals with the C library's exp, whose last bit may differ.
  const std::vector<double> marginals =
      belief_propagation(potts, graph,
                         {.on = {.keep_marginals = true}, .max_iterations = 3, .run = run})
          .marginals;
  EXPECT_EQ(hash_of(std::vector<float>(marginals.begin(), marginals.end())), "dd45e52d5aacf2d0");
  const Sampling sampled = sample(potts, graph, {.sweeps = 64, .keep_types = true, .run = run});
  EXPECT_EQ(hash_of(sampled.types.at(0).at(0), sampled.types.at(1).at(2)), "e9aad06665ce9bc9");
  std::vector<std::int64_t> cores;
  for (const PeeledSample& one : peel(3, {.equations = 200, .variables = 230},
                                      {.samples = 16, .keep_samples = true, .run = run})
                                     .each)
    cores.insert(cores.end(), {one.core_equations, one.core_variables, one.onset});
  EXPECT_EQ(hash_of(cores), "9ced93a5b30ce448");
}

INSTANTIATE_TEST_SUITE_P(Backends, KnownBits, testing::ValuesIn(backends_under_test()),
                         backend_name);

}  // namespace
}  // namespace cavity::test
