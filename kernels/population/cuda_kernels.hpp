// The population kernels on CUDA: a block updates a chunk at a time, with a warp for each band.
// `cavity_add_rule` compiles this once per rule.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/cuda_access.hpp"
#include "kernels/population/cuda_batch.hpp"
#include "kernels/population/cuda_chunk.hpp"
#include "kernels/population/steering.hpp"

namespace cavity::kernels::cuda {

/// This block's population, and its chunks [first, last).
struct Share {
  Population& population;
  std::uint32_t first;
  std::uint32_t last;
};

CAVITY_DEVICE Share find_share(const DeviceBatch& batch) {
  const std::uint32_t owner = batch.owner[blockIdx.x];
  Population& p = batch.populations[owner];
  const std::uint32_t first = (blockIdx.x - batch.first_block[owner]) * batch.block_chunks;
  return {p, first, lesser(first + batch.block_chunks, p.geometry.chunks)};
}

template <class Rule>
__global__ void start_kernel(DeviceBatch batch) {
  const auto [p, first, last] = find_share(batch);
  if (p.first_step > 0) return;
  const std::uint32_t size = p.geometry.chunk_size();
  for (std::uint32_t number = first * size + threadIdx.x; number < last * size;
       number += blockDim.x) {
    for (int part = 0; part < p.shape.parts; ++part) {
      Member<Rule, ThreadLanes<1>> member;
      start_part<Rule, ThreadLanes<1>>(p, static_cast<std::int32_t>(number), part, member);
      for (std::uint32_t buffer = 0; buffer < 2; ++buffer) {
        float* to = p.tile(buffer, number / tile_size, p.shape.floats()) +
                    (part * p.shape.width * tile_size + own_lane());
        each_below<Rule::capacity>(p.shape.width, [&](int x) { to[x * tile_size] = member[x][0]; });
      }
    }
  }
}

/// Where the threads' sums begin in shared memory. They take the window's place if the window is
/// done with by then, as it is when a thread has one member.
template <class Rule>
inline constexpr std::size_t sums_offset = Tiling<Rule>::band_tiles > 1 ? Window<Rule>::bytes : 0;

/// A thread takes its members at once in a plain step, and in turn when measuring needs registers.
// NOLINTBEGIN(bugprone-sizeof-expression): an offset in bytes becomes one in floats
template <class Rule, bool Plain>
CAVITY_DEVICE void update_chunk(const Population& p, std::uint32_t step, std::uint32_t chunk) {
  constexpr int band_tiles = Tiling<Rule>::band_tiles;
  constexpr int together = Plain ? band_tiles : 1;
  const auto& constants = constants_of<Rule>(p);
  const int warp = own_warp();
  const Band band = band_of(p, chunk, warp, band_tiles);
  const int most = Staged<Rule> ? band_of(p, chunk, p.geometry.bands - 1, band_tiles).most : 0;
  Access<Rule, together> access{{}, p, constants, step, chunk, own_lane(), 0, most, 0};
  float* totals = reinterpret_cast<float*>(block_memory) + sums_offset<Rule> / sizeof(float);
  CAVITY_KEEP_LOOP
  for (int done = 0; done < band_tiles; done += together) {
    access.tile = warp * band_tiles + done;
    Source<Rule, Access<Rule, together>, Plain> source(p, constants, step, band, access);
    Sums<Rule, ThreadLanes<together>> sums;
    run_stage<Rule>(constants, step, source, sums);
    if (p.plan.summed == 0) continue;
    // Others may still be reading what was there.
    if (done == 0) __syncthreads();
    float* own = totals + own_thread();
    CAVITY_UNROLL
    for (int i = 0; i < sums_taken<Rule>(Plain); ++i) {
      float total = done == 0 ? 0 : own[i * sum_row];
      CAVITY_UNROLL
      for (int member = 0; member < together; ++member) total += sums[i][member];
      own[i * sum_row] = total;
    }
  }
  if (p.plan.summed > 0) sum_chunk(p, step, chunk, totals);
}  // NOLINTEND(bugprone-sizeof-expression)

/// These many blocks leave a thread 80, 128 or 255 registers, with which no built-in rule spills.
template <class Rule>
inline constexpr int blocks_per_processor = [] {
  constexpr int floats = Tiling<Rule>::footprint * Tiling<Rule>::band_tiles;
  if (Rule::capacity > 64 && Rule::capacity <= 128) return 2;
  if (floats > 32 || Tiling<Rule>::footprint > 24) return 1;
  return floats > 20 || Tiling<Rule>::band_tiles < 4 ? 2 : 3;
}();

/// This block's chunks in one step.
template <class Rule>
CAVITY_DEVICE void update_share(const Share& share, std::uint32_t step) {
  const Population& p = share.population;
  CAVITY_KEEP_LOOP
  for (std::uint32_t chunk = share.first; chunk < share.last; ++chunk) {
    if (Tiling<Rule>::has_plain_code && p.plan.plain()) {
      if constexpr (Tiling<Rule>::has_plain_code) update_chunk<Rule, true>(p, step, chunk);
    } else {
      update_chunk<Rule, false>(p, step, chunk);
    }
    const int floats = floats_of<Rule>(p, constants_of<Rule>(p));
    float* members = p.tile(step + 1, chunk * p.geometry.tiles, floats);
    if constexpr (Bundled<Rule>) sum_moments(p, chunk, members);
    if (p.plan.irregular) mix_bands(p, chunk, Tiling<Rule>::band_tiles * floats, members);
  }
}

/// One step of every population. The block that finishes a population's last chunk also adds its
/// sums, steers, and plans its next step. A block that has a whole population goes on, for `count`
/// steps. With a `count` of 0, each population's first block only plans the first step.
template <class Rule>
__global__ void __launch_bounds__(Tiling<Rule>::bands* tile_size, blocks_per_processor<Rule>)
    update_kernel(DeviceBatch batch, std::uint32_t done, std::uint32_t count) {
  const Share share = find_share(batch);
  Population& p = share.population;
  std::uint32_t step = p.first_step + done;
  const std::uint32_t end = lesser(step + count, p.steps());
  if (count == 0 ? share.first > 0 : step >= end) return;
  do {
    const double* means = nullptr;
    if (count > 0) {
      update_share<Rule>(share, step);
      if (!finish_chunks(p, step, share.first, share.last)) return;
      if (p.ends_generation(step)) means = block_memory;
      ++step;
    }
    advance_to<Rule>(p, step, means, WholeBlock());
    __syncthreads();
  } while (step < end);
}

template <class Rule>
CudaKernels launchers() {
  constexpr std::size_t shared_bytes = std::max(
      Window<Rule>::bytes, sums_offset<Rule> + sizeof(float) * Rule::observables * sum_row);
  static_assert(shared_bytes <= most_shared_bytes);
  return {.start =
              [](const DeviceBatch& batch) {
                allow_shared_memory(update_kernel<Rule>, shared_bytes);
                launch(update_kernel<Rule>, batch.grid(batch.owner.size, shared_bytes), batch, 0U,
                       0U);
                launch(start_kernel<Rule>, batch.grid(batch.owner.size, 0), batch);
              },
          .update =
              [](const DeviceBatch& batch, std::uint32_t done, std::uint32_t count) {
                launch(update_kernel<Rule>, batch.grid(batch.owner.size, shared_bytes), batch, done,
                       count);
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
