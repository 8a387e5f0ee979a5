// The Potts model, its end ε = 1, which is coloring, and its case q = 2, which is Ising.
#include "host/models/spins/potts.hpp"

#include <fmt/format.h>

#include <boost/math/tools/minima.hpp>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/models/channels/channel.hpp"
#include "host/models/constraints/constraint.hpp"
#include "host/models/spins/pair.hpp"
#include "host/numerics/logs.hpp"
#include "host/numerics/offspring.hpp"
#include "host/reference/rules.hpp"
#include "kernels/population/rules/potts.hpp"

namespace cavity {

PottsChannel read_channel(const Setting& setting, int q, double scale) {
  const bool antiferro = setting.antiferro();
  const double uninformative = 1 - 1.0 / q;
  const std::string_view name = setting.one_of({"eps", "beta", "temperature"});
  if (name.empty()) {
    throw InputError(setting.model.name == "potts"
                         ? "potts needs one of `eps`, `beta` and `temperature`"
                         : "ising needs `beta` or `temperature`");
  }
  if (name == setting.vary) return {q, uninformative, antiferro, false, 0};

  const double value = setting.need(name);
  if (name == "eps") {
    if (setting.vary == "q") {
      throw InputError("`vary` q needs `beta` or `temperature`: what `eps` means depends on q");
    }
    if (antiferro && value < uninformative) {
      throw InputError(fmt::format("`antiferro` needs `eps` of at least 1 - 1/q = {:g}, not {}",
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

/// Only the replica-symmetric recursion keeps a field as it is. The others take its exponential.
double weighed_field(std::optional<double> field) {
  constexpr double strongest = 20;
  if (std::abs(field.value_or(0)) <= strongest) return field.value_or(0);
  throw InputError(
      fmt::format("`field` must be a number from {} to {} here, not {}. Only rs and its kinds of "
                  "threshold take more",
                  -strongest, strongest, field.value_or(0)));
}

Problem build_spins(const Setting& setting, int q, double scale) {
  if (setting.get("couplings") > 0 || setting.get("random-field") > 0) {
    throw InputError(
        "reconstruction takes no random couplings or fields; rs and `kind` spin-glass do");
  }
  const PottsChannel channel = read_channel(setting, q, scale);
  const double field = scale * weighed_field(setting.get("field"));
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

/// The q-core appears at the least mean degree c for which x = c P(Poisson(x) ≥ q − 1) has a root.
ColoringBounds coloring_bounds(int q) {
  const auto degree = [q](double x) {
    return x / sum_of(poisson_terms(x, q - 1, q + kernels::poisson_ceiling(x)));
  };
  return {q == 2 ? 1 : boost::math::tools::brent_find_minima(degree, q - 2.0, 2.0 * q, 26).second,
          2 * (q - 1) * std::log(q - 1), -2 * std::log(q) / std::log1p(-1.0 / q)};
}

void spin_weights(const Point& point, Disorder& disorder, Specification& model) {
  const bool ising = point.model.name == "ising";
  const std::optional<double> beta = read_beta(point);
  if (!beta) throw InputError(fmt::format("{} needs `beta` or `temperature`", point.model.name));
  model.set_states(ising ? Specification::Node::ising : Specification::Node::potts,
                   ising ? 2 : static_cast<int>(need(point, "q")));
  const std::optional<double> eps = point.get("eps");
  const bool antiferro = eps ? *eps > 1 - 1.0 / model.q : is_set(point, "antiferro");
  if (is_set(point, "antiferro") && !antiferro)
    throw InputError("`antiferro` needs `eps` above 1 - 1/q");
  model.prior[0] = weighed_field(point.get("field"));
  if (ising) model.prior[1] = -model.prior[0];
  model.couplings = disorder.couplings(point.get("couplings"));
  model.fields = disorder.fields(point.get("random-field").value_or(0));
  if (std::isinf(*beta)) {
    if (ising || model.couplings) {
      throw InputError(
          "at zero temperature an instance takes only potts with equal couplings; give a large "
          "`beta`");
    }
    (antiferro ? model.same : model.other) = log_of_zero;
    return;
  }
  const auto n = static_cast<double>(disorder.instance->variables());
  const double scale = !is_set(point, "complete") ? 1 : 1 / (model.couplings ? std::sqrt(n) : n);
  model.beta = *beta;
  model.same = (antiferro ? -scale : scale) * *beta;
}

constexpr auto coupling_laws = std::to_array<std::string_view>({"ferro", "pm", "gaussian"});
constexpr Parameter couplings{
    .name = "couplings",
    .type = parameter::choice,
    .high = 2,
    .help = "ferro, pm or gaussian (default: a graph's weights, or ferro)",
    .usual = "ferro",
    .choices = coupling_laws};

constexpr double strongest_field = 1e6;
/// A stability is noisy, and changes slowly with a field.
constexpr double field_precision = 1e-3;

/// A weaker field leaves more to the couplings.
std::vector<double> falling_fields(const Point& /*point*/) {
  std::vector<double> fields = geometric(strongest_field, 0x1p-8);
  fields.push_back(0);
  return fields;
}

constexpr Parameter uniform_field{.name = "field",
                                  .low = -strongest_field,
                                  .high = strongest_field,
                                  .help = "The field B = beta h on state 0, or on each spin",
                                  .usual = "0",
                                  .search = falling_fields,
                                  .precision = field_precision,
                                  .monotonic = false};
constexpr Parameter random_field{
    .name = "random-field",
    .high = strongest_field,
    .help = "The standard deviation of a Gaussian field B on each spin",
    .usual = "0",
    .search = falling_fields,
    .precision = field_precision,
    .monotonic = false};
constexpr Parameter flip_chance{.name = "eps",
                                .help = "Chance that a child's color differs from its parent's",
                                .search = [](const Point& point) {
                                  const double others = point.get("q").value_or(2) - 1;
                                  const double sign = is_set(point, "antiferro") ? -1 : 1;
                                  std::vector<double> values = parameter::beta.search(point);
                                  for (double& value : values)
                                    value =
                                        others / (others + std::exp(sign * std::min(value, 32.0)));
                                  return values;
                                }};

std::optional<double> index_of(std::optional<Couplings> law) {
  return law ? std::optional<double>(static_cast<int>(*law)) : std::nullopt;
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
      .rule_axis = axis,
      .family = Family::symmetric,
      .facts = {.max_order = channel.uninformative(),
                .transmission = channel.lambda() * channel.lambda(),
                .quadratic = quadratic_coefficient(channel.q, setting.offspring),
                .broadcast =
                    [channel](double eps) { return potts_broadcast(channel.q, eps, channel.hard); },
                .hard = channel.hard,
                .all_or_nothing = channel.hard && (channel.q == 2 || channel.eps == 0),
                .linear_matrix = true,
                .prior_accuracy = 1.0 / channel.q,
                .excludes_own_state = true}};
}

Description describe_potts() {
  return {.name = "potts",
          .parameters = {parameter::q, flip_chance, parameter::beta, parameter::temperature,
                         parameter::antiferro, parameter::only(parameter::instance, couplings),
                         uniform_field},
          .default_vary = "eps",
          .build = [](const Setting& setting) { return build_spins(setting, colors(setting), 1); },
          .equilibrium =
              [](const Setting& setting, const Approach& approach) {
                return spin_equilibrium(read_channel(setting, colors(setting), 1), setting,
                                        approach);
              },
          .instance = {.weights = spin_weights, .magnetized = true, .sampled = true}};
}

Description describe_coloring() {
  const auto channel = [](const Setting& setting) {
    return PottsChannel{colors(setting), 1, true, true};
  };
  return {
      .name = "coloring",
      .parameters = {parameter::q},
      .default_vary = "poisson",
      .build = [=](const Setting& setting) { return potts_problem(channel(setting), setting); },
      .equilibrium =
          [=](const Setting& setting, const Approach& approach) {
            return spin_equilibrium(channel(setting), setting, approach);
          },
      .survey = [](const Setting& setting) { return warning_problem(colors(setting), 2, setting); },
      .instance = {.weights =
                       [](const Point& point, Disorder&, Specification& model) {
                         model.set_states(Specification::Node::potts,
                                          static_cast<int>(need(point, "q")));
                         model.same = log_of_zero;
                       },
                   .groups =
                       [](const Point& point) {
                         if (!point.get("poisson") && !point.get("alpha"))
                           throw InputError("a planted coloring needs `poisson`");
                         return blocks_of(
                             {with(point.model, {{"cin", 0}, {"cout", 1}}), point.ensemble});
                       },
                   .sampled = true},
      .colorability = coloring_bounds};
}

// A product of two spins ±1 is 2δ − 1, so β and the field count double.
Description describe_ising() {
  return {.name = "ising",
          .parameters = {parameter::beta, parameter::temperature, parameter::antiferro, couplings,
                         uniform_field, random_field},
          .default_vary = "beta",
          .build = [](const Setting& setting) { return build_spins(setting, 2, 2); },
          .equilibrium =
              [](const Setting& setting, const Approach& approach) {
                return spin_equilibrium(read_channel(setting, 2, 2), setting, approach);
              },
          .instance = {.weights = spin_weights,
                       .magnetized = true,
                       .takes_fields = true,
                       .sampled = true}};
}

Potts::operator Model() const {
  return observed(named("potts", {{"q", q},
                                  {"eps", eps},
                                  {"beta", beta},
                                  {"temperature", temperature},
                                  {"antiferro", flag_value(antiferro)},
                                  {"couplings", index_of(couplings)},
                                  {"field", field}}),
                  *this);
}

Coloring::operator Model() const { return observed(named("coloring", {{"q", q}}), *this); }

Ising::operator Model() const {
  return observed(named("ising", {{"beta", beta},
                                  {"temperature", temperature},
                                  {"field", field},
                                  {"antiferro", flag_value(antiferro)},
                                  {"couplings", index_of(couplings)},
                                  {"random-field", random_field}}),
                  *this);
}

}  // namespace cavity
