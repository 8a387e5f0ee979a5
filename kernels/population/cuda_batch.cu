// The only file that includes Thrust, which is slow to compile.
#include "kernels/population/cuda_batch.hpp"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>

#include <exception>

namespace cavity::kernels {

void index_blocks(const DeviceBatch& batch) try {
  const std::uint32_t* first = batch.first_block.address;
  const std::size_t count = batch.populations.size;
  // A block's owner is the number of later populations that start at or before it.
  const thrust::counting_iterator<std::uint32_t> blocks(0);
  thrust::upper_bound(thrust::device, first + 1, first + count, blocks,
                      blocks + static_cast<std::ptrdiff_t>(batch.owner.size), batch.owner.address);
} catch (const std::exception& error) {
  throw cuda::Failure(std::string("CUDA failed to index a batch: ") + error.what());
}

}  // namespace cavity::kernels
