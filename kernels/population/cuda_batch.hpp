// The populations that share a launch, and the map from a block of the grid to its chunks.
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
  std::uint32_t block_chunks;                   ///< divides `group_chunks`
  unsigned threads;
  cudaStream_t stream;

  [[nodiscard]] cuda::Grid grid(std::size_t blocks, std::size_t shared_bytes) const {
    return {blocks, threads, shared_bytes, stream};
  }
};

/// Fills `owner` from `first_block`.
void index_blocks(const DeviceBatch& batch);

}  // namespace cavity::kernels
