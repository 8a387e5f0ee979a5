// NAE-SAT and XORSAT. The control is the weight w = exp(−β) of a violated constraint.
#include "host/models/constraints/constraint.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/models/spins/potts.hpp"
#include "host/reference/rules.hpp"
#include "kernels/population/rules/constraint.hpp"
#include "kernels/population/rules/warning.hpp"

namespace cavity {
namespace {

constexpr int max_tabulated_arity = 16;

Broadcast constraint_broadcast(const kernels::ConstraintParameters& given, double w) {
  if (given.arity > max_tabulated_arity) {
    throw InputError(fmt::format(
        "this needs the constraint as a table, so `arity` may be at most {}", max_tabulated_arity));
  }
  const unsigned columns = 1U << (given.arity - 1);
  Matrix rows(2);
  for (unsigned x = 0; x < 2; ++x) {
    for (unsigned y = 0; y < columns; ++y) {
      const bool violated = given.parity ? (std::popcount(y) + x) % 2 == 1 : y == x * (columns - 1);
      rows[x].push_back(violated ? std::max(w, given.hard ? 0 : least_soft_weight) : 1);
    }
    rows[x] = normalized(rows[x]);
  }
  return {{{1, rows}}, {0.5, 0.5}, {0.5, 0.5}};
}

Problem build_constraint(const Setting& setting, bool parity) {
  const auto [arity, hard, w] = read_constraints(setting);
  // A child's correlation with its parent is (1 − w)/(others + w), or 0 under a longer parity.
  const int children = arity - 1;
  const double others = std::exp2(children) - 1;
  const bool correlated = !parity || arity == 2;
  Axis axis{.origin = 1, .limit = 0};
  if (correlated && setting.offspring.mean > 0) {
    const double critical = 1 / std::sqrt(setting.offspring.mean * children);
    axis.linear = (1 - critical * others) / (1 + critical);
  }
  const kernels::ConstraintParameters given{parity, arity, hard, setting.observer.view()};
  return {
      .rule = kernels::bind_rule(rules::constraint{}, given),
      .control = w,
      .inputs = {other_variables(arity), setting.offspring},
      .reference = reference::constraint(parity, arity, hard, setting.observer),
      .rule_axis = axis,
      .express = express_violation,
      .family = Family::symmetric,
      .facts = {.max_order = 0.5,
                .transmission = correlated ? children * std::pow((1 - w) / (others + w), 2) : 0,
                .branching = 1.0 * children,
                .broadcast = [given](double weight) { return constraint_broadcast(given, weight); },
                .hard = hard,
                .all_or_nothing = hard && (parity || arity == 2),
                .forcing = parity ? 1 : 1 / others}};
}

/// All messages are uniform.
Equilibrium constraint_equilibrium(const Setting& setting, const Approach& approach, bool parity) {
  approach.refuse_order(setting.model.name);
  Problem problem = build_constraint(setting, parity);
  const double w = problem.control;
  const double arity = setting.need("arity");
  const double share = parity ? 0.5 : std::exp2(1 - arity);
  const double alpha = setting.offspring.graph_degree / arity;
  const double free_entropy = std::numbers::ln2 + alpha * std::log1p(-(1 - w) * share);
  const double energy = alpha * w * share / (1 - (1 - w) * share);
  const Means means =
      exact_means({{thermal::growth, problem.growth()},
                   {thermal::bethe, free_entropy},
                   {thermal::energy, energy},
                   {thermal::entropy, free_entropy - (w > 0 ? std::log(w) * energy : 0)}});
  return {std::move(problem), means};
}

Description describe_constraint(const char* name, bool parity) {
  return {.name = name,
          .parameters = {parameter::beta, parameter::temperature, parameter::arity},
          .default_vary = "alpha",
          .build = [parity](const Setting& setting) { return build_constraint(setting, parity); },
          .equilibrium =
              [parity](const Setting& setting, const Approach& approach) {
                return constraint_equilibrium(setting, approach, parity);
              },
          .instance = {factor_weights, true, parity ? FactorKind::parity : FactorKind::nae}};
}

}  // namespace

Constraints read_constraints(const Setting& setting) {
  const int arity = static_cast<int>(setting.need("arity"));
  const std::string_view name = setting.one_of({"beta", "temperature"});
  if (name.empty() || setting.get("temperature") == 0) return {arity, true, 0};
  if (name == setting.vary) return {arity, false, 1};
  return {arity, false, std::exp(name == "beta" ? -setting.need(name) : -1 / setting.need(name))};
}

std::optional<double> express_violation(std::string_view name, double weight) {
  if (weight <= 0 || (weight >= 1 && name != "beta")) return std::nullopt;
  return name == "beta" ? -std::log(weight) : -1 / std::log(weight);
}

Problem warning_problem(int q, int arity, const Setting& setting) {
  return {.rule = kernels::bind_rule(rules::warning{}, kernels::WarningParameters{q, arity}),
          .inputs = {other_variables(arity), setting.offspring},
          .reference = reference::warnings(q, arity),
          .facts = {.transmission = q == 2 && arity == 2 ? 1.0 : 0.0, .arithmetic = q / 2.0}};
}

Description describe_nae() {
  Description nae = describe_constraint("nae", false);
  nae.survey = [](const Setting& setting) {
    return warning_problem(2, read_constraints(setting).arity, setting);
  };
  return nae;
}

Description describe_xorsat() { return describe_constraint("xorsat", true); }

Nae::operator Model() const { return constraint_model("nae", *this); }
Xorsat::operator Model() const { return constraint_model("xorsat", *this); }

}  // namespace cavity
