// The pilot of a branch: how the recursion responds to its knob, to its own order and to sampling
// noise. Runs of two generations from partly informed starts measure that at every order.
#pragma once

#include <cmath>
#include <vector>

#include "host/engine/runner.hpp"
#include "host/models/problem.hpp"

namespace cavity {

/// An order parameter is followed through u = logit(order/max_order), which spreads both ends.
inline double logit(double share) { return std::log(share / (1 - share)); }
inline double logistic(double u) { return 1 / (1 + std::exp(-u)); }

/// The pilot finds a knob to this share of its distance from the origin.
inline constexpr double knob_precision = 0.02;

/// Near one fixed point, a generation gives δu′ = slope × δu + gain × δ log|knob − origin| + noise.
struct Response {
  double u = 0;
  double start = 0;  ///< the logit of the informed share that leads there
  double knob = 0;   ///< or the end of its range, if it lies `beyond`
  double slope = 0;  ///< above 1 if the fixed point is unstable
  double gain = 0;
  double noise = 0;  ///< its variance times the members
  bool beyond = false;
};

/// By rising order. Unless the observer's start is weak, it leaves out fixed points that need a far
/// stronger signal than one above them, since no run from the informed start comes near those. Only
/// the last of them is there, as a guess.
std::vector<Response> measure_responses(Session& session, const Problem& problem, const Axis& axis);

/// Interpolates, or takes the nearer end.
Response response_at(const std::vector<Response>& responses, double u);

/// As `Schedule::measure_every`, for runs of which only the order matters.
inline constexpr std::uint32_t cheap_sums_only = 1U << 30;

/// An unsteered run with the knob at `value`.
Task fixed_task(const Problem& problem, kernels::Knob knob, double value, std::uint32_t members,
                const kernels::Schedule& schedule, Key key);

/// The problem with the knob set to `value`.
Problem with_knob(Problem problem, kernels::Knob knob, double value);

}  // namespace cavity
