// The channel of the Potts model with a field on state 0, on a regular tree.
#pragma once

#include <cmath>

#include "kernels/lanes/scalar.hpp"

namespace cavity::kernels {

/// With ψ the Potts matrix at ε, the cavity message ν = (r, 1, …, 1) solves
/// r = e^B ((ψν)(0)/(ψν)(1))^k, and π(y|x) = ψ(x, y) ν(y)/(ψν)(x).
struct PottsInField {
  int q = 0;
  int children = 0;
  double boost = 1;  ///< e^B
  /// A range with one solution r in it, at every ε that will be asked for.
  double low = 1;
  double high = 1;

  struct Solution {
    int q;
    double eps;
    double ratio;

    [[nodiscard]] CAVITY_INLINE double coupling(bool same) const {
      return same ? 1 - eps : eps / (q - 1);
    }
    [[nodiscard]] CAVITY_INLINE double message(int y) const { return y == 0 ? ratio : 1; }
    [[nodiscard]] CAVITY_INLINE double row_sum(int x) const {
      return x == 0 ? coupling(true) * ratio + eps
                    : coupling(false) * (ratio + (q - 2)) + coupling(true);
    }
    [[nodiscard]] CAVITY_INLINE double entry(int x, int y) const {
      return coupling(x == y) * message(y) / row_sum(x);
    }
    /// The stationary law, not normalized.
    [[nodiscard]] CAVITY_INLINE double law(int x) const { return message(x) * row_sum(x); }
  };

  /// The right side of the equation for r. Squaring rounds alike on every machine; pow() does not.
  [[nodiscard]] CAVITY_INLINE double image(const Solution& trial) const {
    double power = boost;
    double base = trial.row_sum(0) / trial.row_sum(1);
    for (int rest = children; rest > 0; rest /= 2, base *= base) {
      if (rest % 2 == 1) power *= base;
    }
    return power;
  }

  [[nodiscard]] CAVITY_INLINE Solution solve(double eps) const {
    double below = low;
    double above = high;
    for (int halving = 0; halving < 64; ++halving) {
      const double middle = std::sqrt(below * above);
      (image({q, eps, middle}) > middle ? below : above) = middle;
    }
    return {q, eps, below};
  }
};

}  // namespace cavity::kernels
