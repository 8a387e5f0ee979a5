// Which device a process uses, and how much of its machine is its own.
#pragma once

#include "cavity/errors.hpp"
#include "cavity/run.hpp"
#include "kernels/cuda/devices.hpp"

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

}  // namespace cavity
