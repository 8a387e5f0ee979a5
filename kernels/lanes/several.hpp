// Several sets of lanes side by side, with the operations of one: the few members of a CUDA thread,
// or a pair of SIMD vectors. They share loops and addresses, and each has work for the processor
// while the others wait for a load or a long chain of operations.
#pragma once

#include <array>
#include <type_traits>

#include "kernels/lanes/elementary.hpp"

namespace cavity::kernels {

template <class T, int Count>
struct Several;

/// The lanes whose set i is `value(i)`.
template <int Count, class Value>
CAVITY_INLINE auto each_of(const Value& value) {
  Several<decltype(value(0)), Count> result;
  CAVITY_UNROLL
  for (int i = 0; i < Count; ++i) result.raw[i] = value(i);
  return result;
}

/// Integers wrap around, as those of SIMD vectors do.
template <class T>
CAVITY_INLINE auto wrapping(T x) {
  return static_cast<std::conditional_t<std::is_integral_v<T>, std::uint32_t, T>>(x);
}

template <class T, int Count>
struct Several {
  std::array<T, Count> raw;

  Several() = default;
  template <class Number>
    requires std::is_convertible_v<Number, T>
  CAVITY_INLINE Several(Number value) {
    CAVITY_UNROLL
    for (int i = 0; i < Count; ++i) raw[i] = static_cast<T>(value);
  }

  CAVITY_INLINE T operator[](int i) const { return raw[i]; }

// NOLINTBEGIN(bugprone-macro-parentheses): `op` is an operator
#define CAVITY_ARITHMETIC(op)                                                     \
  CAVITY_INLINE friend Several operator op(Several a, Several b) {                \
    return each_of<Count>(                                                        \
        [&](int i) { return static_cast<T>(wrapping(a[i]) op wrapping(b[i])); }); \
  }
#define CAVITY_LANE_BY_LANE(op)                                 \
  CAVITY_INLINE friend auto operator op(Several a, Several b) { \
    return each_of<Count>([&](int i) { return a[i] op b[i]; }); \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  CAVITY_ARITHMETIC(+)
  CAVITY_ARITHMETIC(-)
  CAVITY_ARITHMETIC(*)
  CAVITY_LANE_BY_LANE(/)
  CAVITY_LANE_BY_LANE(&)
  CAVITY_LANE_BY_LANE(|)
  CAVITY_LANE_BY_LANE(^)
  CAVITY_LANE_BY_LANE(==)
  CAVITY_LANE_BY_LANE(<)
  CAVITY_LANE_BY_LANE(>)
#undef CAVITY_ARITHMETIC
#undef CAVITY_LANE_BY_LANE

  CAVITY_INLINE friend Several operator~(Several a) { return a ^ Several(-1); }
  CAVITY_INLINE friend Several operator<<(Several a, int bits) {
    return each_of<Count>([&](int i) { return a[i] << bits; });
  }
  CAVITY_INLINE friend Several operator>>(Several a, int bits) {
    return each_of<Count>([&](int i) { return a[i] >> bits; });
  }
  template <class Mask>
  CAVITY_INLINE friend Several select(Several<Mask, Count> mask, Several yes, Several no) {
    return each_of<Count>([&](int i) { return select(mask[i], yes[i], no[i]); });
  }
  CAVITY_INLINE friend Several lesser(Several a, Several b) {
    return each_of<Count>([&](int i) { return lesser(a[i], b[i]); });
  }
  CAVITY_INLINE friend Several greater(Several a, Several b) {
    return each_of<Count>([&](int i) { return greater(a[i], b[i]); });
  }
};

template <class Lanes, int Count>
struct SeveralLanes {
  using Float = Several<typename Lanes::Float, Count>;
  using Int = Several<typename Lanes::Int, Count>;
  using Mask = Several<typename Lanes::Mask, Count>;
};

#define CAVITY_LANE_BY_LANE(function)                             \
  template <class T, int Count>                                   \
  CAVITY_INLINE auto function(Several<T, Count> x) {              \
    return each_of<Count>([&](int i) { return function(x[i]); }); \
  }
CAVITY_LANE_BY_LANE(square_root)
CAVITY_LANE_BY_LANE(two_to)
CAVITY_LANE_BY_LANE(to_bits)
CAVITY_LANE_BY_LANE(from_bits)
CAVITY_LANE_BY_LANE(to_float)
#undef CAVITY_LANE_BY_LANE

template <class T, int Count>
CAVITY_INLINE auto both(Several<T, Count> a, Several<T, Count> b) {
  return each_of<Count>([&](int i) { return both(a[i], b[i]); });
}

template <class T, int Count>
CAVITY_INLINE bool any_bit(Several<T, Count> word) {
  T all = word[0];
  CAVITY_UNROLL
  for (int i = 1; i < Count; ++i) all = all | word[i];
  return any_bit(all);
}

template <class T, int Count>
CAVITY_INLINE auto look_up(const std::int32_t* table, Several<T, Count> index) {
  return each_of<Count>([&](int i) { return look_up(table, index[i]); });
}

template <class T, int Count>
CAVITY_INLINE auto wrapped_product(Several<T, Count> a, std::int32_t b) {
  return a * b;
}

template <int Bits, class T, int Count>
CAVITY_INLINE auto top_bits(Several<T, Count> word) {
  return each_of<Count>([&](int i) { return top_bits<Bits>(word[i]); });
}

}  // namespace cavity::kernels
