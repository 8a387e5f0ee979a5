// One device, which runs batches of jobs of any kind. See kernels/lanes/backend.hpp.
#pragma once

#include "cavity/errors.hpp"
#include "cavity/run.hpp"
#include "kernels/cuda/devices.hpp"
#include "kernels/lanes/backend.hpp"

namespace cavity {

struct Resources {
  Device device;
  int cuda_index = 0;
  int threads = 1;
  std::size_t memory = 0;  ///< on the device
};

/// Throws DeviceError if the device asked for is missing.
Resources find_resources(const RunOptions& options);

/// The kernels know no public exception types.
template <class Call>
auto on_device(const Call& call) {
  try {
    return call();
  } catch (const kernels::cuda::Failure& failure) {
    throw DeviceError(failure.what());
  }
}

inline constexpr int max_replicas = 100'000;

/// Throws InputError, naming the option, for a value out of range.
void check_count(std::optional<std::int64_t> value, const char* option, std::int64_t most,
                 std::int64_t least = 1);

class Executor {
 public:
  /// Throws InputError for bad options, and DeviceError if the device asked for is missing.
  explicit Executor(const RunOptions& options);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] int threads() const { return hardware_.threads; }
  [[nodiscard]] std::size_t memory() const { return memory_; }
  [[nodiscard]] double copy_bandwidth() const;

  /// Throws InputError, with the size needed, if so much cannot fit. `needs` begins the message.
  void check_bytes(std::string_view needs, double bytes, std::string_view remedy = {}) const;

  /// Runs them on `cpu` or `cuda`, and returns what their driver does.
  template <class Jobs, class... Stop>
  auto run(const Jobs& jobs, const Stop&... stop) {
    if (device_.backend != Backend::cuda)
      return run_on_cpu(jobs, hardware_.threads, hardware_.set, stop...);
    return on_device([&] {
      if (!pool_) pool_ = kernels::cuda::keep_pool(hardware_.device);
      if (!self_check(jobs, hardware_)) distrust_device();
      return run_on_cuda(jobs, hardware_.device, stop...);
    });
  }

 private:
  [[noreturn]] void distrust_device() const;

  Device device_;
  kernels::SelfCheck hardware_{};
  std::shared_ptr<void> pool_;
  std::size_t memory_ = 0;
  bool memory_is_given_ = false;
};

}  // namespace cavity
