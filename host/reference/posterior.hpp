// What the plain rules do alike to a posterior.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "host/population/problem.hpp"
#include "kernels/rules/reconstruction.hpp"

namespace cavity::reference {

namespace observable = kernels::observable;

/// Returns the sum that it had.
inline double normalize(std::span<double> eta) {
  const double sum = std::accumulate(eta.begin(), eta.end(), 0.0);
  const double scale = 1 / sum;
  for (double& p : eta) p *= scale;
  return sum;
}

/// Only a constraint or a revealed state makes a zero.
inline void multiply(std::span<double> eta, std::span<const double> message, bool hard) {
  constexpr double floor = 1e-150;
  for (std::size_t x = 0; x < eta.size(); ++x) {
    const bool ruled_out = eta[x] == 0 || (hard && message[x] == 0);
    eta[x] = ruled_out ? 0 : std::max(eta[x] * message[x], floor);
  }
}

inline void start(bool informed, int state, std::span<double> eta) {
  std::ranges::fill(eta, informed ? 0 : 1.0 / static_cast<double>(eta.size()));
  if (informed) eta[state] = 1;
}

/// Ψ under a uniform prior.
inline double order(std::span<const double> eta) {
  const double prior = 1.0 / static_cast<double>(eta.size());
  double sum = 0;
  for (const double p : eta) sum += (p - prior) * (p - prior);
  return sum;
}

/// Adds `weight` times the observables of a root that is in `state`.
inline void describe_root(std::span<const double> eta, std::span<const double> prior, int state,
                          bool bayes, double weight, std::span<double> sums) {
  const double best = std::ranges::max(eta);
  const auto ties = [best](double p) { return p >= best * (1 - 1e-9); };
  for (std::size_t x = 0; x < eta.size(); ++x) {
    if (eta[x] > 0) sums[observable::information] += weight * eta[x] * std::log2(eta[x] / prior[x]);
    sums[observable::tv] += weight * std::abs(eta[x] - prior[x]) / 2;
    sums[observable::psi] += weight * (eta[x] - prior[x]) * (eta[x] - prior[x]);
  }
  const double right =
      ties(eta[state]) ? 1.0 / static_cast<double>(std::ranges::count_if(eta, ties)) : 0;
  sums[observable::advantage] += weight * ((bayes ? best : right) - std::ranges::max(prior));
  sums[observable::overlap] += weight * (eta[state] - prior[state]);
  if (std::ranges::count(eta, 0.0) + 1 == std::ssize(eta)) sums[observable::frozen] += weight;
}

}  // namespace cavity::reference
