// From the means of a record to what users are shown.
#pragma once

#include "cavity/reconstruct.hpp"
#include "host/models/problem.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {

inline std::optional<Estimate> density_of(const Problem& problem, double control) {
  return problem.facts.density ? std::optional(Estimate{problem.facts.density(control), 0})
                               : std::nullopt;
}

inline Observables to_observables(const Means& means, const Problem& problem) {
  namespace observable = kernels::observable;
  if (means.empty()) return {};
  if (!problem.reconstruction()) return {.psi = means[kernels::column::order]};
  // No error is below the rounding of a float32 sum over the components.
  const double rounding = 3e-8 * (problem.rule.width + 4);
  // An extrapolation may overshoot 0 by its error.
  const auto positive = [&](int which) {
    const auto [value, error] = means[column_of(which)];
    const bool exact = !problem.observer.informs() && (which == observable::frozen || value == 0);
    return Estimate{std::max(0.0, value),
                    exact ? error : std::max(error, rounding * std::max(1.0, value))};
  };
  const bool bayes = problem.observer.bayes();
  const Estimate advantage =
      bayes ? positive(observable::advantage) : means[column_of(observable::advantage)];
  Estimate complexity = means[column_of(observable::complexity)];
  complexity.error = std::max(complexity.error, rounding * problem.inputs.back().graph_degree *
                                                    positive(observable::information).value);
  // The order parameter is Ψ under a uniform prior, and is summed in every generation.
  const bool same_root =
      !problem.observer.vertex_root && problem.family != Family::channel && !problem.carried();
  Estimate guess{problem.facts.prior_accuracy, 0};
  std::optional<Estimate> density = density_of(problem, problem.control);
  if (problem.carried()) {
    guess = positive(kernels::with_priors::prior_accuracy);
    if (problem.facts.has_density) density = positive(kernels::with_priors::density);
  }
  const Estimate psi = positive(same_root ? observable::order : observable::psi);
  return {.psi = psi,
          .information = positive(observable::information),
          .tv = positive(observable::tv),
          .complexity = problem.facts.has_complexity ? std::optional(complexity) : std::nullopt,
          .frozen = positive(observable::frozen),
          .accuracy =
              Estimate{std::min(1.0, guess.value + advantage.value), guess.error + advantage.error},
          .overlap = bayes ? psi : means[column_of(observable::overlap)],
          .density = density};
}

/// The linear and quadratic estimators of Ψ agree unless the population has become unstable. That
/// holds only for Bayes posteriors.
inline bool is_healthy(const Means& means, const Problem& problem) {
  return means.empty() || !problem.reconstruction() || !problem.observer.bayes() ||
         estimators_agree(means);
}

}  // namespace cavity
