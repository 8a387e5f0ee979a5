// What the plain rules do alike to a posterior.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "host/reference/driver.hpp"
#include "kernels/population/parts/reconstruction.hpp"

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

inline void add_side_information(const Observer& observer, int state, Pool& pool,
                                 std::span<double> eta) {
  if (!observer.bayes()) {
    eta[state] *= std::exp(observer.tilt);
    normalize(eta);
  }
  if (observer.reveal > 0 && pool.uniform() < observer.reveal) start(true, state, eta);
}

/// Makes a rule for the driver out of one that updates and measures a posterior.
template <class Rule>
class Posteriors {
 public:
  Posteriors(Rule rule, const Observer& observer) : rule_(std::move(rule)), observer_(observer) {}

  std::size_t width(const kernels::Job& job) { return width_ = job.rule.width; }
  void set_control(double control) { rule_.set_control(control); }
  static void start(bool informed, int state, std::span<double> eta) {
    reference::start(informed, state, eta);
  }

  /// Balancing leaves a member without its normalization.
  static double order(std::span<double> eta) {
    normalize(eta);
    return reference::order(eta);
  }

  void update(const Turn& turn, std::span<double> eta) {
    rule_.update(turn.state, turn.inputs, turn.pool, eta);
    if (observer_.informs()) add_side_information(observer_, turn.state, turn.pool, eta);
    turn.sums[observable::order] += reference::order(eta);
    turn.sums[observable::linear_psi] += eta[turn.state];
    if (turn.measuring)
      rule_.measure(turn.state, turn.inputs, turn.graph_degree, turn.measure_pool, eta, turn.sums);
  }

  void finish(std::span<double> members, std::span<double> means) {
    means[observable::linear_psi] -= 1.0 / static_cast<double>(width_);
    if constexpr (requires { rule_.balance(members); }) rule_.balance(members);
  }

 private:
  Rule rule_;
  Observer observer_;
  std::size_t width_ = 0;
};

}  // namespace cavity::reference
