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
  // An extrapolation may overshoot 0 by its error.
  const auto positive = [&](int which) {
    return Estimate{std::max(0.0, fields[field_of(which)].value), fields[field_of(which)].error};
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
