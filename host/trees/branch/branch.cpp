#include "host/trees/branch/branch.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/io/formats/degree_law.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {

using kernels::Knob;
namespace column = kernels::column;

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
/// the feedback would have far to go. So raise the signal from a weak one until Ψ survives.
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
      start_ = trace.mean(column::knob);
      survives_ = trace.mean(column::order) > 1e-3 * problem_.facts.max_order;
      if (trace.mean(column::order) > problem_.hints.starting_share * problem_.facts.max_order)
        return;
    }
  }
  start_ = axis_.top();
}

double Branch::sensitivity(double order, double value) const {
  // Selection acts through the spread of the members, which shrinks as they become certain.
  const double spread = axis_.knob == Knob::selection ? 1 - order / problem_.facts.max_order : 1;
  return axis_.gain / spread * (value - axis_.origin);
}

/// A factor on the gain. Near a steep fold the knob acts only on the members still in doubt, a
/// share 1 − x = exp(−c × degree). So the gain is divided by d ln x/d ln degree, and about doubled.
double Branch::firmness(double order) const {
  if (!problem_.hints.steep_fold || axis_.knob == Knob::selection) return 1;
  const double x = order / problem_.facts.max_order;
  const double factor = (1 + x * x) * x / (-(1 - x) * std::log1p(-x));
  // A temperature acts on all members, so a gain that high would drive it to the end of its range.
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
  task.job.informed = std::max(order / problem_.facts.max_order, 48.0 / members);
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
    for (int f = 0; f < trace.columns; ++f) {
      sample.means.push_back(trace.mean(f));
      sample.drifts.push_back(trace.at(1, f) - trace.at(0, f));
    }
    // With a fixed channel, the rounding of its float weights would bias the variate.
    if (const std::optional<int> variate = job.rule.column_named("variate");
        variate && job.steering.knob == Knob::rule)
      sample.variate = sample.means[*variate];
    sample.clamped = sample.means[column::clamped] > 0.02;
    sample.lost = steered && (std::abs(sample.means[column::order] / sample.abscissa - 1) > 0.03 ||
                              sample.means[column::squared_miss] > 0.1);
    sample.rough = steered && sample.abscissa < 0.1 * problem_.facts.max_order &&
                   sample.means[column::squared_miss] > 0.015;
    samples.push_back(std::move(sample));
  }
  return samples;
}

}  // namespace cavity
