// The Potts model, its end ε = 1, which is coloring, and its case q = 2, which is Ising.
#include "host/model/potts.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cavity/errors.hpp"
#include "host/model/constraint.hpp"
#include "host/model/pair.hpp"
#include "host/reference/rules.hpp"
#include "kernels/rules/potts.hpp"

namespace cavity {

PottsChannel read_channel(const Setting& setting, int q, double scale) {
  const bool antiferro = setting.antiferro();
  const double uninformative = 1 - 1.0 / q;
  const std::string_view name = setting.one_of({"eps", "beta", "temperature"});
  if (name.empty()) {
    throw InputError(setting.model.name == "potts"
                         ? "potts needs one of --eps, --beta and --temperature"
                         : "ising needs --beta or --temperature");
  }
  if (name == setting.vary) return {q, uninformative, antiferro, false, 0};

  const double value = setting.need(name);
  if (name == "eps") {
    if (setting.vary == "q") {
      throw InputError("--vary q needs --beta or --temperature: what --eps means depends on q");
    }
    if (antiferro && value < uninformative) {
      throw InputError(fmt::format("--antiferro needs --eps of at least 1 - 1/q = {:g}, not {}",
                                   uninformative, value));
    }
    return {q, value, value > uninformative, value == 0 || value == 1,
            std::abs(std::log((q - 1) * (1 - value) / value))};
  }
  const bool zero_temperature = name == "temperature" && value == 0;
  const double strength = scale * (name == "beta" ? value : 1 / value);
  // The weight of the side that the coupling disfavors.
  const double weight = std::exp(-strength);
  const double other = antiferro ? q - 1 : (q - 1) * weight;
  return {q, other / (other + (antiferro ? weight : 1)), antiferro, zero_temperature, strength};
}

namespace {

/// Each pair of children adds λ⁴ Ψ² q(q − 4)/(q − 1), and λ² = 1/mean at the instability.
double quadratic_coefficient(int q, const kernels::Inputs& offspring) {
  double pairs = 0;
  for (std::size_t j = 0; j < offspring.cumulative.size(); ++j) {
    pairs += static_cast<double>(j) * (1 - offspring.cumulative[j]);
  }
  const double share = offspring.poisson ? 0.5 : pairs / std::pow(std::max(1.0, offspring.mean), 2);
  return share * q * (q - 4) / (q - 1);
}

Broadcast potts_broadcast(int q, double eps, bool hard) {
  const double least = hard ? 0 : least_soft_weight;
  Matrix rows(q, std::vector(q, std::max(least, eps / (q - 1))));
  for (int x = 0; x < q; ++x) rows[x][x] = std::max(least, 1 - eps);
  const std::vector law(q, 1.0 / q);
  return {{{1, rows}}, law, law};
}

Problem build_spins(const Setting& setting, int q, double scale) {
  if (setting.get("couplings") > 0 || setting.get("random-field") > 0) {
    throw InputError(
        "reconstruction takes no random couplings or fields; rs and --kind spin-glass do");
  }
  const PottsChannel channel = read_channel(setting, q, scale);
  const double field = scale * setting.get("field").value_or(0);
  Problem problem =
      field == 0 ? potts_problem(channel, setting) : field_problem(channel, field, setting);
  problem.express = [q, scale](std::string_view name, double eps) -> std::optional<double> {
    if (name == "eps") return eps;
    if (eps <= 0 || eps >= 1) return std::nullopt;
    const double beta = std::abs(std::log((q - 1) * (1 - eps) / eps)) / scale;
    return name == "beta" ? beta : 1 / beta;
  };
  return problem;
}

int colors(const Setting& setting) { return static_cast<int>(setting.need("q")); }

}  // namespace

Problem potts_problem(const PottsChannel& channel, const Setting& setting) {
  Axis axis = channel.axis();
  // Kesten–Stigum: (mean offspring) λ² = 1.
  if (setting.offspring.mean > 0) {
    axis.linear = axis.origin * (1 + axis.sign() / std::sqrt(setting.offspring.mean));
  }
  return {
      .rule = kernels::bind_rule(
          rules::potts{}, kernels::PottsParameters{channel.q, channel.antiferro, channel.hard,
                                                   setting.observer.view()}),
      .control = channel.eps,
      .inputs = {setting.offspring},
      .reference = reference::potts(channel.q, channel.hard, setting.observer),
      .max_order = channel.uninformative(),
      .transmission = channel.lambda() * channel.lambda(),
      .quadratic = quadratic_coefficient(channel.q, setting.offspring),
      .rule_axis = axis,
      .broadcast = [channel](double eps) { return potts_broadcast(channel.q, eps, channel.hard); },
      .family = Family::potts,
      .hard = channel.hard,
      .all_or_nothing = channel.hard && (channel.q == 2 || channel.eps == 0),
      .linear_matrix = true,
      .prior_accuracy = 1.0 / channel.q};
}

Description describe_potts() {
  return {.name = "potts",
          .parameters = {"q", "eps", "beta", "temperature", "antiferro", "field"},
          .default_vary = "eps",
          .build = [](const Setting& setting) { return build_spins(setting, colors(setting), 1); },
          .equilibrium =
              [](const Setting& setting, const Approach& approach) {
                return spin_equilibrium(read_channel(setting, colors(setting), 1), setting,
                                        approach);
              }};
}

Description describe_coloring() {
  const auto channel = [](const Setting& setting) {
    return PottsChannel{colors(setting), 1, true, true};
  };
  return {.name = "coloring",
          .parameters = {"q"},
          .default_vary = "poisson",
          .build = [=](const Setting& setting) { return potts_problem(channel(setting), setting); },
          .equilibrium =
              [=](const Setting& setting, const Approach& approach) {
                return spin_equilibrium(channel(setting), setting, approach);
              },
          .survey =
              [](const Setting& setting) { return warning_problem(colors(setting), 2, setting); }};
}

// A product of two spins ±1 is 2δ − 1, so β and the field count double.
Description describe_ising() {
  return {.name = "ising",
          .parameters = {"beta", "temperature", "antiferro", "couplings", "field", "random-field"},
          .default_vary = "beta",
          .build = [](const Setting& setting) { return build_spins(setting, 2, 2); },
          .equilibrium =
              [](const Setting& setting, const Approach& approach) {
                return spin_equilibrium(read_channel(setting, 2, 2), setting, approach);
              }};
}

}  // namespace cavity
