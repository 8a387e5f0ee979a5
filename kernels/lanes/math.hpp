// Functions built from the lane operations, so that they too are the same on every backend.
#pragma once

#include <array>
#include <numbers>

#include "kernels/lanes/elementary.hpp"

namespace cavity::kernels {

/// A component that no constraint has set to zero is never stored below this.
inline constexpr float smallest_weight = 0x1p-60F;

/// Chances are compared as integers out of this many.
inline constexpr int chance_bits = 30;
inline constexpr double chance_scale = 1 << chance_bits;

CAVITY_INLINE std::int32_t to_chance(double probability) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative
  return static_cast<std::int32_t>(probability * chance_scale + 0.5);
}

/// True with the probability that `to_chance` encoded.
template <class Int>
CAVITY_INLINE auto happens(Int word, std::int32_t chance) {
  return top_bits<chance_bits>(word) < Int(chance);
}

/// Uniform on (0, 1), ends excluded.
template <class Int>
CAVITY_INLINE auto uniform(Int word) {
  return (to_float(top_bits<23>(word)) + 0.5F) * 0x1p-23F;
}

/// A second uniform word from one, for a choice among intervals. The pairs form a lattice, and
/// since no partial quotient of 1812433253/2³² exceeds 2, each rectangle has its share of them to
/// about 1e-8. That is finer than the floats that the choices then meet.
template <class Int>
CAVITY_INLINE Int second_word(Int word) {
  return wrapped_product(word, 1812433253);
}

/// Natural logarithm of a positive normal number: x = 2^e m with m in [√½, √2), and
/// log m = 2 atanh((m − 1)/(m + 1)).
template <class Float>
CAVITY_INLINE Float logarithm(Float x) {
  constexpr std::int32_t root_half = 0x3f3504f3;
  constexpr std::int32_t one = 0x3f800000;
  const auto shifted = to_bits(x) + (one - root_half);
  const Float exponent = to_float(top_bits<9>(shifted) - 127);
  const Float m = from_bits((shifted & 0x007fffff) + root_half);
  const Float s = (m - 1.0F) / (m + 1.0F);
  const Float t = s * s;
  const Float tail = t * (2.0F / 3 + t * (2.0F / 5 + t * (2.0F / 7 + t * (2.0F / 9))));
  return exponent * std::numbers::ln2_v<float> + s * (2.0F + tail);
}

/// e^x for x ≤ 0, but never below 4e-38.
template <class Float>
CAVITY_INLINE Float exponential(Float x) {
  return Elementary<float, Float>::exp(x);
}

/// Of sin(x)/x, in x².
struct SineTerm {
  constexpr double operator()(int n) const {
    return n == 0 ? 1 : -(*this)(n - 1) / (2 * n * (2 * n + 1));
  }
};

/// A standard normal number (Box and Muller), which stops at ±5.8.
template <class Int>
CAVITY_INLINE auto gaussian(Int radius_word, Int angle_word) {
  const auto angle = (uniform(angle_word) - 0.5F) * std::numbers::pi_v<float>;
  using Math = Elementary<float, std::remove_const_t<decltype(angle)>>;
  return square_root(logarithm(uniform(radius_word)) * -2.0F) * angle *
         Math::template polynomial<6, SineTerm>(angle * angle);
}

/// True with the probability 1/2.
template <class Int>
CAVITY_INLINE auto heads(Int word) {
  return word < Int(0);
}

/// Fair coins can also be taken many to a word.
inline constexpr int coins_per_word = 31;

CAVITY_INLINE int words_for_coins(int coins) {
  return (coins + coins_per_word - 1) / coins_per_word;
}

template <class Source>
CAVITY_INLINE auto coin(Source& source, int first_word, int number) {
  using Int = typename Source::Int;
  const Int word = source.word(first_word + number / coins_per_word);
  return (word & Int(1 << (number % coins_per_word))) > Int(0);
}

/// y log y − y + 1. Its mean over the ratios y = η/p is D(η‖p), and rounding in the
/// normalization of η enters only at second order.
template <class Float>
CAVITY_INLINE Float divergence(Float y) {
  return y * logarithm(greater(y, Float(smallest_weight))) - (y - 1.0F);
}

/// Whether an array of this size lives in registers, which only a fixed index can address.
CAVITY_INLINE constexpr bool in_registers(std::size_t capacity) {
#ifdef __CUDA_ARCH__
  return capacity <= 64;
#else
  return capacity <= 32;
#endif
}

/// Calls `body(x)` for x < n ≤ `Capacity`. Arrays stay in registers although n is not known.
template <std::size_t Capacity, class Body>
CAVITY_INLINE void each_below(int n, const Body& body) {
  if constexpr (in_registers(Capacity)) {
    constexpr int all = Capacity;
    CAVITY_UNROLL_WHOLE
    for (int x = 0; x < all; ++x) {
      if (x < n) body(x);
    }
  } else {
    CAVITY_KEEP_LOOP
    for (int x = 0; x < n; ++x) body(x);
  }
}

/// The same, for work on each entry of an array by itself. In registers it is cheaper to go on to
/// the capacity than to test, so the entries from n on get values that mean nothing.
template <std::size_t Capacity, class Body>
CAVITY_INLINE void each_entry(int n, const Body& body) {
  each_below<Capacity>(in_registers(Capacity) ? Capacity : n, body);
}

/// Calls `value(x)` only for x < n.
template <class Float, std::size_t Capacity, class Value>
CAVITY_INLINE void fill_entries(int n, std::array<Float, Capacity>& v, const Value& value) {
  each_entry<Capacity>(n, [&](int x) { v[x] = x < n ? Float(value(x)) : Float(0.0F); });
}

/// Division by a multiplication (Granlund and Montgomery), which is exact below 2³⁰.
struct Divisor {
  std::int32_t unit;
  std::uint32_t inverse;
  int shift;

  /// `unit` is at least 2.
  CAVITY_INLINE static Divisor of(std::int32_t unit) {
    const int bits = bits_for(unit);
    return {unit, static_cast<std::uint32_t>(((std::uint64_t{1} << (31 + bits)) + unit - 1) / unit),
            bits - 1};
  }
  [[nodiscard]] CAVITY_INLINE int quotient(std::int32_t amount) const {
    return static_cast<int>(scaled(amount, inverse) >> shift);
  }
};

/// One step of a long division of `amount`: whether its quotient has the bit `places`.
template <class Int>
CAVITY_INLINE auto take_places(Int& amount, std::int32_t unit, int places) {
  // The bits of a plain number are there at once, and need not wait for each other.
#ifndef __CUDACC__
  if (__builtin_constant_p(unit) && unit == 1) return (amount & Int(places)) == Int(places);
#endif
  const auto taken = amount > Int(unit * places - 1);
  amount = select(taken, amount - Int(unit * places), amount);
  return taken;
}

template <int MostShift, class Float, std::size_t Capacity, class Int>
CAVITY_INLINE void rotate_round(std::array<Float, Capacity>& v, int n, int shift, Int& amount,
                                std::int32_t unit) {
  if (shift >= n) return;
  const auto move = take_places(amount, unit, shift);
  std::array<Float, MostShift> head;
  CAVITY_UNROLL
  for (int x = 0; x < shift; ++x) head[x] = v[x];
  CAVITY_UNROLL
  for (int x = 0; x < n - shift; ++x) v[x] = select(move, v[x + shift], v[x]);
  CAVITY_UNROLL
  for (int x = 0; x < shift; ++x) v[n - shift + x] = select(move, head[x], v[n - shift + x]);
}

/// Moves v[(x + r) mod n] to v[x], where each lane has its own r = ⌊amount / unit⌋ < n. Each bit of
/// r is one round of selects. A short v stays in registers only if the rounds are no loop.
template <class Float, std::size_t Capacity, class Int, int Shift = std::bit_floor(Capacity - 1)>
CAVITY_INLINE void rotate(std::array<Float, Capacity>& v, int n, Int amount, std::int32_t unit) {
  if constexpr (Capacity > 16) {
    for (int shift = Shift; shift > 0; shift /= 2) rotate_round<Shift>(v, n, shift, amount, unit);
  } else {
    rotate_round<Shift>(v, n, Shift, amount, unit);
    if constexpr (Shift > 1) rotate<Float, Capacity, Int, Shift / 2>(v, n, amount, unit);
  }
}

}  // namespace cavity::kernels
