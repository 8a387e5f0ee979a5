#include "host/population/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cavity/errors.hpp"
#include "host/population/devices.hpp"
#include "host/population/self_check.hpp"
#include "host/reference/peeling.hpp"
#include "kernels/cpu/driver.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/cuda/driver.hpp"
#include "kernels/driver/layout.hpp"

namespace cavity {
namespace {

namespace cpu = kernels::cpu;
namespace cuda = kernels::cuda;
using kernels::Job;
using kernels::Trace;

/// The floats that one step of a wave may move. That fills any card, and takes the slowest rule
/// about 0.1 s on an H200. A stop is seen only between steps.
constexpr double max_step_work = 1e10;
constexpr int max_threads = 1024;
/// Member indices are 32 bits wide, and a shift is added to them.
constexpr std::int64_t max_population = std::int64_t{1} << 31;

std::string size_text(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e9 ? fmt::format("{:.4g} MB", size / 1e6) : fmt::format("{:.4g} GB", size / 1e9);
}

}  // namespace

void check_count(std::optional<std::int64_t> value, const char* option, std::int64_t most,
                 std::int64_t least) {
  if (value && (*value < least || *value > most)) {
    throw InputError(fmt::format("{} must be from {} to {}, not {}", option, least, most, *value));
  }
}

Device select_device(const RunOptions& options) { return Executor(options).device(); }

Executor::Executor(const RunOptions& options) {
  check_count(options.threads, "--threads", max_threads);
  check_count(options.replicas, "--replicas", max_replicas);
  check_count(options.population, "--population", std::int64_t{1} << 50);
  const Resources found = find_resources(options);
  device_ = found.device;
  cuda_index_ = found.cuda_index;
  threads_ = found.threads;
  memory_is_given_ = options.memory && *options.memory < found.memory;
  memory_ = std::min(found.memory, options.memory.value_or(found.memory));
}

double Executor::copy_bandwidth() const {
  if (device_.backend == Backend::cuda) {
    return on_device([&] { return cuda::copy_bandwidth(cuda_index_); });
  }
  return cpu::copy_bandwidth(device_.backend == Backend::cpu ? threads_ : 1);
}

std::size_t Executor::bytes_of(const Task& task) const {
  const std::size_t bytes = kernels::Layout(task.job).total_bytes();
  return device_.backend == Backend::reference ? 2 * bytes : bytes;
}

void Executor::check_fits(const Problem& problem, std::int64_t members) const {
  // Past the largest index there is no layout to measure, and two copies are near enough.
  const double scale = std::max(1.0, static_cast<double>(members) / max_population);
  const auto capped = static_cast<std::uint32_t>(std::min(members, max_population));
  check_population(members * problem.rule.parts,
                   scale * static_cast<double>(bytes_of(make_task(problem, capped, {}, Key()))));
  check_count(members, "--population", max_population);
}

void Executor::check_population(std::int64_t members, double bytes) const {
  if (bytes <= static_cast<double>(memory_)) return;
  const std::string need = fmt::format("a population of {} members needs {}", members,
                                       size_text(static_cast<std::size_t>(bytes)));
  const bool on_gpu = device_.backend == Backend::cuda;
  if (memory_is_given_) {
    throw InputError(
        fmt::format("{}, and --memory allows {}; raise it, or give a smaller --population", need,
                    size_text(memory_)));
  }
  throw InputError(fmt::format("{}, and {} can use {}; give a smaller --population{}", need,
                               on_gpu ? device_.name : "this machine", size_text(memory_),
                               on_gpu ? " or use --backend cpu" : ""));
}

std::vector<Trace> Executor::run(std::span<const Task* const> tasks,
                                 const kernels::StopRequest& stop,
                                 const kernels::StopRequest& pause) {
  // One launch runs one compiled rule at one step. CPU threads take any mixture.
  const bool on_gpu = device_.backend == Backend::cuda;
  std::map<std::pair<std::int64_t, const kernels::CompiledRule*>, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    check_population(std::int64_t{tasks[i]->job.members} * tasks[i]->job.rule.parts,
                     static_cast<double>(bytes_of(*tasks[i])));
    // What was paused goes first, so that few snapshots are held at once.
    const Job& job = tasks[i]->job;
    groups[{on_gpu ? -std::int64_t{job.first_step()} : 0, on_gpu ? job.rule.compiled : nullptr}]
        .push_back(i);
  }

  std::vector<Trace> traces(tasks.size());
  for (const auto& [kind, group] : groups) {
    for (std::size_t first = 0; first < group.size();) {
      std::vector<const Task*> wave;
      std::size_t bytes = 0;
      double work = 0;
      for (std::size_t i = first; i < group.size(); ++i) {
        bytes += bytes_of(*tasks[group[i]]);
        const Job& job = tasks[group[i]]->job;
        work += job.work() / job.schedule.generations();
        if (bytes > memory_ || (on_gpu && i > first && work > max_step_work)) break;
        wave.push_back(tasks[group[i]]);
      }
      for (Trace& trace : run_wave(wave, stop, pause)) traces[group[first++]] = std::move(trace);
    }
  }
  return traces;
}

std::vector<Trace> Executor::run_wave(std::span<const Task* const> tasks,
                                      const kernels::StopRequest& stop,
                                      const kernels::StopRequest& pause) {
  if (device_.backend == Backend::reference) {
    std::vector<Trace> traces;
    for (const Task* task : tasks) {
      if (!task->reference) throw InputError("--backend reference does not have this model");
      Trace& trace = traces.emplace_back();
      if (stop() || pause()) continue;
      trace = task->reference(task->job, stop);
      trace.finished = !stop();
    }
    return traces;
  }
  std::vector<const Job*> jobs;
  for (const Task* task : tasks) jobs.push_back(&task->job);
  const auto either = [&] { return stop() || pause(); };
  if (device_.backend == Backend::cpu) {
    return cpu::run(jobs, threads_, cpu::instruction_sets().back(), either);
  }
  if (jobs.front()->rule.compiled->cuda == nullptr)
    throw DeviceError("this rule was compiled without nvcc. Use --backend cpu");
  return on_device([&] {
    check_against_cpu(fmt::to_string(fmt::ptr(jobs.front()->rule.compiled)), *jobs.front());
    return cuda::run(jobs, cuda_index_, either);
  });
}

template <class AnyJob>
void Executor::check_against_cpu(const std::string& kind, const AnyJob& job) {
  if (!checked_.insert(kind).second || agrees_with_cpu(job, cuda_index_, threads_)) return;
  throw DeviceError(fmt::format(
      "{} disagrees with the CPU on a small test run, so its results cannot be trusted. Use "
      "--backend cpu, and please report this",
      device_.name));
}

void Executor::check_bytes(std::string_view needs, double bytes) const {
  if (bytes <= static_cast<double>(memory_)) return;
  throw InputError(fmt::format(
      "{} {}, and {} {}", needs, size_text(static_cast<std::size_t>(bytes)),
      memory_is_given_ ? "--memory allows" : "this device can use", size_text(memory_)));
}

template <class Real>
double Executor::propagate(std::span<kernels::bp::Job<Real>> jobs,
                           const kernels::StopRequest& stop) {
  if (device_.backend != Backend::cuda)
    return kernels::bp::run_on_cpu(jobs, threads_, cpu::instruction_sets().back(), stop);
  return on_device([&] {
    check_against_cpu(fmt::format("bp {}", sizeof(Real)), jobs.front());
    return kernels::bp::run_on_cuda(jobs, cuda_index_, stop);
  });
}

template double Executor::propagate(std::span<kernels::bp::Job<float>>,
                                    const kernels::StopRequest&);
template double Executor::propagate(std::span<kernels::bp::Job<double>>,
                                    const kernels::StopRequest&);

double Executor::sweep(std::span<kernels::glauber::Job* const> jobs,
                       const kernels::StopRequest& stop) {
  if (device_.backend != Backend::cuda)
    return kernels::glauber::run_on_cpu(jobs, threads_, cpu::instruction_sets().back(), stop);
  return on_device([&] {
    for (const kernels::glauber::Job* job : jobs) {
      const kernels::glauber::Model& model = job->network->model;
      check_against_cpu(fmt::format("glauber {} {}", model.packed, model.metropolis), *job);
    }
    return kernels::glauber::run_on_cuda(jobs, cuda_index_, stop);
  });
}

std::uint32_t Executor::hypergraphs_that_fit(const kernels::peel::Shape& shape) const {
  const std::size_t bytes = work_size(shape) * (device_.backend == Backend::reference ? 64 : 8);
  check_bytes("one hypergraph needs", static_cast<double>(bytes));
  return static_cast<std::uint32_t>(std::min<std::size_t>(memory_ / bytes, UINT32_MAX));
}

std::vector<kernels::peel::Outcome> Executor::peel(kernels::peel::Job job) {
  job.at_once = hypergraphs_that_fit(job.shape);
  if (device_.backend == Backend::reference) return reference::peel(job);
  if (device_.backend == Backend::cpu)
    return run_on_cpu(job, threads_, cpu::instruction_sets().back());
  return on_device([&] {
    check_against_cpu("peel", job);
    return run_on_cuda(job, cuda_index_);
  });
}

}  // namespace cavity
