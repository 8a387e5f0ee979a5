#include "host/population/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cavity/errors.hpp"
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

constexpr int max_threads = 1024;
constexpr int max_replicas = 100'000;
/// Member indices are 32 bits wide, and a shift is added to them.
constexpr std::int64_t max_population = std::int64_t{1} << 31;

void check_count(std::optional<std::int64_t> value, const char* option, std::int64_t most) {
  if (value && (*value < 1 || *value > most)) {
    throw InputError(fmt::format("{} must be from 1 to {}, not {}", option, most, *value));
  }
}

std::string size_text(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e9 ? fmt::format("{:.4g} MB", size / 1e6) : fmt::format("{:.4g} GB", size / 1e9);
}

Device cpu_device(int threads) {
  return {Backend::cpu,
          fmt::format("{}, {} thread{}", cpu::name(cpu::instruction_sets().back()), threads,
                      threads == 1 ? "" : "s"),
          cpu::memory_bytes(), ""};
}

Device reference_device() {
  return {Backend::reference, "plain C++, 1 thread", cpu::memory_bytes(), ""};
}

/// The kernels know no public exception types.
template <class Call>
auto on_device(const Call& call) {
  try {
    return call();
  } catch (const cuda::Failure& failure) {
    throw DeviceError(failure.what());
  }
}

}  // namespace

std::vector<Device> devices() {
  std::vector<Device> found;
  for (const cuda::Device& device : cuda::devices(false)) {
    found.push_back({Backend::cuda, device.name, device.memory_bytes, device.obstacle});
  }
  found.push_back(cpu_device(cpu::default_threads()));
  found.push_back(reference_device());
  return found;
}

Device select_device(const RunOptions& options) { return Executor(options).device(); }

Executor::Executor(const RunOptions& options)
    : threads_(options.threads.value_or(cpu::default_threads())) {
  check_count(options.threads, "--threads", max_threads);
  check_count(options.replicas, "--replicas", max_replicas);
  check_count(options.population, "--population", std::int64_t{1} << 50);
  device_ = options.backend == Backend::reference ? reference_device() : cpu_device(threads_);
  // The system and the rest of the program need some.
  memory_ = device_.memory_bytes - device_.memory_bytes / 10;
  if (options.backend == Backend::cuda || options.backend == Backend::automatic) {
    const cuda::Device gpu = cuda::devices(true).back();
    if (gpu.obstacle.empty()) {
      device_ = {Backend::cuda, gpu.name, gpu.memory_bytes, ""};
      cuda_index_ = gpu.index;
      memory_ = on_device([&] { return cuda::available_bytes(gpu.index); });
    } else if (options.backend == Backend::cuda) {
      throw DeviceError(
          fmt::format("--backend cuda has no usable device: {}. Use --backend cpu", gpu.obstacle));
    }
  }
  memory_is_given_ = options.memory && *options.memory < memory_;
  memory_ = std::min(memory_, options.memory.value_or(memory_));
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
  check_bytes(members * problem.rule.parts,
              scale * static_cast<double>(bytes_of(make_task(problem, capped, {}, Key()))));
  check_count(members, "--population", max_population);
}

void Executor::check_bytes(std::int64_t members, double bytes) const {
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
                                 const kernels::StopRequest& stop) {
  // One launch runs one compiled rule. CPU threads take any mixture.
  const bool on_gpu = device_.backend == Backend::cuda;
  std::map<const kernels::CompiledRule*, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    check_bytes(std::int64_t{tasks[i]->job.members} * tasks[i]->job.rule.parts,
                static_cast<double>(bytes_of(*tasks[i])));
    groups[on_gpu ? tasks[i]->job.rule.compiled : nullptr].push_back(i);
  }

  std::vector<Trace> traces(tasks.size());
  for (const auto& [rule, group] : groups) {
    for (std::size_t first = 0; first < group.size();) {
      std::vector<const Task*> wave;
      std::size_t bytes = 0;
      for (std::size_t i = first; i < group.size(); ++i) {
        bytes += bytes_of(*tasks[group[i]]);
        if (bytes > memory_) break;
        wave.push_back(tasks[group[i]]);
      }
      for (Trace& trace : run_wave(wave, stop)) traces[group[first++]] = std::move(trace);
    }
  }
  return traces;
}

std::vector<Trace> Executor::run_wave(std::span<const Task* const> tasks,
                                      const kernels::StopRequest& stop) {
  if (device_.backend == Backend::reference) {
    std::vector<Trace> traces;
    for (const Task* task : tasks) {
      if (!task->reference) throw InputError("--backend reference does not have this model");
      traces.push_back(task->reference(task->job, stop));
    }
    return traces;
  }
  std::vector<const Job*> jobs;
  for (const Task* task : tasks) jobs.push_back(&task->job);
  if (device_.backend == Backend::cpu) {
    return cpu::run(jobs, threads_, cpu::instruction_sets().back(), stop);
  }
  return on_device([&] {
    if (checked_.insert(jobs.front()->rule.compiled).second) check_against_cpu(*jobs.front());
    return cuda::run(jobs, cuda_index_, stop);
  });
}

/// A miscompiled kernel or a failing card must not give a plausible wrong answer.
void Executor::check_against_cpu(const Job& job) const {
  Job tiny = job;
  tiny.members = 3 * kernels::chunk_size;
  tiny.schedule = {.warmup = 1, .blocks = 2, .settling = std::min(job.schedule.settling, 1U)};
  tiny.keep_members = true;
  const std::array<const Job*, 1> jobs{&tiny};
  const auto never = [] { return false; };
  const Trace found = cuda::run(jobs, cuda_index_, never).front();
  const Trace expected = cpu::run(jobs, 1, cpu::instruction_sets().back(), never).front();

  // A last bit may tip a draw and so change a few members outright.
  const auto differences = [](const auto& a, const auto& b, double tolerance) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      count += std::abs(a[i] - b[i]) <= tolerance * (1 + std::abs(b[i])) ? 0 : 1;
    }
    return count;
  };
  if (differences(found.records, expected.records, 1e-2) > 0 ||
      differences(found.members, expected.members, 1e-4) > expected.members.size() / 50) {
    distrust();
  }
}

void Executor::distrust() const {
  throw DeviceError(fmt::format(
      "{} disagrees with the CPU on a small test run, so its results cannot be trusted. Use "
      "--backend cpu, and please report this",
      device_.name));
}

void Executor::check_message_bytes(double bytes) const {
  if (bytes <= static_cast<double>(memory_)) return;
  throw InputError(fmt::format(
      "the messages need {}, and {} {}", size_text(static_cast<std::size_t>(bytes)),
      memory_is_given_ ? "--memory allows" : "this device can use", size_text(memory_)));
}

template <class Real>
void Executor::check_against_cpu(const kernels::bp::Job<Real>& job) const {
  std::array copies{job, job};
  for (auto& copy : copies) {
    for (kernels::bp::Run& run : copy.runs) run.most_sweeps = 2;
  }
  const auto never = [] { return false; };
  kernels::bp::run_on_cuda<Real>({&copies[0], 1}, cuda_index_, never);
  kernels::bp::run_on_cpu<Real>({&copies[1], 1}, threads_, cpu::instruction_sets().back(), never);
  // The padding of a tile may differ, so only what some node reads is compared.
  const auto close = [](double a, double b) { return std::abs(a - b) <= 1e-4 * (1 + std::abs(b)); };
  for (const std::size_t source : job.network->sources) {
    const std::size_t at = source * job.runs.size();
    if (!close(copies[0].messages[at], copies[1].messages[at])) distrust();
  }
  if (!close(copies[0].runs.front().residual, copies[1].runs.front().residual)) distrust();
}

template <class Real>
double Executor::propagate(std::span<kernels::bp::Job<Real>> jobs,
                           const kernels::StopRequest& stop) {
  if (device_.backend != Backend::cuda)
    return kernels::bp::run_on_cpu(jobs, threads_, cpu::instruction_sets().back(), stop);
  return on_device([&] {
    if (checked_precisions_.insert(sizeof(Real)).second) check_against_cpu(jobs.front());
    return kernels::bp::run_on_cuda(jobs, cuda_index_, stop);
  });
}

template double Executor::propagate(std::span<kernels::bp::Job<float>>,
                                    const kernels::StopRequest&);
template double Executor::propagate(std::span<kernels::bp::Job<double>>,
                                    const kernels::StopRequest&);

}  // namespace cavity
