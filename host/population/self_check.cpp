#include "host/population/self_check.hpp"

#include <cmath>

#include "kernels/cpu/driver.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/cuda/driver.hpp"

namespace cavity {
namespace {

namespace bp = kernels::bp;
namespace glauber = kernels::glauber;

bool never() { return false; }
kernels::InstructionSet best_set() { return kernels::cpu::instruction_sets().back(); }

bool close(double a, double b, double tolerance) {
  return std::abs(a - b) <= tolerance * (1 + std::abs(b));
}

template <class Values>
std::size_t differences(const Values& a, const Values& b, double tolerance) {
  if (a.size() != b.size()) return b.size();
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += close(a[i], b[i], tolerance) ? 0 : 1;
  return count;
}

}  // namespace

bool agrees_with_cpu(const kernels::Job& job, int device, int threads) {
  kernels::Job tiny = job;
  tiny.members = 3 * kernels::chunk_size;
  tiny.schedule = {.warmup = 1, .blocks = 2, .settling = std::min(job.schedule.settling, 1U)};
  tiny.keep_members = true;
  tiny.resume = nullptr;
  const std::array<const kernels::Job*, 1> jobs{&tiny};
  const kernels::Trace found = kernels::cuda::run(jobs, device, never).front();
  const kernels::Trace expected = kernels::cpu::run(jobs, threads, best_set(), never).front();
  // A last bit may tip a draw and so change a few members outright.
  return differences(found.records, expected.records, 1e-2) == 0 &&
         differences(found.members, expected.members, 1e-4) <= expected.members.size() / 50;
}

template <class Real>
bool agrees_with_cpu(const bp::Job<Real>& job, int device, int threads) {
  std::array copies{job, job};
  for (auto& copy : copies) {
    for (bp::Run& run : copy.runs) run.most_sweeps = 2;
  }
  auto& [found, expected] = copies;
  bp::run_on_cuda<Real>({&found, 1}, device, never);
  bp::run_on_cpu<Real>({&expected, 1}, threads, best_set(), never);
  // The padding of a tile may differ, so only what some node reads is compared.
  for (const std::size_t source : job.network->sources) {
    const std::size_t at = source * job.runs.size();
    if (!close(found.messages[at], expected.messages[at], 1e-4)) return false;
  }
  return close(found.runs.front().residual, expected.runs.front().residual, 1e-4);
}

template bool agrees_with_cpu(const bp::Job<float>&, int, int);
template bool agrees_with_cpu(const bp::Job<double>&, int, int);

bool agrees_with_cpu(const glauber::Job& job, int device, int threads) {
  glauber::Job found = job;
  found.sweeps = 1;
  found.shifts.assign(job.columns, 0);
  found.records.assign(std::size_t{job.replicas()} * job.network->model.fields(), 0);
  glauber::Job expected = found;
  glauber::run_on_cuda(std::array{&found}, device, never);
  glauber::run_on_cpu(std::array{&expected}, threads, best_set(), never);
  return found.states == expected.states && found.records == expected.records;
}

bool agrees_with_cpu(const kernels::peel::Job& job, int device, int threads) {
  const kernels::peel::Job tiny{{job.shape.key, job.shape.arity, 600, 700, true}, 0, 3, 3};
  return run_on_cuda(tiny, device) == run_on_cpu(tiny, threads, best_set());
}

}  // namespace cavity
