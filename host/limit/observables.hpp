// From the fields of a record to what users are shown.
#pragma once

#include "cavity/reconstruct.hpp"
#include "host/population/problem.hpp"
#include "host/population/statistics.hpp"

namespace cavity {

inline std::optional<Estimate> density_of(const Problem& problem, double control) {
  return problem.density ? std::optional(Estimate{problem.density(control), 0}) : std::nullopt;
}

inline Observables to_observables(const Fields& fields, const Problem& problem) {
  namespace observable = kernels::observable;
  if (fields.empty()) return {};
  if (!problem.reconstruction()) return {.psi = fields[kernels::field::order]};
  // No error is below the rounding of a float32 sum over the components.
  const double rounding = 3e-8 * (problem.rule.width + 4);
  // An extrapolation may overshoot 0 by its error.
  const auto positive = [&](int which) {
    const auto [value, error] = fields[field_of(which)];
    const bool exact = !problem.observer.informs() && (which == observable::frozen || value == 0);
    return Estimate{std::max(0.0, value),
                    exact ? error : std::max(error, rounding * std::max(1.0, value))};
  };
  const bool bayes = problem.observer.bayes();
  const Estimate advantage =
      bayes ? positive(observable::advantage) : fields[field_of(observable::advantage)];
  Estimate complexity = fields[field_of(observable::complexity)];
  complexity.error = std::max(complexity.error, rounding * problem.inputs.back().graph_degree *
                                                    positive(observable::information).value);
  // The order parameter is Ψ under a uniform prior, and is summed in every generation.
  const bool same_root =
      !problem.observer.vertex_root && problem.family != Family::channel && !problem.carried();
  Estimate guess{problem.prior_accuracy, 0};
  std::optional<Estimate> density = density_of(problem, problem.control);
  if (problem.carried()) {
    guess = positive(observable::prior_accuracy);
    if (problem.has_density) density = positive(observable::density);
  }
  const Estimate psi = positive(same_root ? observable::order : observable::psi);
  return {.psi = psi,
          .information = positive(observable::information),
          .tv = positive(observable::tv),
          .complexity = problem.has_complexity ? std::optional(complexity) : std::nullopt,
          .frozen = positive(observable::frozen),
          .accuracy =
              Estimate{std::min(1.0, guess.value + advantage.value), guess.error + advantage.error},
          .overlap = bayes ? psi : fields[field_of(observable::overlap)],
          .density = density};
}

/// The linear and quadratic estimators of Ψ agree unless the population has become unstable. That
/// holds only for Bayes posteriors.
inline bool is_healthy(const Fields& fields, const Problem& problem) {
  return fields.empty() || !problem.reconstruction() || !problem.observer.bayes() ||
         estimators_agree(fields);
}

}  // namespace cavity
