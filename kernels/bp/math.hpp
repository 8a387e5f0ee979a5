// Arithmetic on messages that are logarithms, with a flag for zero.
#pragma once

#include "kernels/bp/network.hpp"
#include "kernels/lanes/elementary.hpp"

namespace cavity::kernels::bp {

template <class Real, class Value>
struct Math : Elementary<Real, Value> {
  using Elementary<Real, Value>::exp;
  using Elementary<Real, Value>::log;
  using Elementary<Real, Value>::of;

  CAVITY_INLINE static auto is_zero(Value x) { return x < of(zero_below); }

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
