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
  // An extrapolation may overshoot 0 by its error, and no error is below float32 rounding.
  const auto positive = [&](int which) {
    const auto [value, error] = fields[field_of(which)];
    const double rounding = which == observable::frozen ? 0 : 2e-7 * value;
    return Estimate{std::max(0.0, value), std::max(error, rounding)};
  };
  const Estimate advantage = positive(observable::advantage);
  // The order parameter is the same Ψ, summed in every generation.
  return {.psi = positive(root == Root::offspring ? observable::order : observable::psi),
          .information = positive(observable::information),
          .tv = positive(observable::tv),
          .complexity = fields[field_of(observable::complexity)],
          .frozen = positive(observable::frozen),
          .accuracy = Estimate{problem.prior_accuracy + advantage.value, advantage.error}};
}

}  // namespace cavity
