#include "host/trees/threshold/variation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/models/parameters.hpp"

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
  if (options.run.shortcuts || !equilibrium.samplable) branch_ = std::move(equilibrium.branch);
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

Problem Variation::problem_at(double value) const {
  return make_problem(point_at(value), options_->root, options_->run.seed, name_);
}

// More children never hide the root. But carried priors change with them.
Ladder Variation::ladder() const {
  const bool fixed_channel =
      !problem_.carried() && !point_->get("fugacity") && point_->get("field").value_or(0) == 0;
  return whole_ladder(*parameter_, parameter_->of_ensemble && fixed_channel);
}

std::optional<double> Variation::first_change(
    const std::function<bool(const Problem&)>& holds) const {
  const auto look = [&](Rung& rung) {
    rung.decide(holds(problem_at(rung.abscissa)) ? Answer::yes : Answer::no);
  };
  Ladder values = ladder();
  values.once = true;
  const Crossing first = scan_ladder(nullptr, values, look, [](const Rung&, const Rung&) {
                           return Crossing{};
                         }).front();
  return first.value ? std::optional(first.value->value) : std::nullopt;
}

bool Variation::blind() const {
  const bool at_origin = problem_.rule_axis && problem_.control == problem_.rule_axis->origin;
  return (parameter_->of_ensemble || !is_integer()) &&
         (problem_.facts.never_solvable || (parameter_->of_ensemble && at_origin));
}

std::pair<double, double> Variation::range() const {
  const Axis whole = axis();
  const auto at = [&](double share) {
    return express(std::lerp(whole.origin, whole.limit, share));
  };
  const bool rises = at(0.25) < at(0.5);
  // An infinite end is shown as that of the option's range.
  const double low = at(rises ? 0 : 1).value_or(parameter_->low);
  const double high = at(rises ? 1 : 0).value_or(parameter_->high);
  return {low + 0.0, std::min(high, parameter_->high)};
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
  if (is_integer()) return first_change(&Problem::unstable);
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
