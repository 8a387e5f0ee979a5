// Runs a batch of tasks on one backend, in as many waves as its memory needs.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "cavity/run.hpp"
#include "host/population/problem.hpp"

namespace cavity {

class Executor {
 public:
  /// Throws InputError for bad options, and DeviceError if the device asked for is missing.
  explicit Executor(const RunOptions& options);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] double copy_bandwidth() const;

  /// Throws InputError, with the size needed, if one such population cannot fit.
  void check_fits(const Problem& problem, std::int64_t members) const;

  /// Traces come back in the order of the tasks. After a stop they are incomplete.
  std::vector<kernels::Trace> run(std::span<const Task* const> tasks,
                                  const kernels::StopRequest& stop);

 private:
  [[nodiscard]] std::size_t bytes_of(const Task& task) const;
  std::vector<kernels::Trace> run_wave(std::span<const Task* const> tasks,
                                       const kernels::StopRequest& stop);
  void check_bytes(std::int64_t members, double bytes) const;
  void check_against_cpu(const kernels::Job& job) const;

  Device device_;
  int cuda_index_ = 0;
  int threads_;
  std::size_t memory_;
  bool memory_is_given_ = false;
  std::set<const kernels::CompiledRule*> checked_;
};

}  // namespace cavity
