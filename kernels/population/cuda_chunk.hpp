// What a CUDA block does with a chunk once it is computed, whatever the rule: sum it, mix its
// bands, and, if it was the last, add up the population. The whole block must call each of these.
#pragma once

#include <array>

#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/thread.hpp"
#include "kernels/population/plan.hpp"

namespace cavity::kernels::cuda {

/// The threads that plan a step.
struct WholeBlock {
  CAVITY_DEVICE static int rank() { return static_cast<int>(own_thread()); }
  CAVITY_DEVICE static int size() { return static_cast<int>(blockDim.x); }
  CAVITY_DEVICE static void wait() { __syncthreads(); }
};

/// All 32 lanes must call this. Lane 0 gets the sum, always added in the same order.
CAVITY_DEVICE double warp_sum(double value) {
  CAVITY_UNROLL
  for (unsigned half = tile_size / 2; half > 0; half /= 2)
    value += __shfl_down_sync(0xffffffffU, value, half);
  return value;
}

/// From one observable to the next, where the threads leave their sums in shared memory.
inline constexpr int sum_row = max_bands * tile_size;

/// A warp adds one observable at a time: over the bands, lane by lane, and then over the lanes.
CAVITY_DEVICE void sum_chunk(const Population& p, std::uint32_t step, std::uint32_t chunk,
                             const float* shared) {
  __syncthreads();
  const int bands = p.geometry.bands;
  CAVITY_KEEP_LOOP
  for (int i = own_warp(); i < p.plan.summed; i += bands) {
    const float* lanes = shared + i * sum_row + own_lane();
    double sum = lanes[0];
    each_below<max_bands - 1>(bands - 1, [&](int band) { sum += lanes[(band + 1) * tile_size]; });
    sum = warp_sum(sum);
    if (own_lane() == 0) p.put_sum(step, i, chunk, sum);
  }
}

/// Of a bundle. A warp takes a moment at a time.
CAVITY_DEVICE void sum_moments(const Population& p, std::uint32_t chunk, const float* members) {
  const int width = p.shape.width;
  __syncthreads();
  int index = 0;
  CAVITY_KEEP_LOOP
  for (int a = 0; a < width; ++a) {
    CAVITY_KEEP_LOOP
    for (int b = 0; b <= a; ++b, ++index) {
      if ((index & (p.geometry.bands - 1)) != own_warp()) continue;
      float total = 0;
      const float* part = members + own_lane();
      for (std::uint32_t left = p.geometry.tiles * p.shape.parts; left > 0; --left) {
        total += part[a * tile_size] * part[b * tile_size];
        part += width * tile_size;
      }
      const double sum = warp_sum(total);
      if (own_lane() == 0) p.sums_of(p.observables + index)[chunk] = sum;
    }
  }
}

/// In place. A band has `rows` rows: the components of all its tiles.
CAVITY_DEVICE void mix_bands(const Population& p, std::uint32_t chunk, int rows, float* members) {
  constexpr int batch = 16;
  const std::uint32_t band = own_warp();
  const float* from =
      members + ((band ^ band_flip(p, chunk, own_lane())) * rows * tile_size + own_lane());
  float* to = members + (band * rows * tile_size + own_lane());
  __syncthreads();
  CAVITY_KEEP_LOOP
  for (int left = rows; left > 0; left -= batch) {
    std::array<float, batch> held{};
    each_below<batch>(lesser(left, batch), [&](int i) { held[i] = from[i * tile_size]; });
    __syncthreads();
    each_below<batch>(lesser(left, batch), [&](int i) { to[i * tile_size] = held[i]; });
    from += batch * tile_size;
    to += batch * tile_size;
  }
}

/// Counts `done` more of `all`, and tells every thread whether that makes them complete. If so, it
/// sees all that the other blocks wrote before they were counted. No result depends on the order.
CAVITY_DEVICE bool completes(std::uint32_t* ticket, std::uint32_t done, std::uint32_t all) {
  if (done == all) {
    __syncthreads();
    return true;
  }
  auto* last = reinterpret_cast<bool*>(block_memory);
  __syncthreads();
  if (own_thread() == 0) {
    // A fence also orders what the barriers on either side of it have ordered.
    __threadfence();
    *last = atomicAdd(ticket, done) + done == all;
    if (*last) {
      *ticket = 0;
      __threadfence();
    }
  }
  __syncthreads();
  const bool complete = *last;
  __syncthreads();
  return complete;
}

/// For each sum of this step, adds `count` terms from `first` on, and has one thread call
/// `put(index, sum)`. A warp takes a sum at a time.
template <class Put>
CAVITY_DEVICE void add_terms(const Population& p, std::uint32_t step, std::uint32_t first,
                             std::uint32_t count, const Put& put) {
  if (!p.ends_generation(step)) return;
  const int summed = p.plan.summed;
  CAVITY_KEEP_LOOP
  for (int i = own_warp(); i < summed + p.shape.moments(); i += p.geometry.bands) {
    const int index = i < summed ? i : p.observables + i - summed;
    const double* terms = p.sums_of(index) + first;
    double sum = 0;
    // Past the first-level cache, which knows nothing of other blocks' writes.
    for (std::uint32_t term = own_lane(); term < count; term += tile_size)
      sum += __ldcg(terms + term);
    sum = warp_sum(sum);
    if (own_lane() == 0) put(index, sum);
  }
}

/// Call this after the chunks [first, last), which lie in one group. The block that completes a
/// group adds it up, and the one that completes all groups gets true, and the means in
/// `block_memory`.
CAVITY_DEVICE bool finish_chunks(const Population& p, std::uint32_t step, std::uint32_t first,
                                 std::uint32_t last) {
  const std::uint32_t chunks = p.geometry.chunks;
  const std::uint32_t groups = p.geometry.groups();
  const std::uint32_t group = first / group_chunks;
  const std::uint32_t in_group = lesser(group_chunks, chunks - group * group_chunks);
  std::uint32_t* tickets = in_main_memory(p.tickets);
  if (!completes(tickets + group, last - first, in_group)) return false;
  if (groups > 1) {
    add_terms(p, step, group * group_chunks, in_group,
              [&](int index, double sum) { p.sums_of(index)[chunks + group] = sum; });
    if (!completes(tickets + groups, 1, groups)) return false;
  }
  if (own_thread() < max_observables && static_cast<int>(own_thread()) >= p.plan.summed)
    block_memory[own_thread()] = 0;
  add_terms(p, step, groups > 1 ? chunks : 0, groups > 1 ? groups : chunks,
            [&](int index, double sum) {
              if (index < p.observables) {
                block_memory[index] = sum / p.members;
              } else {
                in_main_memory(p.moments)[index - p.observables] = sum / p.members / p.shape.parts;
              }
            });
  __syncthreads();
  return true;
}

}  // namespace cavity::kernels::cuda
