// An offspring law in the forms that exact sums need.
#pragma once

#include <cmath>
#include <vector>

#include "kernels/population/job.hpp"
#include "kernels/population/plan.hpp"

namespace cavity {

/// P(n) of a Poisson law, for n from `first` to `last`.
inline std::vector<double> poisson_terms(double mean, int first, int last) {
  std::vector<double> terms;
  double log_factorial = 0;
  for (int n = 0; n <= last; log_factorial += std::log(++n)) {
    if (n < first) continue;
    terms.push_back(std::exp((n > 0 ? n * std::log(mean) : 0) - mean - log_factorial));
  }
  return terms;
}

/// P(inputs = n) for n = 0, 1, …. A Poisson law ends where less than 1e-15 is left.
inline std::vector<double> offspring_shares(const kernels::Inputs& law) {
  if (law.poisson) {
    std::vector<double> shares = poisson_terms(law.mean, 0, kernels::poisson_ceiling(law.mean));
    while (shares.back() < 1e-16) shares.pop_back();
    return shares;
  }
  std::vector<double> shares;
  double below = 0;
  for (const double cumulative : law.cumulative) {
    shares.push_back(cumulative - below);
    below = cumulative;
  }
  shares.push_back(1 - below);
  return shares;
}

/// P(degree = n) in the graph. Isolated vertices take what is left.
inline std::vector<double> degree_shares(const kernels::Inputs& law) {
  std::vector<double> shares{1};
  for (const double share : offspring_shares(law)) {
    shares.push_back(law.graph_degree * share / static_cast<double>(shares.size()));
    shares[0] -= shares.back();
  }
  if (shares[0] < 1e-14) shares[0] = 0;
  return shares;
}

}  // namespace cavity
