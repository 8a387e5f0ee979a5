#include "host/engine/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/population/layout.hpp"

namespace cavity {
namespace {

using kernels::Job;
using kernels::Trace;

/// The floats that one step of a wave may move. That fills any card, and takes the slowest rule
/// about 0.1 s on an H200. A stop is seen only between steps.
constexpr double max_step_work = 1e10;
/// Member indices are 32 bits wide, and a shift is added to them.
constexpr std::int64_t max_population = std::int64_t{1} << 31;

std::size_t bytes_of(const Executor& executor, const Job& job) {
  return kernels::Layout(job).total_bytes() *
         (executor.device().backend == Backend::reference ? 2 : 1);
}

std::vector<Trace> run_wave(Executor& executor, std::span<const Task* const> tasks,
                            const kernels::StopRequest& stop, const kernels::StopRequest& pause) {
  if (executor.device().backend == Backend::reference) {
    std::vector<Trace> traces;
    for (const Task* task : tasks) {
      if (!task->reference) throw InputError("`backend` reference does not have this model");
      if (task->job.start || task->job.keep_state)
        throw InputError("`backend` reference keeps no population between runs");
      Trace& trace = traces.emplace_back();
      if (stop() || pause()) continue;
      trace = task->reference(task->job, stop);
      trace.finished = !stop();
    }
    return traces;
  }
  std::vector<const Job*> jobs;
  for (const Task* task : tasks) jobs.push_back(&task->job);
  if (executor.device().backend == Backend::cuda &&
      std::ranges::any_of(jobs, [](const Job* job) { return job->rule.compiled->cuda == nullptr; }))
    throw DeviceError("this rule was compiled without nvcc. Use `backend` cpu");
  return executor.run(jobs, [&] { return stop() || pause(); });
}

}  // namespace

void check_fits(const Executor& executor, Job job, std::int64_t members) {
  // Past the largest index there is no layout to measure, and two copies are near enough.
  const double scale = std::max(1.0, static_cast<double>(members) / max_population);
  job.members = static_cast<std::uint32_t>(std::min(members, max_population));
  executor.check_bytes(fmt::format("a population of {} members needs", members * job.rule.parts),
                       scale * static_cast<double>(bytes_of(executor, job)),
                       executor.device().backend == Backend::cuda
                           ? "; give a smaller `population` or use `backend` cpu"
                           : "; give a smaller `population`");
  check_count(members, "`population`", max_population);
}

std::vector<Trace> run_tasks(Executor& executor, std::span<const Task* const> tasks,
                             const kernels::StopRequest& stop, const kernels::StopRequest& pause) {
  const bool on_gpu = executor.device().backend == Backend::cuda;
  std::vector<std::size_t> order(tasks.size());
  std::iota(order.begin(), order.end(), 0);
  // What was paused goes first, so that few snapshots are held at once.
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t i) { return tasks[i]->job.first_step(); });
  for (const Task* task : tasks) {
    if (task->job.members > max_population || bytes_of(executor, task->job) > executor.memory())
      check_fits(executor, task->job, task->job.members);
  }

  std::vector<Trace> traces(tasks.size());
  for (std::size_t first = 0; first < order.size();) {
    std::vector<const Task*> wave;
    std::size_t bytes = 0;
    double work = 0;
    for (std::size_t i = first; i < order.size(); ++i) {
      const Job& job = tasks[order[i]]->job;
      bytes += bytes_of(executor, job);
      work += job.work() / job.schedule.generations();
      if (bytes > executor.memory() || (on_gpu && i > first && work > max_step_work)) break;
      wave.push_back(tasks[order[i]]);
    }
    for (Trace& trace : run_wave(executor, wave, stop, pause))
      traces[order[first++]] = std::move(trace);
  }
  return traces;
}

}  // namespace cavity
