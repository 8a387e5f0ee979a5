#include "host/branch/branch.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/model/parameters.hpp"
#include "host/population/sizes.hpp"
#include "kernels/rules/reconstruction.hpp"

namespace cavity {

using kernels::Knob;
namespace field = kernels::field;

Axis degree_axis(const Problem& problem) {
  Axis axis{.knob = Knob::degree, .origin = 0, .limit = max_degree};
  if (problem.transmission > 0) {
    // Rounding must not turn the (q − 1)² of coloring into 9.000000000000002.
    const double linear = 1 / problem.transmission;
    axis.linear = std::abs(std::round(linear) / linear - 1) < 1e-14 ? std::round(linear) : linear;
  }
  return axis;
}

// The far origin makes the controller's steps nearly the same over all of [−1, 1].
Axis selection_axis() { return {.knob = Knob::selection, .origin = -8, .limit = 1, .gain = 0.2}; }

Problem with_knob(Problem problem, Knob knob, double value) {
  if (knob == Knob::rule) problem.control = value;
  if (knob == Knob::degree) problem.inputs.back().mean = problem.inputs.back().graph_degree = value;
  return problem;
}

Branch::Branch(Session& session, Problem problem, const Axis& axis)
    : session_(&session),
      problem_(std::move(problem)),
      axis_(axis),
      informed_(std::exchange(problem_.observer.init, 1)),
      reach_(axis.limit) {
  problem_.key = problem_.key.with(static_cast<int>(axis.knob)).with(problem_.control);
  if (axis.knob == Knob::selection) return;
  find_start();
  problem_ = with_knob(problem_, axis.knob, start_);
  const double doubled = axis.origin + 2 * (start_ - axis.origin);
  if (axis.sign() * doubled < axis.sign() * axis.limit) reach_ = doubled;
}

/// With many colors the fold lies far below the linear instability, where runs would be slow and
/// the controller far from home. So climb from a weak signal until the information survives.
void Branch::find_start() {
  constexpr int rungs_per_octave = 4;
  constexpr int octaves = 14;
  const kernels::Schedule schedule{.warmup = 31};
  for (int rung = octaves * rungs_per_octave - 1; rung > 0; rung -= rungs_per_octave) {
    std::vector<Task> tasks;
    for (int i = rung; i > rung - rungs_per_octave; --i) {
      const double share = std::exp2(-1.0 * i / rungs_per_octave);
      const double value = axis_.origin + share * (axis_.top() - axis_.origin);
      tasks.push_back(fix(value, fewest_members(with_knob(problem_, axis_.knob, value)), schedule,
                          problem_.key.with("start").with(i)));
    }
    for (const kernels::Trace& trace : session_->run(tasks)) {
      start_ = trace.mean(field::knob);
      survives_ = trace.mean(field::order) > 1e-3 * problem_.max_order;
      if (trace.mean(field::order) > problem_.starting_share * problem_.max_order) return;
    }
  }
  start_ = axis_.top();
}

double Branch::sensitivity(double order, double value) const {
  // Selection acts through the spread of the members, which shrinks as they become certain.
  const double spread = axis_.knob == Knob::selection ? 1 - order / problem_.max_order : 1;
  return axis_.gain / spread * (value - axis_.origin);
}

/// A factor on the gain. Near a steep fold the knob acts only on the members still in doubt, a
/// share 1 − x = exp(−c × degree). So the gain is divided by d ln x/d ln degree, and about doubled.
double Branch::firmness(double order) const {
  if (!problem_.steep_fold || axis_.knob == Knob::selection) return 1;
  const double x = order / problem_.max_order;
  const double factor = (1 + x * x) * x / (-(1 - x) * std::log1p(-x));
  // A temperature also acts on the others, and must not be thrown against its limit.
  return axis_.knob == Knob::degree ? factor : std::max(1.0, factor / 4);
}

Task Branch::hold(double order, double start, std::uint32_t members,
                  const kernels::Schedule& schedule, Key key) const {
  const double weakest =
      axis_.knob == Knob::selection ? -1 : axis_.origin + (start_ - axis_.origin) / 16;
  const auto [low, high] = std::minmax(weakest, reach_);
  start = std::clamp(start, low, high);
  Task task = make_task(problem_, members, schedule, key);
  // A start with only a few informed members could lose them all.
  task.job.informed = std::max(order / problem_.max_order, 48.0 / members);
  task.job.steering = {.knob = axis_.knob,
                       .target = order,
                       .start = start,
                       .origin = axis_.origin,
                       .gain = firmness(order) * sensitivity(order, start) / (start - axis_.origin),
                       .low = low,
                       .high = high};
  return task;
}

Task Branch::fix(double value, std::uint32_t members, const kernels::Schedule& schedule,
                 Key key) const {
  Task task = make_task(with_knob(problem_, axis_.knob, value), members, schedule, key);
  task.job.steering.start = value;
  return task;
}

std::vector<Sample> Branch::sample(const std::vector<Task>& tasks) const {
  const std::vector<kernels::Trace> traces = session_->run(tasks);
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const kernels::Job& job = tasks[i].job;
    const kernels::Trace& trace = traces[i];
    const bool steered = job.steering.knob != Knob::none;
    Sample sample{.abscissa = steered ? job.steering.target : job.steering.start,
                  .members = 1.0 * job.members,
                  .updates = 2.0 * job.members * job.schedule.block_length};
    for (int f = 0; f < trace.fields; ++f) {
      sample.means.push_back(trace.mean(f));
      sample.drifts.push_back(trace.at(1, f) - trace.at(0, f));
    }
    // Only a channel that moves averages out the rounding of its constants.
    if (problem_.family == Family::potts && job.steering.knob == Knob::rule)
      sample.variate = sample.means[field::order + kernels::observable::variate];
    sample.clamped = sample.means[field::clamped] > 0.02;
    sample.lost = steered && (std::abs(sample.means[field::order] / sample.abscissa - 1) > 0.03 ||
                              sample.means[field::squared_miss] > 0.1);
    sample.rough = steered && sample.abscissa < 0.1 * problem_.max_order &&
                   sample.means[field::squared_miss] > 0.015;
    samples.push_back(std::move(sample));
  }
  return samples;
}

}  // namespace cavity
