// The population kernels on CUDA: a thread per member, a warp per tile, a block per chunk.
// `cavity_add_rule` compiles this once per rule.
#pragma once

#include <array>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/cuda_batch.hpp"
#include "kernels/population/cuda_source.hpp"
#include "kernels/population/steering.hpp"

namespace cavity::kernels::cuda {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): CUDA's syntax for dynamic shared memory
extern __shared__ double block_memory[];

/// All 32 lanes must call this. Lane 0 gets the sum, always added in the same order.
__device__ inline double warp_sum(double value) {
  for (unsigned half = tile_size / 2; half > 0; half /= 2) {
    value += __shfl_down_sync(0xffffffffU, value, half);
  }
  return value;
}

/// This thread's population and member.
struct Place {
  const Population& population;
  std::uint32_t index;
};

__device__ inline Place find_place(const DeviceBatch& batch) {
  const std::uint32_t owner = batch.owner[blockIdx.x];
  return {batch.populations[owner],
          (blockIdx.x - batch.first_block[owner]) * chunk_size + threadIdx.x};
}

template <class Rule>
__global__ void __launch_bounds__(chunk_size) start_kernel(DeviceBatch batch) {
  const auto [p, index] = find_place(batch);
  const auto& constants = *static_cast<const typename Rule::Constants*>(p.constants);
  const std::int32_t word = Draws({p.key, Purpose::start, 0}, index).next();
  for (int part = 0; part < p.shape.parts; ++part) {
    Member<Rule, ScalarLanes> member;
    start_part<Rule, ScalarLanes>(constants, happens(word, p.informed_chance), part, member);
    for (float* buffer : p.buffers) {
      store<Rule>(constants, member, index, buffer + p.stride() * part * p.shape.width, p.stride());
    }
  }
}

/// The whole block must call this, once it has written its chunk. A warp takes a moment at a time.
__device__ inline void sum_moments(const Population& p, std::uint32_t step, std::uint32_t chunk) {
  const std::uint32_t lane = threadIdx.x % tile_size;
  const std::size_t stride = p.stride();
  int index = 0;
  for (int a = 0; a < p.shape.width; ++a) {
    for (int b = 0; b <= a; ++b, ++index) {
      if (index % chunk_tiles != threadIdx.x / tile_size) continue;
      float total = 0;
      const float* part = p.buffers[(step + 1) % 2] + std::size_t{chunk} * chunk_size;
      for (int left = p.shape.parts; left > 0; --left, part += p.shape.width * stride) {
        for (std::uint32_t i = lane; i < chunk_size; i += tile_size) {
          total += part[a * stride + i] * part[b * stride + i];
        }
      }
      const double sum = warp_sum(total);
      if (lane == 0) p.sums_of(p.observables + index)[chunk] = sum;
    }
  }
}

/// A thread has only one input in flight, so it takes many warps to keep the memory busy. These
/// many blocks leave a thread 64, 80 or 128 registers, with which no built-in rule spills.
template <class Rule>
inline constexpr int blocks_per_processor = [] {
  if (Bundled<Rule> || Rule::capacity > 8) return 2;
  return Rule::capacity <= 5 && Rule::stages == 1 && feedback_of<Rule>() <= 1 ? 4 : 3;
}();

/// Updates one chunk and, in the same pass, sums its observables.
template <class Rule>
__global__ void __launch_bounds__(chunk_size, blocks_per_processor<Rule>)
    update_kernel(DeviceBatch batch, std::uint32_t step) {
  const auto [p, index] = find_place(batch);
  const auto& constants = *static_cast<const typename Rule::Constants*>(p.constants);
  const Ranks ranks(p, step, index / tile_size);
  Source<Rule> source{{},
                      p,
                      constants,
                      step,
                      index,
                      ranks.of(index % tile_size),
                      slots_of(p, ranks.highest()) / fan_of<Rule>(p) - neighbors,
                      Draws({p.key, Purpose::update, step}, index),
                      Draws({p.key, Purpose::measure, step}, index)};
  Sums<Rule, ScalarLanes> sums;
  run_stage<Rule>(constants, step, source, sums);

  const int summed = p.summed(step);
  auto* staged = reinterpret_cast<float*>(block_memory);
  CAVITY_UNROLL
  for (int i = 0; i < Rule::observables; ++i) {
    if (i < summed) staged[i * chunk_size + threadIdx.x] = sums[i];
  }

  // Warp w adds observable w: first over the tiles, lane by lane, then over the lanes.
  __syncthreads();
  const std::uint32_t lane = threadIdx.x % tile_size;
  for (int i = static_cast<int>(threadIdx.x / tile_size); i < summed; i += chunk_tiles) {
    float total = 0;
    for (std::uint32_t tile = 0; tile < chunk_tiles; ++tile) {
      total += staged[i * chunk_size + tile * tile_size + lane];
    }
    const double sum = warp_sum(total);
    if (lane == 0) p.put_sum(step, i, index / chunk_size, sum);
  }
  if constexpr (Bundled<Rule>) sum_moments(p, step, index / chunk_size);
}

/// The whole block must call this. A warp takes a moment at a time.
__device__ inline void reduce_moments(const Population& p) {
  const std::uint32_t lane = threadIdx.x % tile_size;
  for (int i = static_cast<int>(threadIdx.x / tile_size); i < p.shape.moments(); i += chunk_tiles) {
    double sum = 0;
    for (std::uint32_t chunk = lane; chunk < p.chunks(); chunk += tile_size) {
      sum += p.sums_of(p.observables + i)[chunk];
    }
    sum = warp_sum(sum);
    if (lane == 0) p.moments[i] = sum / p.members / p.shape.parts;
  }
}

/// The whole block must call this. Afterwards block_memory[i] is the mean of observable i.
/// A strided sum per thread, then a tree over the threads.
__device__ inline void reduce_chunks(const Population& p, int summed) {
  double* partial = block_memory + max_observables;
  for (int i = 0; i < summed; ++i) {
    double sum = 0;
    for (std::uint32_t chunk = threadIdx.x; chunk < p.chunks(); chunk += chunk_size) {
      sum += p.sums_of(i)[chunk];
    }
    partial[i * chunk_size + threadIdx.x] = sum;
  }
  __syncthreads();
  const std::uint32_t lane = threadIdx.x % tile_size;
  for (int i = static_cast<int>(threadIdx.x / tile_size); i < summed; i += chunk_tiles) {
    double* column = partial + (i * chunk_size + lane);
    for (std::uint32_t half = chunk_size / 2; half >= tile_size; half /= 2) {
      for (std::uint32_t at = 0; at < half; at += tile_size) column[at] += column[at + half];
    }
    const double sum = warp_sum(column[0]);
    if (lane == 0) block_memory[i] = sum / p.members;
  }
  if (threadIdx.x < max_observables && static_cast<int>(threadIdx.x) >= summed) {
    block_memory[threadIdx.x] = 0;
  }
  __syncthreads();
}

/// A block per population: finishes the last step, steers, and plans step `next`.
template <class Rule>
__global__ void __launch_bounds__(chunk_size) steer_kernel(DeviceBatch batch, std::uint32_t next) {
  Population& p = batch.populations[blockIdx.x];
  const bool finishes = next > p.first_step && p.ends_generation(next - 1);
  if (finishes) {
    if constexpr (Bundled<Rule>) reduce_moments(p);
    reduce_chunks(p, p.summed(next - 1));
  }
  if (threadIdx.x == 0) {
    if (finishes) record_and_steer(p, p.generation(next - 1), block_memory);
    if (finishes || next == p.first_step)
      refresh_constants<Rule>(p, finishes ? block_memory : nullptr);
    plan_degrees(p, next);
  }
  __syncthreads();
  const auto slots = static_cast<std::uint32_t>(p.slot_count);
  if (threadIdx.x >= slots) return;
  const Words lanes = lane_words(p, next);
  for (std::uint32_t slot = threadIdx.x; slot < slots; slot += chunk_size) {
    draw_slot(p, next, lanes, slot);
  }
}

template <class Rule>
CudaKernels launchers() {
  constexpr std::size_t values = std::size_t{Rule::observables} * chunk_size;
  return {.start =
              [](const DeviceBatch& batch) {
                launch(start_kernel<Rule>, batch.owner.size, chunk_size, 0, batch);
              },
          .update =
              [](const DeviceBatch& batch, std::uint32_t step) {
                launch(update_kernel<Rule>, batch.owner.size, chunk_size, values * sizeof(float),
                       batch, step);
              },
          .steer =
              [](const DeviceBatch& batch, std::uint32_t next) {
                launch(steer_kernel<Rule>, batch.populations.size, chunk_size,
                       (max_observables + values) * sizeof(double), batch, next);
              }};
}

template <class... Rules>
std::array<CudaKernels, sizeof...(Rules)> launchers_of(Variants<Rules...> /*list*/) {
  return {launchers<Rules>()...};
}

}  // namespace cavity::kernels::cuda

template <class List>
const cavity::kernels::CudaKernels* cavity::kernels::cuda_kernels() {
  static const auto table = cuda::launchers_of(List{});
  return table.data();
}
