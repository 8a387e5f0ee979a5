// How a rule reads and writes members in a CUDA thread.
#pragma once

#include "kernels/cuda/runtime.hpp"
#include "kernels/population/member.hpp"
#include "kernels/population/slots.hpp"

namespace cavity::kernels::cuda {

/// One member's random words. The last block of four is kept.
class Draws {
 public:
  __device__ Draws(const Address& address, std::uint32_t member)
      : address_(address), member_(member) {}

  __device__ __forceinline__ std::int32_t at(int index) {
    if (index / 4 != block_) {
      block_ = index / 4;
      words_ = random_words(address_, member_, block_);
    }
    // Selects keep the words in registers; indexing would not.
    const bool odd = (index & 1) != 0;
    return static_cast<std::int32_t>(select((index & 2) != 0, select(odd, words_[3], words_[2]),
                                            select(odd, words_[1], words_[0])));
  }
  __device__ __forceinline__ std::int32_t next() { return at(drawn_++); }

 private:
  Address address_;
  std::uint32_t member_;
  int drawn_ = 0;
  int block_ = -1;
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
  using Part = Member<Rule, ScalarLanes>;

  const Population& population;
  const typename Rule::Constants& constants;
  std::uint32_t step;
  std::uint32_t index;
  std::uint32_t rank;
  int children;  ///< the most in the tile, so that a warp does not diverge
  Draws draws;
  Draws measure_draws;

  [[nodiscard]] __device__ int inputs() const { return children; }
  [[nodiscard]] __device__ bool measuring() const { return population.measures(step); }
  [[nodiscard]] __device__ bool exporting() const { return population.exporting(step); }
  [[nodiscard]] __device__ std::uint32_t generation() const { return step / Rule::stages; }
  [[nodiscard]] __device__ bool settling() const {
    return generation() < population.schedule.settling;
  }
  [[nodiscard]] __device__ bool informed(Int word) const {
    return happens(word, population.informed_chance);
  }
  [[nodiscard]] __device__ float graph_degree() const { return population.graph_degree; }
  [[nodiscard]] __device__ float vertex_weight() const {
    const int own = slots_of(population, rank) / fan_of<Rule>(population) - neighbors;
    return population.graph_degree / to_float(own + 1);
  }

  __device__ __forceinline__ Int word(int number) { return draws.at(number); }
  __device__ __forceinline__ Int measure_word(int number) { return measure_draws.at(number); }
  __device__ __forceinline__ Int draw() { return draws.next(); }
  __device__ __forceinline__ Int measure_draw() { return measure_draws.next(); }

  __device__ __forceinline__ void read_neighbor(int slot, Part& member) const {
    read_part(slot, 0, member);
  }

  __device__ __forceinline__ void read(int input, Part& member) const {
    read_part(slot_of(input), 0, member);
    pad_input<Rule, ScalarLanes>(constants, step, lacks(input), member);
  }

  __device__ __forceinline__ void pick(int input, int branch, int first, int /*rows*/, Int row,
                                       Part& part) const {
    read_part(slot_of(input) + branch, first + row, part);
  }

  __device__ __forceinline__ void write(int number, Part& part) const {
    const Population& p = population;
    float* to = p.buffers[(step + 1) % 2] + p.stride() * number * Rule::width(constants);
    if (p.selects(step)) {
      Part old;
      load<Rule>(constants, to + index, p.stride(), old);
      const std::int32_t chance = Draws({p.key, Purpose::selection, step}, index).next();
      apply_selection<Rule, ScalarLanes>(p, constants, chance, old, part);
    }
    store<Rule>(constants, part, index, to, p.stride());
  }

  [[nodiscard]] __device__ bool padded(int input) const { return lacks(input); }
  [[nodiscard]] __device__ bool lacks(int input) const {
    return rank < population.slots[slot_of(input)].first_rank;
  }

  [[nodiscard]] __device__ int slot_of(int input) const {
    return (neighbors + input) * fan_of<Rule>(population);
  }

  __device__ __forceinline__ void read_part(int slot, int number, Part& part) const {
    const Population& p = population;
    const std::uint32_t lane = index % tile_size;
    const std::uint32_t first = first_input(p.slots[slot], index - lane, p.members, p.run_bits());
    const float* from = p.buffers[step % 2] + p.stride() * number * Rule::width(constants);
    load<Rule>(constants, from + first + lane, p.stride(), part);
  }
};

}  // namespace cavity::kernels::cuda
