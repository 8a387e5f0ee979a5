// k-SAT with random signs.
#include "host/models/constraints/constraint.hpp"
#include "host/reference/rules.hpp"
#include "kernels/population/rules/carried_clause.hpp"
#include "kernels/population/rules/clause.hpp"

namespace cavity {
namespace {

Problem build_triples(const Setting& setting) {
  const auto [arity, hard, w] = read_constraints(setting);
  const kernels::CarriedClauseParameters given{arity, hard, setting.observer.view()};
  return {.rule = kernels::bind_rule(rules::carried_clause{}, given),
          .control = std::sqrt(w),
          .inputs = {other_variables(arity), setting.offspring},
          .reference = reference::carried_clause(arity, hard, setting.observer),
          .settling = 16,
          .rule_axis = Axis{.origin = 1, .limit = 0},
          .express = [](std::string_view name,
                        double root) { return express_violation(name, root * root); },
          .family = Family::carried,
          .facts = {.branching = arity - 1.0,
                    .hard = hard,
                    .never_solvable = hard && arity == 2,
                    .arithmetic = 0.5}};
}

Problem build_messages(const Setting& setting, bool survey) {
  const auto [arity, hard, w] = read_constraints(setting);
  return {.rule = kernels::bind_rule(rules::clause{}, kernels::ClauseParameters{arity, survey}),
          .control = w,
          .inputs = {other_variables(arity), setting.offspring},
          .reference = reference::clauses(arity, survey),
          .facts = {.transmission = survey && arity == 2 ? 0.5 : 0, .biased = !survey}};
}

Equilibrium build_equilibrium(const Setting& setting, const Approach& approach) {
  approach.refuse_order("ksat");
  Equilibrium built{build_messages(setting, false)};
  // The messages of 2-SAT are stable for as long as chains of implications die out, and then
  // diverge.
  const Constraints given = read_constraints(setting);
  if (given.hard && given.arity == 2 && approach.aim == Approach::Aim::glass) {
    const double chains = setting.offspring.mean / 2;
    built.exact = exact_means(
        {{thermal::growth, chains}, {thermal::mismatch, chains > 1 ? thermal::alarm : 0}});
  }
  return built;
}

}  // namespace

Description describe_ksat() {
  return {.name = "ksat",
          .parameters = {parameter::beta, parameter::temperature, parameter::arity},
          .default_vary = "alpha",
          .build = build_triples,
          .equilibrium = build_equilibrium,
          .survey = [](const Setting& setting) { return build_messages(setting, true); },
          .instance = {factor_weights, true, FactorKind::clause},
          .carries_priors = true};
}

Ksat::operator Model() const { return constraint_model("ksat", *this); }

}  // namespace cavity
