#include "host/trees/branch/branch.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/io/formats/degree_law.hpp"
#include "kernels/population/steering.hpp"

namespace cavity {
namespace {

using kernels::Knob;
namespace column = kernels::column;

/// A run is clamped if its knob is at an end for more than this share of the time.
constexpr double most_clamped = 0.02;

/// An outline begins here, and goes lower only if a decision needs it to.
constexpr double faintest_u = -5.5;

/// The gain of the closed loop. At a fold it is 1, and where the fixed point is unstable it is
/// raised to leave the same damping. Selection acts a generation late, and would then oscillate.
double loop_gain(Knob knob, const Response& response) {
  if (knob == Knob::selection) return 1;
  return std::max(1.0, 1 + (response.slope - 1) / kernels::proportional_gain);
}

}  // namespace

Axis degree_axis(const Problem& problem) {
  Axis axis{.knob = Knob::degree, .origin = 0, .limit = max_degree};
  if (problem.facts.transmission > 0) {
    // Rounding must not turn the (q − 1)² of coloring into 9.000000000000002.
    const double linear = 1 / problem.facts.transmission;
    axis.linear = std::abs(std::round(linear) / linear - 1) < 1e-14 ? std::round(linear) : linear;
  }
  return axis;
}

// The controller's steps are proportional to the distance from the origin, so a far one makes them
// even.
Axis selection_axis() { return {.knob = Knob::selection, .origin = -8, .limit = 1}; }

Branch::Branch(Session& session, Problem problem, const Axis& axis)
    : session_(&session), problem_(std::move(problem)), axis_(axis) {
  problem_.key = problem_.key.with(static_cast<int>(axis.knob)).with(problem_.control);
  responses_ = measure_responses(session, problem_, axis_);
}

double Branch::abscissa(double order) const {
  return -std::log1p(-std::min(order / problem_.facts.max_order, 1 - resolution));
}

double Branch::order(double abscissa) const {
  return -problem_.facts.max_order * std::expm1(-abscissa);
}

Response Branch::response(double abscissa) const {
  return response_at(responses_, std::log(std::expm1(abscissa)));
}

double Branch::sensitivity(double abscissa) const {
  const Response there = response(abscissa);
  return (there.knob - axis_.origin) / there.gain;
}

std::optional<Window> Branch::first_hump() const {
  const auto above =
      std::ranges::find_if(responses_, [](const Response& one) { return one.slope > 1; });
  if (above == responses_.begin() || above == responses_.end() || above->beyond)
    return std::nullopt;
  const double u =
      std::lerp(above->u, above[-1].u, (above->slope - 1) / (above->slope - above[-1].slope));
  const double center = std::log1p(std::exp(u));
  return Window{center, (center - std::log1p(std::exp(responses_.front().u))) / 3};
}

Curve Branch::curve() const {
  const auto size = [this](double abscissa) {
    const Response there = response(abscissa);
    const Problem problem = with_knob(problem_, axis_.knob, there.knob);
    // Feedback at a fold leaves about twice the variance that one generation adds.
    Curve::Size found =
        size_of(*session_, problem, least_members(session_->backend(), problem, order(abscissa)));
    found.least = std::max(found.fewest, at_least(2 * there.noise / roughest_companion));
    return found;
  };
  return {[this](std::span<const Probe> probes) { return sample(probes); }, size,
          session_->options().replicas, false, problem_.key};
}

Outline Branch::outline(std::optional<Estimate> linear) const {
  const bool in_range = std::ranges::any_of(responses_, std::not_fn(&Response::beyond));
  std::vector<OutlinePoint> points;
  // A branch that is nearly level at the pilot's lowest order goes on so to order 0.
  const Response& lowest = responses_.front();
  const bool goes_on = !problem_.informs() &&
                       (linear || std::abs(std::log(lowest.slope)) < std::log(usual_slope_doubt)) &&
                       lowest.start < -3;
  const auto first = static_cast<int>(
      std::round(std::min(lowest.u, goes_on ? faintest_u : INFINITY) / Outline::spacing));
  for (int i = first; i == first || i * Outline::spacing <= responses_.back().u; ++i) {
    const double abscissa = std::log1p(std::exp(i * Outline::spacing));
    const Response there = response(abscissa);
    // Runs well beyond the range would only be clamped, and at the largest degree take hours.
    const auto beyond = [&](double shift) {
      return response_at(responses_, there.u + shift).beyond;
    };
    const bool clamped =
        (axis_.knob == Knob::selection && std::abs(there.knob) > far_selection) ||
        (beyond(0) && (axis_.knob == Knob::degree ||
                       (in_range && beyond(-Outline::spacing) && beyond(Outline::spacing))));
    points.push_back(
        {{.abscissa = abscissa, .start = there.knob, .clamped = clamped},
         {axis_.sign() * there.knob, knob_precision / 4 * std::abs(there.knob - axis_.origin)},
         there.slope});
  }
  if (linear) linear->value *= axis_.sign();
  return {curve(), axis_.sign(), points, linear};
}

Task Branch::hold(const Probe& probe) const {
  const Response there = response(probe.abscissa);
  const double start = probe.start.value_or(there.knob);
  const double distance = std::abs(start - axis_.origin);
  // A Poisson table is as long as the largest mean needs, so the knob stays near its start.
  const double weakest =
      axis_.knob == Knob::selection ? -axis_.limit : axis_.origin + axis_.sign() * distance / 4;
  const double strongest =
      2 * distance < std::abs(axis_.limit - axis_.origin) ? 2 * start - axis_.origin : axis_.limit;
  Task task = make_task(problem_, probe.members, probe.schedule(), probe.key);
  // A start with only a few informed members could lose them all.
  task.job.informed = std::max(logistic(there.start), 0.75 / roughest / probe.members);
  task.job.steering = {.knob = axis_.knob,
                       .target = order(probe.abscissa),
                       .start = start,
                       .origin = axis_.origin,
                       // The controller sees δΨ/Ψ, which is δu times exp(−abscissa).
                       .gain = loop_gain(axis_.knob, there) / there.gain * std::exp(probe.abscissa),
                       .low = std::min(weakest, strongest),
                       .high = std::max(weakest, strongest)};
  return task;
}

std::vector<Sample> Branch::sample(std::span<const Probe> probes) const {
  std::vector<Task> tasks;
  for (const Probe& probe : probes) tasks.push_back(hold(probe));
  const std::vector<kernels::Trace> traces = session_->run(tasks);
  // With a fixed channel, the rounding of its float weights would bias the variate.
  const std::optional<int> variate =
      axis_.knob == Knob::rule ? problem_.rule.column_named("variate") : std::nullopt;
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    Sample& sample = samples.emplace_back(summarize(probes[i], traces[i], column::knob));
    if (variate) sample.variate = sample.means[*variate];
    sample.clamped = sample.means[column::clamped] > most_clamped;
    sample.roughness = sample.means[column::squared_miss] * std::exp(2 * sample.abscissa);
  }
  return samples;
}

}  // namespace cavity
