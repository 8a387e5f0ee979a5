// How a rule reads and writes members on SIMD lanes.
#pragma once

#include <array>

#include "kernels/cpu/lanes.hpp"
#include "kernels/population/member.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

using Float = SimdLanes::Float;
using Int = SimdLanes::Int;

inline constexpr std::uint32_t line_floats = 16;

/// What the vectors of one tile share.
struct Tile {
  std::uint32_t first_member;
  int slots;                    ///< the most of any of its members
  int children;                 ///< the inputs that those slots make up
  int full_slots;               ///< the fewest
  const std::int32_t* ranks;    ///< by lane, unless those two are equal
  const std::uint32_t* firsts;  ///< the first member read through each slot
  const std::int32_t* words;
  const std::int32_t* measure_words;
  const std::int32_t* selection_words;
};

template <class Rule>
CAVITY_INLINE void load(const typename Rule::Constants& constants, const float* from,
                        std::size_t stride, Member<Rule, SimdLanes>& member) {
  for (int x = 0; x < Rule::width(constants); ++x) member[x] = Float::load(from + x * stride);
}

template <class Rule>
CAVITY_INLINE void store(const typename Rule::Constants& constants,
                         const Member<Rule, SimdLanes>& member, std::uint32_t index, float* buffer,
                         std::size_t stride, bool past_cache = false) {
  float* to = buffer + index;
  if (past_cache) {
    for (int x = 0; x < Rule::width(constants); ++x) member[x].stream(to + x * stride);
  } else {
    for (int x = 0; x < Rule::width(constants); ++x) member[x].store(to + x * stride);
  }
  if (index >= tile_size) return;
  for (int x = 0; x < Rule::width(constants); ++x) {
    member[x].store(buffer + (x + 1) * stride - tile_size + index);
  }
}

/// Feeds a rule the inputs of one vector of members. docs/architecture.md has the interface.
template <class Rule>
struct Source : SimdLanes {
  using Part = Member<Rule, SimdLanes>;

  const Population& population;
  const typename Rule::Constants& constants;
  const Tile& tile;
  /// The next tile's `firsts`, if this vector is to fetch a cache line of each row for it. In one
  /// burst for the whole tile, the requests would overflow the queue and stall the arithmetic.
  const std::uint32_t* ahead;
  const float* buffer;  ///< advanced to this vector's lane
  float* output;
  std::size_t stride;
  std::uint32_t step;
  std::uint32_t lane;
  bool measure;
  bool selects;
  bool exports;
  bool past_cache;
  int draws = 0;
  int measure_draws = 0;

  [[nodiscard]] CAVITY_INLINE int inputs() const { return tile.children; }
  [[nodiscard]] CAVITY_INLINE bool measuring() const { return measure; }
  [[nodiscard]] CAVITY_INLINE bool exporting() const { return exports; }
  [[nodiscard]] CAVITY_INLINE std::uint32_t generation() const { return step / Rule::stages; }
  [[nodiscard]] CAVITY_INLINE bool settling() const {
    return generation() < population.schedule.settling;
  }
  [[nodiscard]] CAVITY_INLINE Mask informed(Int word) const {
    return happens(word, population.informed_chance);
  }
  [[nodiscard]] CAVITY_INLINE float graph_degree() const { return population.graph_degree; }

  [[nodiscard]] CAVITY_INLINE Int word(int index) const {
    return Int::load(tile.words + std::size_t{tile_size} * index + lane);
  }
  [[nodiscard]] CAVITY_INLINE Int measure_word(int index) const {
    return Int::load(tile.measure_words + std::size_t{tile_size} * index + lane);
  }
  CAVITY_INLINE Int draw() { return word(draws++); }
  CAVITY_INLINE Int measure_draw() { return measure_word(measure_draws++); }

  CAVITY_INLINE void read_neighbor(int slot, Part& member) const {
    load<Rule>(constants, buffer + tile.firsts[slot], stride, member);
    if (ahead != nullptr) {
      const float* line = buffer + ahead[slot] + line_floats - 1;
      for (int x = 0; x < Rule::width(constants); ++x) __builtin_prefetch(line + x * stride);
    }
  }

  CAVITY_INLINE void read(int input, Part& member) const {
    read_neighbor(slot_of(input), member);
    if (padded(input)) pad_input<Rule, SimdLanes>(constants, step, lacks(input), member);
  }

  /// Reads part `first` + `row` of the member at one branch of an input, with `row` < `rows`.
  CAVITY_INLINE void pick(int input, int branch, int first, int rows, Int row, Part& part) const {
    const int width = Rule::width(constants);
    const std::size_t part_size = width * stride;
    const float* from = buffer + tile.firsts[slot_of(input) + branch] + first * part_size;
    if (Rule::capacity <= 8 || rows <= static_cast<int>(lane_count)) {
      load<Rule>(constants, from, stride, part);
      for (int r = 1; r < rows; ++r) {
        const Mask later = row > Int(r - 1);
        for (int x = 0; x < width; ++x) {
          part[x] = select(later, Float::load(from + r * part_size + x * stride), part[x]);
        }
      }
      return;
    }
    // A hardware gather has 32-bit offsets, which a large population would overflow.
    std::array<std::int32_t, lane_count> by_lane;
    row.store(by_lane.data());
    std::array<std::array<float, lane_count>, Rule::capacity> gathered;
    for (std::uint32_t i = 0; i < lane_count; ++i) {
      for (int x = 0; x < width; ++x)
        gathered[x][i] = from[by_lane[i] * part_size + x * stride + i];
    }
    for (int x = 0; x < width; ++x) part[x] = Float::load(gathered[x].data());
  }

  CAVITY_INLINE void write(int index, Part& part) const {
    float* to = output + index * Rule::width(constants) * stride;
    if (selects) {
      Part old;
      load<Rule>(constants, to + tile.first_member + lane, stride, old);
      apply_selection<Rule, SimdLanes>(population, constants,
                                       Int::load(tile.selection_words + lane), old, part);
    }
    if (ahead != nullptr && !past_cache) {
      const float* line = to + tile.first_member + lane + tile_size;
      for (int x = 0; x < Rule::width(constants); ++x) __builtin_prefetch(line + x * stride, 1);
    }
    store<Rule>(constants, part, tile.first_member + lane, to, stride, past_cache);
  }

  [[nodiscard]] CAVITY_INLINE Float vertex_weight() const {
    Int degree = tile.children + 1;
    for (int input = tile.children - 1; padded(input); --input) {
      degree = degree - select(lacks(input), Int(1), Int(0));
    }
    return Float(population.graph_degree) / to_float(degree);
  }

  /// Whether some member of the tile lacks this input, and which do.
  [[nodiscard]] CAVITY_INLINE bool padded(int input) const {
    return slot_of(input) >= tile.full_slots;
  }
  [[nodiscard]] CAVITY_INLINE Mask lacks(int input) const {
    const auto first = static_cast<std::int32_t>(population.slots[slot_of(input)].first_rank);
    return Int::load(tile.ranks + lane) < Int(first);
  }

  [[nodiscard]] CAVITY_INLINE int slot_of(int input) const {
    return (neighbors + input) * fan_of<Rule>(population);
  }
};

}  // namespace cavity::kernels::HWY_NAMESPACE
