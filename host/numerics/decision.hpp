// The one test by which the solvers decide anything from samples.
#pragma once

#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <cstdint>

#include "cavity/result.hpp"

namespace cavity {

enum class Answer : std::uint8_t { no, not_yet, yes };

/// The chance that one look gives a wrong answer. A search looks up to a thousand times, but at few
/// quantities that are close to their levels.
inline constexpr double wrong_answer = 1e-5;

/// The degrees of freedom of an error that is known well.
inline constexpr double well_known = 1000;

/// How many standard errors decide: 4.3 if the error is well known, and 6.1 if it is the scatter of
/// 16 replicas.
inline double errors_needed(double freedom) {
  return quantile(complement(boost::math::students_t(freedom), wrong_answer));
}

/// Whether the truth is above `level`. After `not_yet`, a caller buys more samples and asks again.
inline Answer exceeds(const Estimate& estimate, double level, double freedom) {
  const double margin = errors_needed(freedom) * estimate.error;
  if (estimate.value - margin > level) return Answer::yes;
  return estimate.value + margin <= level ? Answer::no : Answer::not_yet;
}

/// Whether the truth is shown to be further from 0 than `negligible`.
inline bool is_nonzero(const Estimate& estimate, double freedom, double negligible = 0) {
  return exceeds({std::abs(estimate.value), estimate.error}, negligible, freedom) == Answer::yes;
}

/// Of independent estimates.
inline Estimate difference(const Estimate& first, const Estimate& second) {
  return {first.value - second.value, std::hypot(first.error, second.error)};
}

}  // namespace cavity
