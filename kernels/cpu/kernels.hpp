// The population kernels on SIMD lanes. `cavity_add_rule` compiles this once per instruction set.
#pragma once

#include <array>

#include "kernels/cpu/lanes.hpp"
#include "kernels/cpu/philox.hpp"
#include "kernels/driver/compiled_rule.hpp"
#include "kernels/driver/member.hpp"
#include "kernels/driver/slots.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

using Float = SimdLanes::Float;
using Int = SimdLanes::Int;

/// What the vectors of one tile share.
struct Tile {
  std::uint32_t first_member;
  int slots;                  ///< the most of any of its members
  int full_slots;             ///< the fewest
  const std::int32_t* ranks;  ///< by lane, unless those two are equal
  const std::uint32_t* inputs;
  const std::int32_t* words;
  const std::int32_t* measure_words;
};

template <class Rule>
CAVITY_INLINE void load(const typename Rule::Constants& constants, const float* from,
                        std::size_t stride, Member<Rule, SimdLanes>& member) {
  for (int x = 0; x < Rule::width(constants); ++x) member[x] = Float::load(from + x * stride);
}

template <class Rule>
CAVITY_INLINE void store(const typename Rule::Constants& constants,
                         const Member<Rule, SimdLanes>& member, std::uint32_t index, float* buffer,
                         std::size_t stride) {
  for (int x = 0; x < Rule::width(constants); ++x) member[x].store(buffer + x * stride + index);
  if (index >= tile_size) return;
  for (int x = 0; x < Rule::width(constants); ++x) {
    member[x].store(buffer + (x + 1) * stride - tile_size + index);
  }
}

/// Feeds a rule the inputs of one vector of members. docs/architecture.md has the interface.
template <class Rule>
struct Source : SimdLanes {
  const Population& population;
  const typename Rule::Constants& constants;
  const Tile& tile;
  const float* buffer;  ///< advanced to this vector's lane
  std::size_t stride;
  std::uint32_t step;
  std::uint32_t lane;
  bool measure;
  std::size_t draws = 0;
  std::size_t measure_draws = 0;

  [[nodiscard]] CAVITY_INLINE int inputs() const { return tile.slots - neighbor_slots; }
  [[nodiscard]] CAVITY_INLINE bool measuring() const { return measure; }
  [[nodiscard]] CAVITY_INLINE float graph_degree() const { return population.graph_degree; }

  CAVITY_INLINE Int draw() { return Int::load(tile.words + tile_size * draws++ + lane); }
  CAVITY_INLINE Int measure_draw() {
    return Int::load(tile.measure_words + tile_size * measure_draws++ + lane);
  }

  CAVITY_INLINE void read_neighbor(int slot, Member<Rule, SimdLanes>& member) const {
    load<Rule>(constants, buffer + tile.inputs[slot], stride, member);
  }

  CAVITY_INLINE void read(int input, Member<Rule, SimdLanes>& member) const {
    const int slot = neighbor_slots + input;
    read_neighbor(slot, member);
    if (slot >= tile.full_slots) pad_input<Rule, SimdLanes>(constants, step, lacks(slot), member);
  }

  [[nodiscard]] CAVITY_INLINE Float vertex_weight() const {
    Int degree = tile.full_slots - neighbor_slots + 1;
    for (int slot = tile.full_slots; slot < tile.slots; ++slot) {
      degree = degree + select(lacks(slot), Int(0), Int(1));
    }
    return Float(population.graph_degree) / to_float(degree);
  }

  [[nodiscard]] CAVITY_INLINE Mask lacks(int slot) const {
    const auto first = static_cast<std::int32_t>(population.slots[slot].first_rank);
    return Int::load(tile.ranks + lane) < Int(first);
  }
};

template <class Rule>
__attribute__((flatten)) void start_chunks(const Population& p, std::uint32_t first,
                                           std::uint32_t last, Scratch scratch) {
  const auto& constants = *static_cast<const typename Rule::Constants*>(p.constants);
  const TileRandom random({p.key, Purpose::start, 0});
  for (std::uint32_t tile = first * chunk_tiles; tile < last * chunk_tiles; ++tile) {
    random.fill(tile, 1, scratch.words);
    for (std::uint32_t lane = 0; lane < tile_size; lane += lane_count) {
      Member<Rule, SimdLanes> member;
      Rule::start(constants, happens(Int::load(scratch.words + lane), p.informed_chance), member);
      for (float* buffer : p.buffers) {
        store<Rule>(constants, member, tile * tile_size + lane, buffer, p.stride());
      }
    }
  }
}

/// The order of a warp's shuffle reduction.
CAVITY_INLINE double sum_lanes(const std::array<float, tile_size>& lanes) {
  std::array<double, tile_size> sums;
  for (std::uint32_t lane = 0; lane < tile_size; ++lane) sums[lane] = lanes[lane];
  for (std::uint32_t half = tile_size / 2; half > 0; half /= 2) {
    for (std::uint32_t lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
  }
  return sums[0];
}

/// One step of one population.
template <class Rule>
class Sweep {
 public:
  CAVITY_INLINE Sweep(const Population& p, std::uint32_t step, Scratch scratch)
      : p_(p),
        constants_(*static_cast<const typename Rule::Constants*>(p.constants)),
        random_({p.key, Purpose::update, step}),
        measure_random_({p.key, Purpose::measure, step}),
        selection_random_({p.key, Purpose::selection, step}),
        scratch_(scratch),
        step_(step),
        summed_(p.summed(step)),
        measure_(p.measures(step)),
        select_(p.steering.knob == Knob::selection && p.ends_generation(step)),
        prefetch_(p.stride() * p.width * sizeof(float) > cached_bytes) {}

  CAVITY_INLINE void run(std::uint32_t first, std::uint32_t last) {
    Tile next = locate(first * chunk_tiles);
    for (std::uint32_t chunk = first; chunk < last; ++chunk) {
      for (int i = 0; i < summed_; ++i) totals_[i] = {};
      for (std::uint32_t index = chunk * chunk_tiles; index < (chunk + 1) * chunk_tiles; ++index) {
        Tile tile = next;
        if (index + 1 < last * chunk_tiles) next = locate(index + 1);
        update(index, tile);
      }
      for (int i = 0; i < summed_; ++i) {
        p_.chunk_sums[std::size_t{p_.chunks()} * i + chunk] = sum_lanes(totals_[i]);
      }
    }
  }

 private:
  /// A larger buffer is not in the second-level cache.
  static constexpr std::size_t cached_bytes = std::size_t{512} << 10;
  static constexpr int measure_blocks = (Rule::measure_draws + 3) / 4;

  /// Finds a tile's inputs, one tile ahead of their use, and starts to fetch them.
  CAVITY_INLINE Tile locate(std::uint32_t index) {
    const std::uint32_t member = index * tile_size;
    std::uint32_t* inputs = scratch_.inputs + std::size_t{index % 2} * p_.slot_count;
    const Ranks ranks(p_, step_, index);
    const int slots = slots_of(p_, ranks.highest());
    const bool even = p_.slots[slots - 1].first_rank <= ranks.lowest();
    std::int32_t* by_lane = ranks_[index % 2].data();
    if (!even) {
      for (std::uint32_t lane = 0; lane < tile_size; ++lane) {
        by_lane[lane] = static_cast<std::int32_t>(ranks.of(lane));
      }
    }
    for (int slot = measure_ ? 0 : neighbor_slots; slot < slots; ++slot) {
      inputs[slot] = first_input(p_.slots[slot], member, p_.members, p_.run_bits());
      if (!prefetch_) continue;
      for (int x = 0; x < Rule::width(constants_); ++x) {
        const float* row = p_.buffers[step_ % 2] + x * p_.stride() + inputs[slot];
        __builtin_prefetch(row);
        __builtin_prefetch(row + tile_size / 2);
        __builtin_prefetch(row + tile_size - 1);
      }
    }
    return {member,
            slots,
            even ? slots : slots_of(p_, ranks.lowest()),
            by_lane,
            inputs,
            scratch_.words,
            measure_words_.data()};
  }

  CAVITY_INLINE void update(std::uint32_t index, const Tile& tile) {
    random_.fill(index, Rule::member_draws + Rule::input_draws * (tile.slots - neighbor_slots),
                 scratch_.words);
    if (measure_) measure_random_.fill(index, Rule::measure_draws, measure_words_.data());
    if (select_) selection_random_.fill(index, 1, selection_words_.data());
    const std::size_t stride = p_.stride();
    const float* from = p_.buffers[step_ % 2];
    float* to = p_.buffers[(step_ + 1) % 2];

    for (std::uint32_t lane = 0; lane < tile_size; lane += lane_count) {
      Source<Rule> source{{}, p_, constants_, tile, from + lane, stride, step_, lane, measure_};
      Member<Rule, SimdLanes> member;
      Sums<Rule, SimdLanes> sums;
      run_stage<Rule>(constants_, step_, source, member, sums);
      for (int i = 0; i < Rule::observables; ++i) {
        if (i == summed_) break;
        (Float::load(&totals_[i][lane]) + sums[i]).store(&totals_[i][lane]);
      }
      if (select_) {
        Member<Rule, SimdLanes> old;
        load<Rule>(constants_, to + tile.first_member + lane, stride, old);
        apply_selection<Rule, SimdLanes>(p_, constants_, Int::load(&selection_words_[lane]), old,
                                         member);
      }
      store<Rule>(constants_, member, tile.first_member + lane, to, stride);
    }
  }

  // Copies, so that the compiler knows that no store to a buffer changes them.
  const Population p_;
  const typename Rule::Constants constants_;
  TileRandom random_;
  TileRandom measure_random_;
  TileRandom selection_random_;
  alignas(64) std::array<std::array<float, tile_size>, Rule::observables> totals_{};
  std::array<std::int32_t, std::size_t{measure_blocks} * 4 * tile_size> measure_words_;
  std::array<std::int32_t, std::size_t{4} * tile_size> selection_words_;
  std::array<std::array<std::int32_t, tile_size>, 2> ranks_;
  Scratch scratch_;
  std::uint32_t step_;
  int summed_;
  bool measure_;
  bool select_;
  bool prefetch_;
};

// Flattening leaves no shared inline function behind for the linker to use on a lesser CPU.
template <class Rule>
__attribute__((flatten)) void update_chunks(const Population& p, std::uint32_t step,
                                            std::uint32_t first, std::uint32_t last,
                                            Scratch scratch) {
  Sweep<Rule>(p, step, scratch).run(first, last);
}

template <class List>
struct Table;

template <class... Rules>
struct Table<Variants<Rules...>> {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array::data would be a shared inline function
  static constexpr CpuKernels entries[]{{start_chunks<Rules>, update_chunks<Rules>}...};
};

}  // namespace cavity::kernels::HWY_NAMESPACE

template <class List, cavity::kernels::InstructionSet Set>
const cavity::kernels::CpuKernels* cavity::kernels::cpu_kernels() {
  return HWY_NAMESPACE::Table<List>::entries;
}
