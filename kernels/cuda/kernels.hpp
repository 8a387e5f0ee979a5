// The population kernels on CUDA: a thread per member, a warp per tile, a block per chunk.
// `cavity_add_rule` compiles this once per rule.
#pragma once

#include <array>

#include "kernels/cuda/batch.hpp"
#include "kernels/driver/compiled_rule.hpp"
#include "kernels/driver/member.hpp"
#include "kernels/driver/slots.hpp"
#include "kernels/driver/steering.hpp"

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

/// One member's random words, in order.
class Draws {
 public:
  __device__ Draws(const Address& address, std::uint32_t member)
      : address_(address), member_(member) {}

  __device__ __forceinline__ std::int32_t next() {
    if (drawn_ % 4 == 0) words_ = random_words(address_, member_, drawn_ / 4);
    ++drawn_;
    // Shifting keeps the words in registers; indexing would not.
    const std::uint32_t word = words_[0];
    words_ = {words_[1], words_[2], words_[3], 0};
    return static_cast<std::int32_t>(word);
  }

 private:
  Address address_;
  std::uint32_t member_;
  std::uint32_t drawn_ = 0;
  Words words_{};
};

template <class Rule>
__device__ __forceinline__ void load(const typename Rule::Constants& constants, const float* from,
                                     std::size_t stride, Member<Rule, ScalarLanes>& member) {
  CAVITY_UNROLL
  for (int x = 0; x < Rule::width(constants); ++x) member[x] = from[x * stride];
}

template <class Rule>
__device__ __forceinline__ void store(const typename Rule::Constants& constants,
                                      const Member<Rule, ScalarLanes>& member, std::uint32_t index,
                                      float* buffer, std::size_t stride) {
  CAVITY_UNROLL
  for (int x = 0; x < Rule::width(constants); ++x) {
    buffer[x * stride + index] = member[x];
    if (index < tile_size) buffer[(x + 1) * stride - tile_size + index] = member[x];
  }
}

/// Feeds a rule the inputs of one member. docs/architecture.md has the interface.
template <class Rule>
struct Source : ScalarLanes {
  const Population& population;
  const typename Rule::Constants& constants;
  std::uint32_t step;
  std::uint32_t index;
  std::uint32_t rank;
  int slots;  ///< the most in the tile, so that a warp does not diverge
  Draws draws;
  Draws measure_draws;

  [[nodiscard]] __device__ int inputs() const { return slots - neighbor_slots; }
  [[nodiscard]] __device__ bool measuring() const { return population.measures(step); }
  [[nodiscard]] __device__ float graph_degree() const { return population.graph_degree; }
  [[nodiscard]] __device__ float vertex_weight() const {
    return population.graph_degree / to_float(slots_of(population, rank) - neighbor_slots + 1);
  }

  __device__ __forceinline__ Int draw() { return draws.next(); }
  __device__ __forceinline__ Int measure_draw() { return measure_draws.next(); }

  __device__ __forceinline__ void read_neighbor(int slot, Member<Rule, ScalarLanes>& member) const {
    const Population& p = population;
    const std::uint32_t lane = index % tile_size;
    const std::uint32_t first = first_input(p.slots[slot], index - lane, p.members, p.run_bits());
    load<Rule>(constants, p.buffers[step % 2] + first + lane, p.stride(), member);
  }

  __device__ __forceinline__ void read(int input, Member<Rule, ScalarLanes>& member) const {
    const int slot = neighbor_slots + input;
    read_neighbor(slot, member);
    const bool absent = rank < population.slots[slot].first_rank;
    pad_input<Rule, ScalarLanes>(constants, step, absent, member);
  }
};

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
  Member<Rule, ScalarLanes> member;
  const std::int32_t word = Draws({p.key, Purpose::start, 0}, index).next();
  Rule::start(constants, happens(word, p.informed_chance), member);
  for (float* buffer : p.buffers) store<Rule>(constants, member, index, buffer, p.stride());
}

/// Updates one chunk and, in the same pass, sums its observables.
template <class Rule>
__global__ void __launch_bounds__(chunk_size, 1)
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
                      slots_of(p, ranks.highest()),
                      Draws({p.key, Purpose::update, step}, index),
                      Draws({p.key, Purpose::measure, step}, index)};
  Member<Rule, ScalarLanes> member;
  Sums<Rule, ScalarLanes> sums{};
  run_stage<Rule>(constants, step, source, member, sums);

  const int summed = p.summed(step);
  auto* staged = reinterpret_cast<float*>(block_memory);
  CAVITY_UNROLL
  for (int i = 0; i < Rule::observables; ++i) {
    if (i < summed) staged[i * chunk_size + threadIdx.x] = sums[i];
  }

  float* to = p.buffers[(step + 1) % 2];
  if (p.steering.knob == Knob::selection && p.ends_generation(step)) {
    Member<Rule, ScalarLanes> old;
    load<Rule>(constants, to + index, p.stride(), old);
    const std::int32_t word = Draws({p.key, Purpose::selection, step}, index).next();
    apply_selection<Rule, ScalarLanes>(p, constants, word, old, member);
  }
  store<Rule>(constants, member, index, to, p.stride());

  // Warp w adds observable w: first over the tiles, lane by lane, then over the lanes.
  __syncthreads();
  const std::uint32_t lane = threadIdx.x % tile_size;
  for (int i = static_cast<int>(threadIdx.x / tile_size); i < summed; i += chunk_tiles) {
    float total = 0;
    for (std::uint32_t tile = 0; tile < chunk_tiles; ++tile) {
      total += staged[i * chunk_size + tile * tile_size + lane];
    }
    const double sum = warp_sum(total);
    if (lane == 0) p.chunk_sums[std::size_t{p.chunks()} * i + index / chunk_size] = sum;
  }
}

/// The whole block must call this. Afterwards block_memory[i] is the mean of observable i.
/// A strided sum per thread, then a tree over the threads.
__device__ inline void reduce_chunks(const Population& p, int summed) {
  double* partial = block_memory + max_observables;
  for (int i = 0; i < summed; ++i) {
    double sum = 0;
    for (std::uint32_t chunk = threadIdx.x; chunk < p.chunks(); chunk += chunk_size) {
      sum += p.chunk_sums[std::size_t{p.chunks()} * i + chunk];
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
  const bool finishes = next > 0 && p.ends_generation(next - 1);
  if (finishes) reduce_chunks(p, p.summed(next - 1));
  if (threadIdx.x == 0) {
    if (finishes) record_and_steer(p, (next - 1) / p.stages, block_memory);
    if (finishes || next == 0) refresh_constants<Rule>(p, finishes ? block_memory : nullptr);
    plan_degrees(p, next);
  }
  __syncthreads();
  const auto slots = static_cast<std::uint32_t>(p.slot_count);
  if (threadIdx.x >= slots) return;
  const Words lanes = lane_shifts(p, next);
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
