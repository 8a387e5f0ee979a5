// Means over independent replicas.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "cavity/result.hpp"
#include "kernels/population/job.hpp"
#include "kernels/population/parts/reconstruction.hpp"

namespace cavity {

/// Enough for the scatter between replicas to be an error bar.
inline constexpr int usual_replicas = 16;

/// An estimate for each column of a record.
using Means = std::vector<Estimate>;

/// The column that holds one of the rule's observables.
constexpr int column_of(int observable) { return kernels::column::order + observable; }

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
inline Means replica_means(std::span<const kernels::Trace> replicas, std::size_t first,
                           std::size_t last) {
  Means means;
  for (int field = 0; field < replicas.front().columns; ++field) {
    means.push_back(mean_of(
        replicas, [&](const kernels::Trace& trace) { return trace.mean(field, first, last); }));
  }
  return means;
}

inline bool estimators_agree(const Means& means) {
  const Estimate& quadratic = means[column_of(kernels::observable::order)];
  const Estimate& linear = means[column_of(kernels::observable::linear_psi)];
  // Replicas that collapse in different ways would widen the errors to fit.
  const double noise = std::min(6 * std::hypot(linear.error, quadratic.error), 0.05);
  return std::abs(linear.value - quadratic.value) <= noise + 0.01 * quadratic.value + 1e-6;
}

}  // namespace cavity
