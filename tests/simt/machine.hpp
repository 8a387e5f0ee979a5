// The simulated device, for tests to configure and to read.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>

namespace simt {

struct Machine {
  bool has_driver = true;
  std::size_t memory_bytes = std::size_t{1} << 30;
  bool corrupts_downloads = false;

  std::size_t peak_bytes = 0;
  long launches = 0;
  long synchronizations = 0;  ///< copies included
};

Machine& machine();

/// Makes `why` the text of this error, and returns the error.
cudaError_t fail(cudaError_t status, const std::string& why);

/// False if a kernel wrote next to an allocation.
bool guard_zones_intact();

}  // namespace simt
