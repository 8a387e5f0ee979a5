// How SIMD lanes read and write members. A window is a table of tiles, which stay where they are
// unless the rule sends messages. Either way the caches hold them while a chunk is updated.
#pragma once

#include <array>

#include "kernels/lanes/several.hpp"
#include "kernels/population/cpu_rotation.hpp"
#include "kernels/population/source.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

/// `Count` vectors of consecutive lanes of a tile, and how a rule's members move to and from them.
template <class Rule, int Count>
struct Vectors : SeveralLanes<SimdLanes, Count> {
  using Part = Member<Rule, SeveralLanes<SimdLanes, Count>>;
  static constexpr std::uint32_t lanes = Count * lane_count;

  CAVITY_INLINE static auto numbers(std::uint32_t first) {
    return each_of<Count>([&](int i) { return counting_from(first + i * lane_count); });
  }

  CAVITY_INLINE static void load(int width, const float* from, Part& member) {
    fill_entries(width, member, [&](int x) {
      return each_of<Count>(
          [&](int i) { return Float::load(from + x * row_floats + i * lane_count); });
    });
  }

  template <bool PastCache = false>
  CAVITY_INLINE static void store(int width, const Part& member, float* to) {
    each_below<Rule::capacity>(width, [&](int x) {
      for (int i = 0; i < Count; ++i) {
        float* place = to + x * row_floats + i * lane_count;
        PastCache ? member[x][i].stream(place) : member[x][i].store(place);
      }
    });
  }
};

/// A wide message is left as it is, with one more row for the rotation that `send` asked for. Each
/// reader rotates it anyway, and adds that to its own.
template <class Rule>
inline constexpr bool rotates_late = Sending<Rule> && (!FixedWidth<Rule> || Rule::capacity > 8);

template <class Rule, int Count>
struct Access : Vectors<Rule, Count> {
  using Own = Vectors<Rule, Count>;
  using Part = typename Own::Part;
  using Ints = typename Own::Int;

  const Population& p;
  const typename Rule::Constants& constants;
  const Rotation<Rule>& rotation;
  const float* const* tiles;  ///< [window][tile]
  const float* overwritten;   ///< these lanes' place in the other buffer
  float* output;
  std::uint32_t first_member;  ///< of the chunk
  std::uint32_t tile;          ///< in the chunk
  std::uint32_t lane;
  bool past_cache;
  const float* const* window = nullptr;  ///< the one that `each_input` has come to

  [[nodiscard]] CAVITY_INLINE Ints number() const {
    return Own::numbers(first_member + tile * tile_size + lane);
  }
  [[nodiscard]] CAVITY_INLINE static int chunk_inputs(const Band& band) { return band.most; }

  CAVITY_INLINE void stage(int number) { window = window_at(number); }

  CAVITY_INLINE void read(int slot, Part& member) const { fetch(find(slot), member); }
  CAVITY_INLINE void read_staged(int slot, Part& message) const {
    if constexpr (rotates_late<Rule>) return read_staged(slot, 0, Divisor::of(2), message);
    fetch(find(window, slot), message);
  }
  CAVITY_INLINE void read_rotated(int slot, Ints amount, const Divisor& unit, Part& member) const {
    fetch(find(slot), amount, unit, member);
  }
  CAVITY_INLINE void read_staged(int slot, Ints amount, const Divisor& unit, Part& message) const {
    const Found found = find(window, slot);
    if constexpr (rotates_late<Rule>) {
      const Ints back = each_of<Count>([&](int i) {
        return to_bits(found.swap(Float::load(found.from[i] + width() * row_floats)));
      });
      amount = amount - back * unit.unit;
      amount = select(amount < Ints(0), amount + width() * unit.unit, amount);
    }
    fetch(found, amount, unit, message);
  }

  /// A bundled rule takes one vector at a time.
  CAVITY_INLINE void pick(int slot, int first, int rows, Ints wanted, Part& part) const {
    const std::ptrdiff_t part_size = width() * row_floats;
    const Found found = find(slot);
    const float* from = found.from[0] + first * part_size;
    // The swap undoes itself, so the choice is made in the input's own lanes.
    const Int row = found.swap(wanted[0]);
    if (Rule::capacity <= 8 || rows <= static_cast<int>(lane_count)) {
      Own::load(width(), from, part);
      for (int r = 1; r < rows; ++r) {
        const Mask later = row > Int(r - 1);
        for (int x = 0; x < width(); ++x)
          part[x] = select(later, Float::load(from + r * part_size + x * row_floats), part[x][0]);
      }
    } else {
      const Int places = row * Int(static_cast<int>(part_size)) + counting_from(0);
      for (int x = 0; x < width(); ++x)
        part[x] = Float(hn::GatherIndex(FloatTag(), from + x * row_floats, places.raw));
    }
    for (int x = 0; x < width(); ++x) part[x] = found.swap(part[x][0]);
  }

  CAVITY_INLINE void read_overwritten(int index, Part& part) const {
    Own::load(width(), overwritten + index * width() * row_floats, part);
  }

  CAVITY_INLINE void write(int index, const Part& part) const {
    float* to = output + index * width() * row_floats;
    past_cache ? Own::template store<true>(width(), part, to) : Own::store(width(), part, to);
  }

 private:
  /// The aligned vectors that have these lanes' inputs, and how to bring each to its lane.
  struct Found {
    Several<const float*, Count> from;
    LaneSwap swap;
  };

  [[nodiscard]] CAVITY_INLINE int width() const { return Rule::width(constants); }
  [[nodiscard]] CAVITY_INLINE const float* const* window_at(int number) const {
    return tiles + std::size_t{p.geometry.tiles} * number;
  }
  [[nodiscard]] CAVITY_INLINE Found find(const float* const* in, int slot) const {
    const Slot& at = p.plan.slots[slot];
    const float* found = in[(tile + at.shift / tile_size) & (p.geometry.tiles - 1)];
    const std::uint32_t first = (lane ^ at.flip) & ~(lane_count - 1);
    return {each_of<Count>([&](int i) { return found + (first ^ i * lane_count); }),
            LaneSwap(at.flip)};
  }
  [[nodiscard]] CAVITY_INLINE Found find(int slot) const {
    return find(window_at(slot >> p.geometry.window_bits), slot);
  }

  CAVITY_INLINE void fetch(const Found& found, Part& member) const {
    fill_entries(width(), member, [&](int x) {
      return each_of<Count>(
          [&](int i) { return found.swap(Float::load(found.from[i] + x * row_floats)); });
    });
  }

  CAVITY_INLINE void fetch(const Found& found, Ints amount, const Divisor& unit,
                           Part& member) const {
    if constexpr (FixedWidth<Rule>) {
      fetch(found, member);
      rotate(member, width(), amount, unit.unit);
    } else {
      for (int i = 0; i < Count; ++i) {
        rotation.load(found.from[i], found.swap(amount[i]), unit.unit,
                      [&](int x, Float value) { member[x].raw[i] = found.swap(value); });
      }
    }
  }
};

}  // namespace cavity::kernels::HWY_NAMESPACE
