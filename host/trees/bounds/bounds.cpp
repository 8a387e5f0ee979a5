#include "cavity/bounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/numerics/offspring.hpp"
#include "host/trees/bounds/counts.hpp"
#include "host/trees/bounds/symmetric.hpp"
#include "host/trees/threshold/variation.hpp"

namespace cavity {
namespace {

using Bound = std::optional<double> (SymmetricChannel::*)(const kernels::Inputs&) const;

std::optional<SymmetricChannel> channel_of(const Problem& problem, double control) {
  if (!problem.facts.linear_matrix) return std::nullopt;
  return SymmetricChannel::of(problem.facts.broadcast(control).kernels.front().rows);
}

/// Mézard and Montanari prove the variational bound for a frustrated kernel on a regular tree.
bool is_proved(const SymmetricChannel& channel, const kernels::Inputs& offspring) {
  return channel.frustrated() && !offspring.poisson &&
         std::ranges::max(offspring_shares(offspring)) == 1;
}

void check_applies(const Problem& problem) {
  if (problem.carried()) {
    throw InputError(
        "the bounds need one channel for all edges; threshold `kind` kesten-stigum does not");
  }
  if (problem.observer.informs() || problem.observer.init < 1) {
    throw InputError(
        "the bounds are for all the leaves and nothing else: leave out `reveal`, `tilt` and "
        "`init`");
  }
}

/// The value of the varied parameter from which on the bound holds.
std::optional<double> solve(Bound bound, const Variation& variation) {
  const auto holds = [&](const Problem& problem) {
    const std::optional<SymmetricChannel> channel = channel_of(problem, problem.control);
    return channel && ((*channel).*bound)(problem.inputs.back()).has_value();
  };
  if (variation.is_integer()) return variation.first_change(holds);
  const Problem& problem = variation.problem();
  const Axis axis = variation.axis();
  if (axis.knob == kernels::Knob::rule) {
    const std::optional<SymmetricChannel> channel = channel_of(problem, axis.limit);
    const std::optional<double> share =
        channel ? ((*channel).*bound)(problem.inputs.back()) : std::nullopt;
    return share ? variation.express(axis.origin + *share * (axis.limit - axis.origin))
                 : std::nullopt;
  }
  double low = 0;
  double high = 1.5;
  while (!holds(with_knob(problem, axis.knob, high))) {
    if (high == max_degree) return std::nullopt;
    low = std::exchange(high, std::min<double>(1.5 * high, max_degree));
  }
  while (high - low > 1e-10 * high) {
    const double middle = (low + high) / 2;
    (holds(with_knob(problem, axis.knob, middle)) ? high : low) = middle;
  }
  return variation.express(high);
}

/// A model whose threshold is in the ensemble takes a given one as naming the parameter.
Point without_varied(Point point, const std::string& vary) {
  const Parameter* usual = find_parameter(point.model, describe(point.model).default_vary);
  Ensemble& ensemble = point.ensemble;
  if (vary.empty() && usual->of_ensemble && ensemble.values.size() == 1) {
    ensemble.unknown = ensemble.values.begin()->first;
    ensemble.values.clear();
  }
  return point;
}

}  // namespace

Bounds bounds(const Model& model, const Ensemble& ensemble, const std::string& vary) {
  const Point point = without_varied({model, ensemble}, vary);
  const ThresholdOptions options{.vary = vary};
  const Variation variation(point, options);
  const Problem& problem = variation.problem();
  check_applies(problem);
  Bounds result{point, variation.name(), variation.kesten_stigum()};
  if (const auto colorability = describe(model).colorability;
      colorability != nullptr && result.vary != "q")
    result.coloring = colorability(problem.rule.width);

  const bool own_parameter =
      !variation.is_integer() && variation.axis().knob == kernels::Knob::rule;
  const std::optional<SymmetricChannel> channel =
      channel_of(problem, own_parameter ? variation.axis().limit : problem.control);
  if (!channel || problem.facts.never_solvable ||
      (!own_parameter && problem.facts.transmission == 0))
    return result;
  const auto attempt = [&](const char* name, Bound bound, std::optional<double>& value) {
    try {
      value = solve(bound, variation);
    } catch (const TooMuchWork&) {
      result.skipped.emplace_back(name);
    }
  };
  attempt("variational", &SymmetricChannel::variational, result.variational);
  result.variational_is_proved = is_proved(*channel, problem.inputs.back());
  if (channel->is_potts()) {
    attempt("mossel_peres", &SymmetricChannel::mossel_peres, result.mossel_peres);
    attempt("majority", &SymmetricChannel::majority, result.majority);
  }
  return result;
}

std::vector<TrialComplexity> variational_curve(const Model& model, const Ensemble& ensemble,
                                               std::vector<double> mu) try {
  const Point point{model, ensemble};
  const Problem problem = make_problem(point, Root::offspring, 0);
  check_applies(problem);
  const std::optional<SymmetricChannel> channel = channel_of(problem, problem.control);
  if (!channel) {
    throw InputError(
        "the variational bound needs a symmetric matrix: potts or ising without a field, coloring, "
        "sbm or channel `matrix`");
  }
  const double most = 1 - 1.0 / problem.rule.width;
  if (mu.empty()) {
    for (int i = 0; i <= 20; ++i) mu.push_back(most * (i / 20.0));
  }
  std::vector<TrialComplexity> curve;
  for (const double value : mu) {
    if (!(value >= 0) || value > most + 1e-12) {
      throw InputError(
          fmt::format("`mu` must be from 0 to 1 - 1/q = {:.12g}, not {}", most, value));
    }
    const kernels::Inputs& offspring = problem.inputs.back();
    curve.push_back({point, value,
                     channel->trial_complexity(std::max(0.0, 1 - value / most), offspring),
                     is_proved(*channel, offspring)});
  }
  return curve;
} catch (const TooMuchWork&) {
  throw InputError("the sum over the neighbors' states is too long; give smaller degrees");
}

}  // namespace cavity
