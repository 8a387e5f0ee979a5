// Sums of weights that are kept as logarithms. A zero is −∞.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace cavity {

inline constexpr double log_of_zero = -std::numeric_limits<double>::infinity();

inline double log_add(double a, double b) {
  const auto [low, high] = std::minmax(a, b);
  return low == log_of_zero ? high : high + std::log1p(std::exp(low - high));
}

inline double log_sum(std::span<const double> terms) {
  const auto top = std::ranges::max_element(terms);
  if (*top == log_of_zero) return log_of_zero;
  double rest = 0;
  for (auto term = terms.begin(); term != terms.end(); ++term)
    rest += term == top ? 0 : std::exp(*term - *top);
  return *top + std::log1p(rest);
}

/// A term of a mean, where 0 × −∞ is 0.
inline double weighted(double probability, double log_weight) {
  return probability > 0 ? probability * log_weight : 0;
}

}  // namespace cavity
