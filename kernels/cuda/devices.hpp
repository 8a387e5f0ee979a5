// The CUDA devices that there are. This header needs no CUDA toolkit.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace cavity::kernels::cuda {

/// A CUDA call failed, or there is no device to make it on.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Device {
  int index = 0;
  std::string name;
  std::size_t memory_bytes = 0;
  std::string obstacle;  ///< why it cannot be used; empty if it can
  std::string id;        ///< the same in every process that sees this card
  /// The cards that this process sees. One that it cannot see for want of a driver, or of CUDA in
  /// this build, counts too.
  int count = 0;
};

/// Never empty: without a device, the one entry's obstacle says why.
/// Inspecting a device takes some of its memory, so a run stops at the first that it can use,
/// from `preferred` on, cyclically.
std::vector<Device> devices(std::optional<int> preferred = {});

/// What jobs may take of the device's free memory.
std::size_t available_bytes(int device);

/// While the result lives, memory that is freed stays in the device's pool, for the next wave.
/// After that it goes back to the driver.
std::shared_ptr<void> keep_pool(int device);

/// Bytes read plus bytes written per second by a copy within the device.
double copy_bandwidth(int device);

}  // namespace cavity::kernels::cuda
