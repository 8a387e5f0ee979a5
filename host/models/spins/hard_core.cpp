// The hard-core model: independent sets, with the weight `fugacity` for each occupied vertex.
#include "host/models/channels/channel.hpp"
#include "host/models/spins/pair.hpp"
#include "host/numerics/bisect.hpp"

namespace cavity {
namespace {

using kernels::PairKind;

/// With a = π(occupied | empty), the fugacity is a/(1 − a)^(k + 1).
double fugacity_at(double a, int children) { return a / std::pow(1 - a, children + 1); }

/// The control x stands for the fugacity x (1 + x)^k. On a regular tree it would be the odds that
/// the child of an empty vertex is occupied.
Problem carried_hard_core(double fugacity, const Setting& setting) {
  constexpr double largest = 1e15;
  if (fugacity > largest)
    throw InputError("on an irregular tree, reconstruction takes a `fugacity` of at most 1e15");
  const double children = setting.offspring.mean;
  const auto fugacity_of = [children](double x) { return x * std::pow(1 + x, children); };
  const auto odds_at = [&](double wanted) {
    return bisect(0, wanted, [&](double x) { return fugacity_of(x) >= wanted; });
  };
  const double odds = odds_at(fugacity);
  const double start = fugacity > 0 ? -std::log(odds) : std::log1p(children) / 2;
  Problem problem = carried_problem(
      {2, true, true, true, 0, children, start, setting.observer.view()}, odds, setting);
  problem.rule_axis = Axis{.origin = 0, .limit = odds_at(largest)};
  problem.express = [=](std::string_view, double x) { return fugacity_of(x); };
  problem.facts.has_density = true;
  return problem;
}

Problem build_hard_core(const Setting& setting) {
  setting.refuse_windows("hard-core");
  const double fugacity = setting.vary == "fugacity" ? 0 : setting.need("fugacity");
  if (!setting.regular() || setting.offspring.mean == 0)
    return carried_hard_core(fugacity, setting);
  const auto children = static_cast<int>(setting.offspring.mean);
  const double a = bisect(0, 1, [&](double x) { return fugacity_at(x, children) >= fugacity; });
  // The stationary law is (1, a), up to a factor.
  const Broadcast empty{{{1, {{1, 0}, {1, 0}}}}, {1, 0}, {1, 0}};
  const Broadcast packed{{{1, {{0, 1}, {1, 0}}}}, {1, 1}, {1, 1}};
  const auto at = [=](double share) { return mix(empty, packed, share); };
  Problem problem = channel_problem({at, empty, packed}, a, a * a, setting);
  problem.rule_axis = Axis{.origin = 0, .limit = 1, .linear = 1 / std::sqrt(children)};
  problem.express = [children](std::string_view, double share) -> std::optional<double> {
    const double value = fugacity_at(share, children);
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  };
  problem.facts.density = [](double share) { return share / (1 + share); };
  return problem;
}

// State 0 is the occupied one.
Equilibrium hard_core_equilibrium(const Setting& setting, const Approach& approach) {
  Approach{approach.aim}.refuse_order("hard-core");
  const double field = std::log(setting.need("fugacity"));
  const double children = setting.offspring.mean;
  const OneNumber number(PairKind::hard_core, 2, -1, 0, field, setting.offspring);
  const bool held = approach.depth && approach.start == Boundary::plus;
  kernels::PairParameters given{
      .model = kernels::PairModel<float, float>::of(PairKind::hard_core, 2),
      .field = static_cast<float>(field),
      .boundary = held ? static_cast<float>(fixed_leaf) : 0};
  // The order parameter is |du/dh|.
  const Means regular = number.limit(std::nullopt);
  if (!approach.depth) damp(given, number, regular[kernels::column::order].value, children);
  Equilibrium built{pair_problem(given, 0, setting)};
  built.problem.facts.biased = true;
  if (!setting.regular()) return built;
  built.exact = approach.depth ? number.at_depth(held ? std::optional(fixed_leaf) : std::nullopt,
                                                 *approach.depth)
                               : regular;
  return built;
}

void weights(const Point& point, Disorder& /*disorder*/, Specification& model) {
  model.set_states(Specification::Node::matrix, 2);
  model.log_matrix = logs_of({{1, 1}, {1, 0}});
  model.prior[1] = std::log(need(point, "fugacity"));
}

}  // namespace

Description describe_hard_core() {
  return {.name = "hard-core",
          .parameters = {{.name = "fugacity",
                          .low = 1e-9,
                          .high = 1e100,
                          .help = "The weight of an occupied vertex",
                          .search = [](const Point&) { return geometric(0x1p-14, 0x1p64, 1); },
                          // The density follows the log of the fugacity, and only weakly.
                          .precision = 5e-3}},
          .default_vary = "fugacity",
          .build = build_hard_core,
          .equilibrium = hard_core_equilibrium,
          .sites = Sites::particles,
          .instance = {.weights = weights, .sampled = true}};
}

HardCore::operator Model() const {
  return observed(named("hard-core", {{"fugacity", fugacity}}), *this);
}

}  // namespace cavity
