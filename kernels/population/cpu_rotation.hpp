// Rotates each lane of a member by its own number of places, where the width is not known until the
// run. `rotate` would then have to keep the member in memory, and go over it once for each bit.
#pragma once

#include <array>

#include "kernels/cpu/lanes.hpp"
#include "kernels/population/member.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

using Float = SimdLanes::Float;
using Int = SimdLanes::Int;

/// From one component of a tile to the next.
inline constexpr std::ptrdiff_t row_floats = tile_size;

/// The rows are read round and round, so a rotation is a shift, which is the same at any width.
template <class Rule>
class Rotation {
 public:
  CAVITY_INLINE explicit Rotation(int width) : width_(width) {
    if constexpr (!FixedWidth<Rule>) {
      for (int i = 0, row = 0; i < capacity + span; ++i, row = row + 1 < width ? row + 1 : 0)
        offsets_[i] = row * static_cast<int>(tile_size);
    }
  }

  /// Calls `put(x, value)` with row (x + ⌊amount/unit⌋) mod width of the tile, as `each_entry`
  /// would.
  template <class Put>
  CAVITY_INLINE void load(const float* from, Int amount, std::int32_t unit, const Put& put) const {
    std::array<Float, capacity + span / 2> v;
    shift<span / 2>([&](int x) { return Float::load(from + offsets_[x]); }, amount, unit, v, put);
  }

 private:
  static constexpr int capacity = Rule::capacity;
  static constexpr int span = static_cast<int>(std::bit_ceil(unsigned{capacity}));

  /// By the bits from `Places` down. A pass through memory takes two of them.
  template <int Places, class Read, class Array, class Put>
  CAVITY_INLINE void shift(const Read& read, Int amount, std::int32_t unit, Array& v,
                           const Put& put) const {
    constexpr int least = in_registers(capacity) || Places == 1 ? Places : Places / 2;
    const Mask far = take_places(amount, unit, Places);
    const Mask near = least < Places ? take_places(amount, unit, least) : far;
    const auto shifted = [&](int x) {
      if constexpr (least == Places) return select(far, read(x + Places), read(x));
      return select(far, select(near, read(x + Places + least), read(x + Places)),
                    select(near, read(x + least), read(x)));
    };
    if constexpr (least == 1) {
      each_entry<capacity>(width_, [&](int x) { put(x, shifted(x)); });
    } else {
      if constexpr (in_registers(capacity)) {
        CAVITY_UNROLL_WHOLE
        for (int x = 0; x < capacity + least - 1; ++x) v[x] = shifted(x);
      } else {
        for (int x = 0; x < width_ + least - 1; ++x) v[x] = shifted(x);
      }
      shift<least / 2>([&](int x) { return v[x]; }, amount, unit, v, put);
    }
  }

  int width_;
  std::array<int, FixedWidth<Rule> ? 0 : capacity + span> offsets_;
};

}  // namespace cavity::kernels::HWY_NAMESPACE
