// The simulated device, for tests to configure and to read.
#pragma once

#include <cuda_runtime.h>

#include <chrono>
#include <cstddef>
#include <string>

namespace simt {

// The limits of every CUDA device from Turing on.
inline constexpr unsigned max_threads = 1024;
inline constexpr unsigned max_blocks = 0x7fffffff;
inline constexpr std::size_t usual_shared_bytes = std::size_t{48} << 10;
inline constexpr std::size_t max_shared_bytes = std::size_t{64} << 10;  ///< for a kernel that asks

struct Machine {
  bool has_driver = true;
  std::size_t memory_bytes = std::size_t{1} << 30;
  bool corrupts_downloads = false;
  /// The driver is too old for the kernels.
  bool refuses_kernels = false;
  /// A launch takes this much longer.
  std::chrono::milliseconds delay{0};

  std::size_t peak_bytes = 0;
  std::size_t pooled_bytes = 0;  ///< in use, or freed and kept
  long pool_growths = 0;         ///< allocations that had to go to the driver
  long launches = 0;
  long stream_switches = 0;   ///< launches on another stream than the one before
  long completed = 0;         ///< launches
  long synchronizations = 0;  ///< waits that leave the device idle, copies included
};

Machine& machine();

/// Makes `why` the text of this error, and returns the error.
cudaError_t fail(cudaError_t status, const std::string& why);

cudaError_t run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread);

/// False if a kernel wrote next to an allocation.
bool guard_zones_intact();

}  // namespace simt
