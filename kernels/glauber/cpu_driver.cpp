// Glauber dynamics on CPU threads.
#include <chrono>

#include "kernels/cpu/team.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/glauber/tally.hpp"

namespace cavity::kernels::glauber {
namespace {

/// A sweep over fewer vertices is too short to share.
constexpr std::uint32_t shared_size = 1 << 13;
constexpr std::uint32_t stretch = 256;

/// The widest vectors that a row fills.
const CpuKernels& kernels_for(InstructionSet set, std::uint32_t columns) {
  const CpuKernels& kernels = *cpu::for_set(set, [](auto own) { return cpu_kernels<own()>(); });
  return kernels.lanes > columns ? kernels_for(InstructionSet::avx2, columns) : kernels;
}

double run_job(Job& job, int threads, const CpuKernels& kernels, const StopRequest& stop) {
  cpu::HostMemory memory;
  View view = make_view(job, memory);
  // Aligned, a row lies within one cache line.
  view.states = memory.copy(job.states);
  const cpu::FlushDenormals flush;
  const auto began = std::chrono::steady_clock::now();
  for (std::uint32_t sweep = 0; sweep < view.sweeps && !stop(); ++sweep) {
    for (std::uint32_t index = 0; index < view.class_count; ++index) {
      const std::uint32_t begin = view.classes[index];
      const std::uint32_t end = view.classes[index + 1];
      cpu::for_each(0, (end - begin + stretch - 1) / stretch, threads, [&](std::uint32_t i) {
        kernels.update(view, sweep, begin + i * stretch, std::min(end, begin + (i + 1) * stretch));
      });
    }
    if (!view.measuring) continue;
    cpu::for_each(0, view.pieces, threads,
                  [&](std::uint32_t piece) { kernels.tally(view, sweep, piece); });
    const std::size_t size = view.record_size();
    cpu::for_each(0, threads, threads, [&](std::size_t part) {
      add_pieces(view, sweep, part * size / threads, (part + 1) * size / threads);
    });
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
  std::copy_n(view.states, job.states.size(), job.states.begin());
  return elapsed.count();
}

}  // namespace

double run_on_cpu(std::span<Job* const> jobs, int threads, InstructionSet set,
                  const StopRequest& stop) {
  return cpu::run_jobs(
      jobs.size(), threads,
      [&](std::size_t i) { return jobs[i]->network->vertices() >= shared_size; },
      [&](std::size_t i, int team) {
        return run_job(*jobs[i], team, kernels_for(set, jobs[i]->columns), stop);
      });
}

bool self_check(std::span<Job* const> jobs, SelfCheck& check) {
  return std::ranges::all_of(jobs, [&](const Job* job) {
    const Model& model = job->network->model;
    if (!check.is_first_use(std::string(model.packed ? "packed " : "") +
                            (model.metropolis ? "metropolis" : "heat bath")))
      return true;
    Job found = *job;
    found.sweeps = 1;
    found.shifts.assign(job->columns, 0);
    found.records.assign(std::size_t{job->replicas()} * model.fields(), 0);
    Job expected = found;
    run_on_cuda(std::array{&found}, check.device, never_stop);
    run_on_cpu(std::array{&expected}, check.threads, check.set, never_stop);
    return found.states == expected.states && found.records == expected.records;
  });
}

}  // namespace cavity::kernels::glauber
