// Runs a batch of tasks on one backend, in as many waves as its memory needs.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "cavity/run.hpp"
#include "host/population/problem.hpp"
#include "kernels/bp/job.hpp"

namespace cavity {

class Executor {
 public:
  /// Throws InputError for bad options, and DeviceError if the device asked for is missing.
  explicit Executor(const RunOptions& options);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] std::size_t memory() const { return memory_; }
  [[nodiscard]] double copy_bandwidth() const;

  /// Throws InputError, with the size needed, if one such population cannot fit.
  void check_fits(const Problem& problem, std::int64_t members) const;

  /// Traces come back in the order of the tasks. After a stop they are incomplete.
  std::vector<kernels::Trace> run(std::span<const Task* const> tasks,
                                  const kernels::StopRequest& stop);

  /// Throws InputError, with the size needed, if one set of messages cannot fit.
  void check_message_bytes(double bytes) const;
  /// Runs belief propagation on `cpu` or `cuda`, and returns the seconds that its sweeps took.
  template <class Real>
  double propagate(std::span<kernels::bp::Job<Real>> jobs, const kernels::StopRequest& stop);

 private:
  [[nodiscard]] std::size_t bytes_of(const Task& task) const;
  std::vector<kernels::Trace> run_wave(std::span<const Task* const> tasks,
                                       const kernels::StopRequest& stop);
  void check_bytes(std::int64_t members, double bytes) const;
  void check_against_cpu(const kernels::Job& job) const;
  template <class Real>
  void check_against_cpu(const kernels::bp::Job<Real>& job) const;
  [[noreturn]] void distrust() const;

  Device device_;
  int cuda_index_ = 0;
  int threads_;
  std::size_t memory_;
  bool memory_is_given_ = false;
  std::set<const kernels::CompiledRule*> checked_;
  std::set<std::size_t> checked_precisions_;
};

}  // namespace cavity
