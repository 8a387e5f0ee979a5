// Means over independent replicas.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "cavity/result.hpp"
#include "kernels/driver/job.hpp"
#include "kernels/rules/reconstruction.hpp"

namespace cavity {

/// An estimate for each field of a record.
using Fields = std::vector<Estimate>;

/// The field that holds one of the rule's observables.
constexpr int field_of(int observable) { return kernels::field::order + observable; }

/// The mean of `value(item)`, with its error from the scatter; 0 for a single item.
template <class Items, class Value>
Estimate mean_of(const Items& items, const Value& value) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const auto& item : items) {
    const double x = value(item);
    const double step = x - mean;
    mean += step / ++count;
    squares += step * (x - mean);
  }
  return {mean, count > 1 ? std::sqrt(squares / (count - 1) / count) : 0};
}

/// Each replica's mean over the blocks [first, last) is one sample, so that the errors allow for
/// any autocorrelation.
inline Fields mean_fields(std::span<const kernels::Trace> replicas, std::size_t first,
                          std::size_t last) {
  Fields fields;
  for (int field = 0; field < replicas.front().fields; ++field) {
    fields.push_back(mean_of(
        replicas, [&](const kernels::Trace& trace) { return trace.mean(field, first, last); }));
  }
  return fields;
}

inline bool estimators_agree(const Fields& fields) {
  const Estimate& quadratic = fields[field_of(kernels::observable::order)];
  const Estimate& linear = fields[field_of(kernels::observable::linear_psi)];
  // Replicas that collapse in different ways would widen the errors to fit.
  const double noise = std::min(6 * std::hypot(linear.error, quadratic.error), 0.05);
  return std::abs(linear.value - quadratic.value) <= noise + 0.01 * quadratic.value + 1e-6;
}

}  // namespace cavity
