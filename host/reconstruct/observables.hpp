// From the fields of a record to what users are shown.
#pragma once

#include "cavity/reconstruct.hpp"
#include "host/population/problem.hpp"
#include "host/population/statistics.hpp"

namespace cavity {

inline Observables to_observables(const Fields& fields, const Problem& problem, Root root) {
  namespace observable = kernels::observable;
  if (fields.empty()) return {};
  if (!problem.reconstruction) return {.psi = fields[kernels::field::order]};
  // No error is below the rounding of a float32 sum over the components.
  const double rounding = 3e-8 * (problem.rule.width + 4);
  // An extrapolation may overshoot 0 by its error.
  const auto positive = [&](int which) {
    const auto [value, error] = fields[field_of(which)];
    const bool exact = which == observable::frozen || value == 0;
    return Estimate{std::max(0.0, value),
                    exact ? error : std::max(error, rounding * std::max(1.0, value))};
  };
  const Estimate advantage = positive(observable::advantage);
  Estimate complexity = fields[field_of(observable::complexity)];
  complexity.error = std::max(complexity.error, rounding * problem.inputs.back().graph_degree *
                                                    positive(observable::information).value);
  // The order parameter is the same Ψ, summed in every generation.
  return {.psi = positive(root == Root::offspring ? observable::order : observable::psi),
          .information = positive(observable::information),
          .tv = positive(observable::tv),
          .complexity = complexity,
          .frozen = positive(observable::frozen),
          .accuracy =
              Estimate{std::min(1.0, problem.prior_accuracy + advantage.value), advantage.error}};
}

}  // namespace cavity
