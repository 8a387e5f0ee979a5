// exp and log in single and double precision, from operations that every backend rounds alike.
// A lane type supplies arithmetic, `select`, `two_to` and `floor_log2`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "kernels/lanes/scalar.hpp"

namespace cavity::kernels {

template <class Real>
struct Format {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  static constexpr bool single = sizeof(Real) == 4;
  static constexpr int fraction_bits = std::numeric_limits<Real>::digits - 1;
  static constexpr Real bias = std::numeric_limits<Real>::max_exponent - 1;
  /// Added to a small integer, this leaves it in the lowest bits.
  static constexpr Real shifter = static_cast<Real>(Bits{1} << fraction_bits);
};

/// 2^k for an integer k in the normal range.
template <std::floating_point Real>
CAVITY_INLINE Real two_to(Real k) {
  using F = Format<Real>;
  return std::bit_cast<Real>(std::bit_cast<typename F::Bits>(k + (F::shifter + F::bias))
                             << F::fraction_bits);
}

template <std::floating_point Real>
CAVITY_INLINE Real floor_log2(Real x) {
  using F = Format<Real>;
  const auto field = std::bit_cast<typename F::Bits>(x) >> F::fraction_bits;
  return std::bit_cast<Real>(field | std::bit_cast<typename F::Bits>(Real{F::shifter})) -
         (F::shifter + F::bias);
}

/// Of (eʳ − 1)/r, and of 2 atanh(s)/s in s².
struct ExpTerm {
  constexpr double operator()(int n) const { return n == 0 ? 1 : (*this)(n - 1) / (n + 1); }
};
struct AtanhTerm {
  constexpr double operator()(int n) const { return 2.0 / (2 * n + 1); }
};

template <class Real, class Value>
struct Elementary {
  using F = Format<Real>;

  CAVITY_INLINE static Value of(double x) { return Value(static_cast<Real>(x)); }
  CAVITY_INLINE static Value magnitude(Value x) { return greater(x, of(0) - x); }
  CAVITY_INLINE static Value nearest_integer(Value x) {
    return (x + of(1.5 * F::shifter)) - of(1.5 * F::shifter);
  }

  /// Σ coefficient(n) xⁿ over the `Count` terms from `First` on, as a tree (Estrin), so that few
  /// operations wait for one another. `powers` has x, x², x⁴ and x⁸.
  template <int First, int Count, class Coefficient>
  CAVITY_INLINE static Value terms(const std::array<Value, 4>& powers, Coefficient coefficient) {
    if constexpr (Count == 1) {
      constexpr double value = Coefficient()(First);
      return of(value);
    } else {
      constexpr int level = std::bit_width(unsigned{Count - 1}) - 1;
      constexpr int half = 1 << level;
      return terms<First, half>(powers, coefficient) +
             terms<First + half, Count - half>(powers, coefficient) * powers[level];
    }
  }

  template <int Count, class Coefficient>
  CAVITY_INLINE static Value polynomial(Value x) {
    const Value square = x * x;
    const Value fourth = square * square;
    return terms<0, Count>({x, square, fourth, fourth * fourth}, Coefficient());
  }

  /// Of x ≤ 0. It stops near the smallest normal number, which no sum with 1 in it can tell from 0.
  CAVITY_INLINE static Value exp(Value x) {
    constexpr double ln2_high = 45426.0 / 65536;
    x = greater(x, of(F::single ? -86 : -707));
    const Value k = nearest_integer(x * of(std::numbers::log2e));
    const Value r = (x - k * of(ln2_high)) - k * of(1.42860682030941723212e-6);
    return (of(1) + r * polynomial<F::single ? 7 : 13, ExpTerm>(r)) * two_to(k);
  }

  /// 2 atanh(s) to `Terms` terms.
  template <int Terms>
  CAVITY_INLINE static Value odd_series(Value s) {
    return s * polynomial<Terms, AtanhTerm>(s * s);
  }

  /// Of a number of moderate size.
  CAVITY_INLINE static Value log(Value x) {
    const Value k = floor_log2(x * of(std::numbers::sqrt2));
    const Value power = two_to(k);
    return k * of(std::numbers::ln2) + odd_series<F::single ? 5 : 10>((x - power) / (x + power));
  }

  /// log((1 + a)/(1 + b)) for a and b in [0, 1].
  CAVITY_INLINE static Value log_ratio(Value a, Value b) {
    return odd_series<F::single ? 7 : 16>((a - b) / (a + b + of(2)));
  }

  /// log(e^a + e^b).
  CAVITY_INLINE static Value log_add(Value a, Value b) {
    return greater(a, b) + log_ratio(exp(lesser(a, b) - greater(a, b)), of(0));
  }
};

}  // namespace cavity::kernels
