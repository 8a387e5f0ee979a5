#include "host/trees/threshold/variation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/models/parameters.hpp"
#include "kernels/population/parts/alphabets.hpp"

namespace cavity {
namespace {

std::string choose_name(const Point& point, const ThresholdOptions& options,
                        const Description& model) {
  const std::string& unknown = point.ensemble.unknown;
  if (options.vary.empty()) return unknown.empty() ? std::string(model.default_vary) : unknown;
  if (!unknown.empty() && unknown != options.vary) {
    throw InputError(fmt::format("`{}` needs a value, since `vary` is {}", unknown, options.vary));
  }
  return options.vary;
}

const Parameter& find_varied(const std::string& name, const Description& model, bool steered) {
  std::vector<std::string_view> choices;
  for (const auto group : {std::span<const Parameter>(model.parameters), ensemble_parameters()}) {
    for (const Parameter& parameter : group) {
      if (parameter.use > Parameter::Use::tree || parameter.type > Parameter::Type::real ||
          (steered && !parameter.monotonic))
        continue;
      if (parameter.name == name) return parameter;
      choices.push_back(parameter.name);
    }
  }
  throw InputError(fmt::format("`vary` for {} must be one of {}, not '{}'", model.name,
                               fmt::join(choices, ", "), name));
}

}  // namespace

const Parameter& varied_parameter(const Point& point, const ThresholdOptions& options,
                                  bool steered) {
  const Description& model = describe(point.model);
  const Parameter& parameter = find_varied(choose_name(point, options, model), model, steered);
  if (point.get(parameter.name)) {
    throw InputError(fmt::format(
        "`{0}` is given, but the threshold is sought in {0}. Leave it out, or name another "
        "parameter with `vary`",
        parameter.name));
  }
  const Ensemble& ensemble = point.ensemble;
  if (parameter.of_ensemble && !ensemble.empty()) {
    const std::string law = ensemble.degrees.empty() ? "offspring" : "degrees";
    throw InputError(fmt::format(
        "`{}` and `vary` {} are two ensembles. Leave the first out, or name another parameter "
        "with `vary`",
        ensemble.values.empty() ? law : ensemble.values.begin()->first, parameter.name));
  }
  return parameter;
}

IntegerAxis integer_range(const Parameter& parameter) {
  const double most = parameter.name == "q" ? kernels::max_alphabet : max_degree;
  return {static_cast<int>(parameter.low), static_cast<int>(std::min(parameter.high, most)),
          parameter.of_ensemble};
}

double usual_error(const Parameter& parameter, double value) {
  return parameter.precision * std::abs(value);
}

double wanted_error(const ThresholdOptions& options, const Parameter& parameter, double value) {
  return options.tolerance.value_or(usual_error(parameter, value));
}

Variation::Variation(const Point& point, const ThresholdOptions& options,
                     std::optional<Approach::Aim> aim)
    : point_(&point),
      options_(&options),
      parameter_(&varied_parameter(point, options, true)),
      name_(parameter_->name) {
  const bool of_ensemble = parameter_->of_ensemble;
  const Point placed = of_ensemble || is_integer() ? point_at(parameter_->low) : point;
  if (!aim) {
    problem_ = make_problem(placed, options.root, options.run.seed, name_);
    return;
  }
  Equilibrium equilibrium = make_equilibrium(placed, {*aim}, options.run.seed, name_);
  problem_ = std::move(equilibrium.problem);
  onset_ = std::move(equilibrium.onset);
}

Point Variation::point_at(double value) const {
  Point point = *point_;
  point.set(name_, value);
  return point;
}

void Variation::set_linear(double value) {
  const Problem there = make_problem(point_at(value), options_->root, options_->run.seed);
  if (parameter_->of_ensemble) {
    problem_.facts.transmission = 1 / there.inputs.back().mean;
  } else if (problem_.rule_axis) {
    problem_.rule_axis->linear = there.control;
  }
}

IntegerAxis Variation::integer_axis() const {
  IntegerAxis axis = integer_range(*parameter_);
  axis.problem_at = [this](int value) {
    return make_problem(point_at(value), options_->root, options_->run.seed, name_);
  };
  return axis;
}

Axis Variation::axis() const {
  const bool own = !parameter_->of_ensemble && problem_.rule_axis;
  return own ? *problem_.rule_axis : degree_axis(problem_);
}

std::optional<double> Variation::express(double knob) const {
  if (name_ == "alpha") return knob / problem_.facts.arity;
  if (is_integer() || parameter_->of_ensemble) return knob;
  return problem_.express(name_, knob);
}

std::optional<double> Variation::linear() const {
  if (problem_.informs()) return std::nullopt;
  if (is_integer()) return integer_instability(integer_axis());
  return axis().linear;
}

std::optional<double> Variation::kesten_stigum() const {
  const std::optional<double> knob = linear();
  return knob ? express(*knob) : std::nullopt;
}

/// One-sided, towards the origin, so that it stays inside the range.
double Variation::derivative(double knob) const {
  const double step = 1e-8 * (axis().origin - knob);
  const std::optional<double> here = express(knob);
  const std::optional<double> there = express(knob + step);
  return here && there && *here != knob ? std::abs((*there - *here) / step) : 1;
}

std::optional<Estimate> Variation::express(const Estimate& knob) const {
  const std::optional<double> value = express(knob.value);
  if (!value) return std::nullopt;
  return Estimate{*value, knob.error * derivative(knob.value)};
}

double Variation::tolerance(double knob) const {
  return wanted_error(*options_, *parameter_, express(knob).value_or(knob)) / derivative(knob);
}

}  // namespace cavity
