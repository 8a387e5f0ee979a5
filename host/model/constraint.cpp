// NAE-SAT and XORSAT. The control is the weight w = exp(−β) of a violated constraint.
#include "kernels/rules/constraint.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/model/potts.hpp"
#include "host/reference/rules.hpp"

namespace cavity {
namespace {

constexpr int max_tabulated_arity = 16;

Broadcast constraint_broadcast(const kernels::ConstraintParameters& given, double w) {
  if (given.arity > max_tabulated_arity) {
    throw InputError(fmt::format(
        "this needs the constraint as a table, so --arity may be at most {}", max_tabulated_arity));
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
  const int arity = static_cast<int>(setting.need("arity"));
  const std::string_view name = setting.one_of({"beta", "temperature"});
  const bool hard = name.empty() || setting.get("temperature") == 0;
  double w = hard ? 0 : 1;
  if (!hard && name != setting.vary) {
    w = std::exp(name == "beta" ? -setting.need(name) : -1 / setting.need(name));
  }

  // A child's correlation with its parent is (1 − w)/(others + w), or 0 under a longer parity.
  const int children = arity - 1;
  const double others = std::exp2(children) - 1;
  const bool correlated = !parity || arity == 2;
  Axis axis{.origin = 1, .limit = 0, .gain = 0.5};
  if (correlated && setting.offspring.mean > 0) {
    const double critical = 1 / std::sqrt(setting.offspring.mean * children);
    axis.linear = (1 - critical * others) / (1 + critical);
  }
  const kernels::ConstraintParameters given{parity, arity, hard, setting.observer.view()};
  return {.rule = kernels::bind_rule(rules::constraint{}, given),
          .control = w,
          .inputs = {{.cumulative = std::vector(children, 0.0), .mean = 1.0 * children},
                     setting.offspring},
          .reference = reference::constraint(parity, arity, hard, setting.observer),
          .max_order = 0.5,
          .transmission = correlated ? children * std::pow((1 - w) / (others + w), 2) : 0,
          .branching = 1.0 * children,
          .rule_axis = axis,
          .express = [](std::string_view in, double weight) -> std::optional<double> {
            if (weight <= 0 || (weight >= 1 && in != "beta")) return std::nullopt;
            return in == "beta" ? -std::log(weight) : -1 / std::log(weight);
          },
          .broadcast = [given](double weight) { return constraint_broadcast(given, weight); },
          .family = parity ? Family::xorsat : Family::nae,
          .hard = hard,
          .all_or_nothing = hard && (parity || arity == 2)};
}

Description describe_constraint(const char* name, bool parity) {
  return {name, {"arity", "beta", "temperature"}, "alpha", [parity](const Setting& setting) {
            return build_constraint(setting, parity);
          }};
}

}  // namespace

Description describe_nae() { return describe_constraint("nae", false); }
Description describe_xorsat() { return describe_constraint("xorsat", true); }

}  // namespace cavity
