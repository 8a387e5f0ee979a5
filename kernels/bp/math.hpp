// exp and log in single and double precision, from operations that every backend rounds alike.
// A lane type supplies arithmetic, `select`, `two_to` and `floor_log2`.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include "kernels/bp/network.hpp"

namespace cavity::kernels::bp {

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

template <class Real, class Value>
struct Math {
  using F = Format<Real>;

  CAVITY_INLINE static Value of(double x) { return Value(static_cast<Real>(x)); }
  CAVITY_INLINE static Value magnitude(Value x) { return greater(x, of(0) - x); }
  CAVITY_INLINE static auto is_zero(Value x) { return x < of(zero_below); }
  CAVITY_INLINE static Value nearest_integer(Value x) {
    return (x + of(1.5 * F::shifter)) - of(1.5 * F::shifter);
  }

  /// Of x ≤ 0. It stops at the smallest normal number, which no sum with 1 in it can tell from 0.
  CAVITY_INLINE static Value exp(Value x) {
    constexpr int degree = F::single ? 7 : 13;
    constexpr double ln2_high = 0.693145751953125;
    x = greater(x, of(F::single ? -86 : -707));
    const Value k = nearest_integer(x * of(std::numbers::log2e));
    const Value r = (x - k * of(ln2_high)) - k * of(1.42860682030941723212e-6);
    double coefficient = 1;
    CAVITY_UNROLL
    for (int n = 2; n <= degree; ++n) coefficient /= n;
    Value sum = of(coefficient);
    CAVITY_UNROLL
    for (int n = degree; n > 0; --n) sum = sum * r + of(coefficient *= n);
    return sum * two_to(k);
  }

  /// 2 atanh(s) to `Terms` terms.
  template <int Terms>
  CAVITY_INLINE static Value odd_series(Value s) {
    const Value t = s * s;
    Value sum = of(2.0 / (2 * Terms - 1));
    CAVITY_UNROLL
    for (int n = Terms - 2; n >= 0; --n) sum = sum * t + of(2.0 / (2 * n + 1));
    return s * sum;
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

  /// log Σ e^term, with one exp per term.
  struct LogSum {
    Value top = of(log_zero);
    Value sum = of(1);

    CAVITY_INLINE void add(Value term) {
      const Value ratio = exp(lesser(term, top) - greater(term, top));
      sum = select(top < term, sum * ratio + of(1), sum + ratio);
      top = greater(top, term);
    }
    [[nodiscard]] CAVITY_INLINE Value result() const { return top + log(sum); }
  };

  /// A component of a message whose largest is `top`.
  CAVITY_INLINE static Value normalized(Value x, Value top) {
    return select(is_zero(x), of(log_zero), greater(x - top, of(log_floor)));
  }
};

}  // namespace cavity::kernels::bp
