#include "host/threshold/variation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/model/parameters.hpp"
#include "kernels/rules/alphabets.hpp"

namespace cavity {
namespace {

constexpr double default_relative_tolerance = 1e-4;

std::string choose_name(const Point& point, const ThresholdOptions& options,
                        const Description& model) {
  const std::string& unknown = point.ensemble.unknown;
  if (options.vary.empty()) return unknown.empty() ? std::string(model.default_vary) : unknown;
  if (!unknown.empty() && unknown != options.vary) {
    throw InputError(fmt::format("--{} needs a value, since --vary is {}", unknown, options.vary));
  }
  return options.vary;
}

const Parameter* varied_parameter(const std::string& name, const Description& model) {
  std::vector<std::string_view> choices;
  for (const Parameter& parameter : all_parameters()) {
    const bool applies = (parameter.owner == Parameter::Owner::ensemble &&
                          parameter.use != Parameter::Use::instance) ||
                         std::ranges::count(model.parameters, parameter.name) > 0;
    // These are no signal that a controller could turn up; they are scanned instead.
    constexpr std::array<std::string_view, 4> fixed{"field", "reveal", "tilt", "init"};
    if (!applies || parameter.type == Parameter::Type::flag ||
        std::ranges::count(fixed, parameter.name) > 0)
      continue;
    if (parameter.name == name) return &parameter;
    choices.push_back(parameter.name);
  }
  throw InputError(fmt::format("--vary for {} must be one of {}, not '{}'", model.name,
                               fmt::join(choices, ", "), name));
}

}  // namespace

Variation::Variation(const Point& point, const ThresholdOptions& options)
    : point_(&point),
      options_(&options),
      model_(&describe(point.model)),
      name_(choose_name(point, options, *model_)),
      parameter_(varied_parameter(name_, *model_)) {
  if (point.get(name_)) {
    throw InputError(fmt::format(
        "--{0} is given, but the threshold is sought in {0}. Leave it out, or name another "
        "parameter with --vary",
        name_));
  }
  const Ensemble& ensemble = point.ensemble;
  const bool of_ensemble = parameter_->owner == Parameter::Owner::ensemble;
  if (of_ensemble && !ensemble.empty()) {
    const std::string law = ensemble.degrees.empty() ? "offspring" : "degrees";
    throw InputError(fmt::format(
        "--{} and --vary {} are two ensembles. Leave the first out, or name another parameter "
        "with --vary",
        ensemble.values.empty() ? law : ensemble.values.begin()->first, name_));
  }
  problem_ =
      problem_at(of_ensemble || is_integer() ? std::optional(parameter_->low) : std::nullopt);
}

Problem Variation::problem_at(std::optional<double> value) const {
  Point point = *point_;
  if (value) point.set(name_, *value);
  return make_problem(point, options_->root, options_->run.seed, name_);
}

IntegerAxis Variation::integer_axis() const {
  const double most = name_ == "q" ? kernels::max_alphabet : max_degree;
  return {static_cast<int>(parameter_->low), static_cast<int>(std::min(parameter_->high, most)),
          parameter_->owner == Parameter::Owner::ensemble,
          [this](int value) { return problem_at(value); }};
}

Axis Variation::axis() const {
  const bool own = parameter_->owner == Parameter::Owner::model && problem_.rule_axis;
  return own ? *problem_.rule_axis : degree_axis(problem_);
}

std::optional<double> Variation::express(double knob) const {
  if (name_ == "alpha") return knob / problem_.arity;
  if (is_integer() || parameter_->owner == Parameter::Owner::ensemble) return knob;
  return problem_.express(name_, knob);
}

std::optional<double> Variation::linear() const {
  if (problem_.observer.informs()) return std::nullopt;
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
  const double value = std::abs(express(knob).value_or(knob));
  return options_->tolerance.value_or(default_relative_tolerance * value) / derivative(knob);
}

}  // namespace cavity
