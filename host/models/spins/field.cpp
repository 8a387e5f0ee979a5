// Reconstruction for the Potts model in a field. Its channel comes from the replica-symmetric
// message, which is one number on a regular tree. On any other, each member carries it.
#include <algorithm>
#include <cmath>

#include "host/models/channels/channel.hpp"
#include "host/models/spins/pair.hpp"
#include "host/models/spins/potts.hpp"
#include "host/numerics/bisect.hpp"
#include "host/reference/rules.hpp"
#include "kernels/population/rules/carried_pair.hpp"

namespace cavity {
namespace {

using kernels::PottsInField;

constexpr double largest_ratio = 1e150;

/// The Bethe free entropy of a solution, up to a constant.
double free_entropy(const PottsInField& model, const PottsInField::Solution& solution) {
  const double degree = model.children + 1;
  const double first = std::log(model.boost) + degree * std::log(solution.row_sum(0));
  const double others = std::log(model.q - 1) + degree * std::log(solution.row_sum(1));
  const double vertex = std::max(first, others) + std::log1p(std::exp(-std::abs(first - others)));
  return vertex - degree / 2 * std::log(solution.law(0) + (model.q - 1) * solution.law(1));
}

/// A ferromagnet that the field favors may have two stable solutions. A random regular graph is in
/// the one of greater free entropy.
double dominant_ratio(const PottsInField& model, double eps) {
  const auto limit_from = [&](double ratio) {
    for (int step = 0; step < 1'000'000; ++step) {
      const double next = std::min(model.image({model.q, eps, ratio}), largest_ratio);
      if (next == ratio) break;
      ratio = next;
    }
    return PottsInField::Solution{model.q, eps, ratio};
  };
  const PottsInField::Solution free = limit_from(1);
  const PottsInField::Solution ordered = limit_from(largest_ratio);
  return (free_entropy(model, free) > free_entropy(model, ordered) ? free : ordered).ratio;
}

Broadcast field_broadcast(const PottsInField& model, double eps, bool hard) {
  const PottsInField::Solution solution = model.solve(eps);
  Matrix rows(model.q);
  std::vector<double> law;
  for (int x = 0; x < model.q; ++x) {
    for (int y = 0; y < model.q; ++y) {
      rows[x].push_back(std::max(solution.entry(x, y), hard ? 0 : least_soft_weight));
    }
    law.push_back(solution.law(x));
  }
  law = normalized(law);
  for (double& share : law) share = std::max(share, least_soft_weight);
  return {{{1, rows}}, law, law};
}

/// One eigenvalue tells state 0 from the others, and one tells those apart.
double field_transmission(const PottsInField& model, double eps) {
  const PottsInField::Solution solution = model.solve(eps);
  const double first = solution.entry(0, 0) - solution.entry(1, 0);
  const double others = model.q > 2 ? solution.entry(1, 1) - solution.entry(1, 2) : 0;
  return std::max(first * first, others * others);
}

std::optional<double> first_instability(const PottsInField& model, const Axis& axis) {
  const auto unstable = [&](double eps) {
    return model.children * field_transmission(model, eps) > 1 + 1e-14;
  };
  constexpr int steps = 256;
  const double step = (axis.limit - axis.origin) / steps;
  for (int i = 1; i <= steps; ++i) {
    const double eps = i == steps ? axis.limit : axis.origin + i * step;
    if (unstable(eps)) return bisect(eps - step, eps, unstable);
  }
  return std::nullopt;
}

Problem carried_field(const PottsChannel& channel, double field, const Setting& setting) {
  kernels::CarriedPairParameters given{channel.q,
                                       false,
                                       channel.antiferro,
                                       channel.hard,
                                       field,
                                       setting.offspring.mean,
                                       0,
                                       setting.observer.view()};
  const kernels::BoundRule disordered = kernels::bind_rule(rules::carried_pair{}, given);
  const bool pure = !channel.antiferro && (field > 0 || channel.q == 2);
  if (pure) given.start = std::copysign(40, field);
  Problem problem = carried_problem(given, channel.eps, setting);
  problem.disordered_rule = disordered;
  problem.rule_axis = channel.axis();
  problem.facts.never_solvable = pure && !channel.hard;
  return problem;
}

}  // namespace

Problem field_problem(const PottsChannel& channel, double field, const Setting& setting) {
  setting.refuse_windows("a model in a field");
  if (!setting.regular() || setting.offspring.mean == 0)
    return carried_field(channel, field, setting);
  PottsInField model{channel.q, static_cast<int>(setting.offspring.mean), std::exp(field)};
  // A ferromagnet is then in a pure state: any infinite cluster has the color that the field
  // favors.
  const bool pure = !channel.antiferro && (field > 0 || channel.q == 2);
  if (channel.antiferro) {
    std::tie(model.low, model.high) = std::minmax({1.0, model.boost});
  } else if (field > 0) {
    model.low = model.high = dominant_ratio(model, channel.eps);
  } else {
    model.low = 1 / largest_ratio;
  }
  const auto at = [model, channel](double eps) {
    return field_broadcast(model, eps, channel.hard);
  };
  Problem problem = channel_problem({.at = at, .field = model, .hard = channel.hard}, channel.eps,
                                    field_transmission(model, channel.eps), setting);
  problem.rule_axis = channel.axis();
  if (!pure) problem.rule_axis->linear = first_instability(model, channel.axis());
  problem.facts.never_solvable = pure && !channel.hard;
  return problem;
}

Problem carried_problem(const kernels::CarriedPairParameters& given, double control,
                        const Setting& setting) {
  return {.rule = kernels::bind_rule(rules::carried_pair{}, given),
          .control = control,
          .inputs = {setting.offspring},
          .reference = reference::carried_pair(given, setting.observer),
          .settling = 32,
          .family = Family::carried,
          .facts = {.hard = given.hard}};
}

}  // namespace cavity
