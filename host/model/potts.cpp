// The Potts channel, and coloring, which is its end ε = 1.
#include "kernels/rules/potts.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cavity/errors.hpp"
#include "host/model/description.hpp"
#include "host/reference/potts.hpp"

namespace cavity {
namespace {

struct Channel {
  int q;
  double eps;
  bool antiferro;
  /// False at any positive temperature, even where ε rounds to 0 or 1.
  bool hard;
};

int colors(const Values& values) {
  if (!values.contains("q")) throw InputError("--q is needed: the number of colors");
  return static_cast<int>(values.at("q"));
}

bool antiferro_flag(const Values& values) {
  return values.contains("antiferro") && values.at("antiferro") != 0;
}

Channel read_channel(const Setting& setting) {
  const Values& values = setting.values;
  const int q = colors(values);
  const bool antiferro = antiferro_flag(values);
  const double uninformative = 1 - 1.0 / q;
  std::vector<std::string> given;
  for (const char* name : {"eps", "beta", "temperature"}) {
    if (values.contains(name) || setting.vary == name) given.emplace_back(name);
  }
  if (given.empty()) throw InputError("potts needs one of --eps, --beta and --temperature");
  if (given.size() > 1) {
    const auto spelled = [&](const std::string& name) {
      return (name == setting.vary ? "--vary " : "--") + name;
    };
    throw InputError(fmt::format("{} and {} both set the channel; give one", spelled(given[0]),
                                 spelled(given[1])));
  }
  const std::string& name = given.front();
  if (name == setting.vary) return {q, uninformative, antiferro, false};

  const double value = values.at(name);
  if (name == "eps") {
    if (setting.vary == "q") {
      throw InputError("--vary q needs --beta or --temperature: what --eps means depends on q");
    }
    if (antiferro && value < uninformative) {
      throw InputError(fmt::format("--antiferro needs --eps of at least 1 - 1/q = {:g}, not {}",
                                   uninformative, value));
    }
    return {q, value, value > uninformative, value == 0 || value == 1};
  }
  const bool zero_temperature = name == "temperature" && value == 0;
  // The weight of the side that the coupling disfavors.
  const double weight = zero_temperature ? 0 : std::exp(name == "beta" ? -value : -1 / value);
  const double other = antiferro ? q - 1 : (q - 1) * weight;
  return {q, other / (other + (antiferro ? weight : 1)), antiferro, zero_temperature};
}

/// Each pair of children adds λ⁴ Ψ² q(q − 4)/(q − 1), and λ² = 1/mean at the instability.
double quadratic_coefficient(int q, const kernels::Inputs& offspring) {
  double pairs = 0;
  for (std::size_t j = 0; j < offspring.cumulative.size(); ++j) {
    pairs += static_cast<double>(j) * (1 - offspring.cumulative[j]);
  }
  const double share = offspring.poisson ? 0.5 : pairs / std::pow(std::max(1.0, offspring.mean), 2);
  return share * q * (q - 4) / (q - 1);
}

Problem build_channel(const Channel& channel, const Setting& setting) {
  const double uninformative = 1 - 1.0 / channel.q;
  const double lambda = (channel.q - 1 - channel.q * channel.eps) / (channel.q - 1);
  const bool vertex_root = setting.root == Root::vertex;
  Axis axis{.origin = uninformative, .limit = channel.antiferro ? 1.0 : 0.0, .gain = 0.5};
  // Kesten–Stigum: (mean offspring) λ² = 1.
  if (setting.offspring.mean > 0) {
    axis.linear = uninformative * (1 + axis.sign() / std::sqrt(setting.offspring.mean));
  }
  return {.rule = kernels::bind_rule(
              rules::potts{},
              kernels::PottsParameters{
                  channel.q, channel.antiferro, channel.hard, {.vertex_root = vertex_root}}),
          .control = channel.eps,
          .inputs = {setting.offspring},
          .reference = reference::potts(channel.q, channel.hard, vertex_root),
          .max_order = uninformative,
          .transmission = lambda * lambda,
          .quadratic = quadratic_coefficient(channel.q, setting.offspring),
          .rule_axis = axis,
          .reconstruction = true,
          .all_or_nothing = channel.hard && (channel.q == 2 || channel.eps == 0),
          .prior_accuracy = 1.0 / channel.q};
}

std::optional<double> express_eps(const Values& values, std::string_view name, double eps) {
  if (name == "eps") return eps;
  if (eps <= 0 || eps >= 1) return std::nullopt;
  const double beta = std::abs(std::log((colors(values) - 1) * (1 - eps) / eps));
  return name == "beta" ? beta : 1 / beta;
}

}  // namespace

Description describe_potts() {
  return {"potts",
          {"q", "eps", "beta", "temperature", "antiferro"},
          "eps",
          [](const Setting& setting) { return build_channel(read_channel(setting), setting); },
          express_eps};
}

Description describe_coloring() {
  return {"coloring",
          {"q"},
          "poisson",
          [](const Setting& setting) {
            return build_channel({colors(setting.values), 1, true, true}, setting);
          },
          nullptr};
}

}  // namespace cavity
