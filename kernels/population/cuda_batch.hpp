// Many populations on the device, and the map from a block of the grid to its chunk.
#pragma once

#include <cstdint>

#include "kernels/cuda/runtime.hpp"
#include "kernels/population/population.hpp"

namespace cavity::kernels {

/// The longest runs come first, so the grid shrinks from its end as runs finish.
struct DeviceBatch {
  cuda::DeviceSpan<Population> populations;
  cuda::DeviceSpan<std::uint32_t> first_block;  ///< by population
  cuda::DeviceSpan<std::uint32_t> owner;        ///< by block
};

/// Fills `first_block` and `owner` from the populations' sizes.
void index_blocks(const DeviceBatch& batch);

}  // namespace cavity::kernels
