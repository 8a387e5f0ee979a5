// k-SAT with random signs. The control is the weight w = exp(−β) of a violated clause.
#include "host/model/constraint.hpp"
#include "host/reference/rules.hpp"
#include "kernels/rules/carried_clause.hpp"
#include "kernels/rules/clause.hpp"

namespace cavity {
namespace {

Problem build_triples(const Setting& setting) {
  const auto [arity, hard, w] = read_constraints(setting);
  const kernels::CarriedClauseParameters given{arity, hard, setting.observer.view()};
  return {.rule = kernels::bind_rule(rules::carried_clause{}, given),
          .control = w,
          .inputs = {other_variables(arity), setting.offspring},
          .reference = reference::carried_clause(arity, hard, setting.observer),
          .settling = 16,
          .members_per_input = 16,
          .branching = arity - 1.0,
          .effort = 0.5,
          .rule_axis = Axis{.origin = 1, .limit = 0, .gain = 0.5},
          .express = express_violation,
          .family = Family::carried,
          .hard = hard};
}

Problem build_messages(const Setting& setting, bool survey) {
  const auto [arity, hard, w] = read_constraints(setting);
  return {.rule = kernels::bind_rule(rules::clause{}, kernels::ClauseParameters{arity, survey}),
          .control = w,
          .inputs = {other_variables(arity), setting.offspring},
          .reference = reference::clauses(arity, survey),
          .members_per_input = 4,
          .transmission = survey && arity == 2 ? 0.5 : 0,
          .biased = !survey};
}

}  // namespace

Description describe_ksat() {
  return {.name = "ksat",
          .parameters = {"arity", "beta", "temperature"},
          .default_vary = "alpha",
          .build = build_triples,
          .equilibrium =
              [](const Setting& setting, const Approach& approach) {
                approach.refuse_order("ksat");
                return Equilibrium{build_messages(setting, false)};
              },
          .survey = [](const Setting& setting) { return build_messages(setting, true); }};
}

}  // namespace cavity
