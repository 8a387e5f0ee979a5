// Runs a batch of tasks on one backend, in as many waves as its memory needs.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "cavity/run.hpp"
#include "host/population/problem.hpp"
#include "kernels/bp/job.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/peel/job.hpp"

namespace cavity {

inline constexpr int max_replicas = 100'000;

/// Throws InputError, naming the option, for a value out of range.
void check_count(std::optional<std::int64_t> value, const char* option, std::int64_t most,
                 std::int64_t least = 1);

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

  /// Traces come back in the order of the tasks. After a stop some are not finished. A `pause` is a
  /// stop that cuts short only what can go on from a snapshot.
  std::vector<kernels::Trace> run(
      std::span<const Task* const> tasks, const kernels::StopRequest& stop,
      const kernels::StopRequest& pause = [] { return false; });

  /// Throws InputError, with the size needed, if so much cannot fit. `needs` begins the message.
  void check_bytes(std::string_view needs, double bytes) const;
  /// Runs belief propagation on `cpu` or `cuda`, and returns the seconds that its sweeps took.
  template <class Real>
  double propagate(std::span<kernels::bp::Job<Real>> jobs, const kernels::StopRequest& stop);
  /// The same for Glauber dynamics.
  double sweep(std::span<kernels::glauber::Job* const> jobs, const kernels::StopRequest& stop);

  /// Throws InputError if not even one does.
  [[nodiscard]] std::uint32_t hypergraphs_that_fit(const kernels::peel::Shape& shape) const;
  std::vector<kernels::peel::Outcome> peel(kernels::peel::Job job);

 private:
  [[nodiscard]] std::size_t bytes_of(const Task& task) const;
  std::vector<kernels::Trace> run_wave(std::span<const Task* const> tasks,
                                       const kernels::StopRequest& stop,
                                       const kernels::StopRequest& pause);
  void check_population(std::int64_t members, double bytes) const;
  /// On the first use of the kernels that `kind` stands for.
  template <class AnyJob>
  void check_against_cpu(const std::string& kind, const AnyJob& job);

  Device device_;
  int cuda_index_ = 0;
  int threads_ = 1;
  std::size_t memory_ = 0;
  bool memory_is_given_ = false;
  std::set<std::string> checked_;
};

}  // namespace cavity
