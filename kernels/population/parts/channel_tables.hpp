// The tables of the general channel rule, and how they follow the control and the population.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/population/parts/posterior.hpp"
#include "kernels/population/parts/potts_in_field.hpp"
#include "kernels/population/population.hpp"

namespace cavity::kernels {

inline constexpr int max_kernels = 16;
/// Two sets of q parts in a member, which are independent until they exchange some.
inline constexpr int families = 2;

/// A tuple is a kernel with a state for each of its children, the last child's changing fastest.
/// The parameters are followed by two ends, which the control mixes as (1 − c) A + c B. An end is
/// P(tuple | parent) as [parent][tuple], the stationary law and the root's, both up to a factor.
struct alignas(double) ChannelParameters {
  int q = 0;
  int kernels = 0;
  std::array<int, max_kernels> children{};
  int widest = 1;  ///< the most children
  int tuples = 0;
  bool hard = true;      ///< a zero in the table is not just a rounded value
  bool balanced = true;  ///< the mean posterior is known to be the prior
  View view;
  /// If it has children, this gives the table instead, and the control is its ε.
  PottsInField field;

  [[nodiscard]] CAVITY_INLINE std::size_t entries() const { return std::size_t{1} * q * tuples; }
  [[nodiscard]] CAVITY_INLINE int tuples_of(int kernel) const {
    int count = 1;
    for (int j = 0; j < children[kernel]; ++j) count *= q;
    return count;
  }
  [[nodiscard]] Shape shape() const { return {q, families * q, families * widest, widest}; }
  [[nodiscard]] std::size_t workspace() const {
    return sizeof(double) * q * (q + 1) + sizeof(float) * (2 * entries() + 8 * std::size_t{1} * q);
  }
};

struct ChannelConstants {
  ChannelParameters given;
  float signal;         ///< 1 − control
  double* system;       ///< [q][q + 1], for `balance`
  float* weights;       ///< [tuple][parent]: q^children P(tuple | parent, its kernel)
  std::int32_t* below;  ///< [parent][tuple]: the chance of this tuple or an earlier one
  float* law;           ///< stationary
  std::int32_t* law_below;
  float* root_law;
  /// The law ν of a child of a uniformly drawn parent, kept away from 0, and √(q ν).
  float* child_law;
  float* child_scale;
  float* lean;  ///< a child's likelihood is read multiplied by 1 + lean
  // In a field, the weights off the diagonal are row_factor[parent] × column_factor[child].
  float* row_factor;
  float* column_factor;
};

namespace channel_tables {

CAVITY_INLINE void place(const ChannelParameters& given, ChannelConstants& c) {
  const std::size_t q = given.q;
  c.given = given;
  c.system = reinterpret_cast<double*>(&c + 1);
  c.weights = reinterpret_cast<float*>(c.system + q * (q + 1));
  c.law = c.weights + given.entries();
  c.root_law = c.law + q;
  c.child_law = c.root_law + q;
  c.child_scale = c.child_law + q;
  c.lean = c.child_scale + q;
  c.row_factor = c.lean + q;
  c.column_factor = c.row_factor + q;
  c.law_below = reinterpret_cast<std::int32_t*>(c.column_factor + q);
  c.below = c.law_below + q;
}

/// Dividing by the full sum makes the chances after the last positive weight exactly 1.
template <class Weight>
CAVITY_INLINE double accumulate(int count, const Weight& weight, std::int32_t* below) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += weight(i);
  double running = 0;
  for (int i = 0; i < count; ++i) below[i] = to_chance((running += weight(i)) / sum);
  return sum;
}

template <class Weight>
CAVITY_INLINE void fill_law(const ChannelConstants& c, const Weight& weight, float* law) {
  const double sum = accumulate(c.given.q, weight, c.law_below);
  for (int x = 0; x < c.given.q; ++x) {
    law[x] = greater(static_cast<float>(weight(x) / sum), smallest_weight);
  }
}

template <class Entry>
CAVITY_INLINE void fill_row(const ChannelConstants& c, int x, const Entry& entry) {
  const int q = c.given.q;
  accumulate(c.given.tuples, entry, c.below + std::size_t{1} * x * c.given.tuples);
  int first = 0;
  for (int kernel = 0; kernel < c.given.kernels; ++kernel) {
    const int count = c.given.tuples_of(kernel);
    double share = 0;
    for (int t = first; t < first + count; ++t) share += entry(t);
    for (int t = first; t < first + count; ++t) {
      const auto weight = static_cast<float>(entry(t) / share * count);
      c.weights[t * q + x] = c.given.hard && entry(t) == 0 ? 0 : greater(weight, 0x1p-50F);
    }
    first += count;
  }
}

/// From the chances that `fill_row` has left.
CAVITY_INLINE void fill_child_law(const ChannelConstants& c) {
  const int q = c.given.q;
  double* counts = c.system;
  for (int y = 0; y < q; ++y) counts[y] = 0;
  double all = 0;
  int t = 0;
  for (int kernel = 0; kernel < c.given.kernels; ++kernel) {
    for (int tuple = 0; tuple < c.given.tuples_of(kernel); ++tuple, ++t) {
      double chance = 0;
      for (int x = 0; x < q; ++x) {
        const std::int32_t* below = c.below + std::size_t{1} * x * c.given.tuples;
        chance += below[t] - (t > 0 ? below[t - 1] : 0);
      }
      for (int j = 0, rest = tuple; j < c.given.children[kernel]; ++j, rest /= q) {
        counts[rest % q] += chance;
        all += chance;
      }
    }
  }
  for (int y = 0; y < q; ++y) {
    const double share = (counts[y] / all + 1e-4 / q) / (1 + 1e-4);
    c.child_law[y] = static_cast<float>(share);
    c.child_scale[y] = static_cast<float>(std::sqrt(q * share));
  }
}

CAVITY_INLINE void prepare(const ChannelParameters& given, double control, ChannelConstants& c) {
  place(given, c);
  c.signal = greater(static_cast<float>(1 - control), 1e-6F);
  const int q = given.q;
  if (given.field.children > 0) {
    const PottsInField::Solution solution = given.field.solve(control);
    const double scale = greater(solution.ratio, 1.0);
    for (int x = 0; x < q; ++x) {
      fill_row(c, x, [&](int y) { return solution.entry(x, y); });
      c.row_factor[x] =
          static_cast<float>(scale * q * solution.coupling(false) / solution.row_sum(x));
      c.column_factor[x] = static_cast<float>(solution.message(x) / scale);
    }
    fill_law(c, [&](int x) { return solution.law(x); }, c.root_law);
    fill_law(c, [&](int x) { return solution.law(x); }, c.law);
    fill_child_law(c);
    return;
  }
  const auto* table = reinterpret_cast<const double*>(&given + 1);
  const std::size_t end = given.entries() + std::size_t{2} * q;
  const auto mixed = [=](std::size_t i) {
    return (1 - control) * table[i] + control * table[end + i];
  };
  for (int x = 0; x < q; ++x) fill_row(c, x, [&](int t) { return mixed(x * given.tuples + t); });
  // The stationary law goes last, so that `law_below` is its own.
  fill_law(c, [&](int x) { return mixed(given.entries() + q + x); }, c.root_law);
  fill_law(c, [&](int x) { return mixed(given.entries() + x); }, c.law);
  fill_child_law(c);
}

/// Sampling noise that tilts all members alike grows by (mean offspring) × λ₂ per generation. This
/// is the Newton step that tilts their mean posterior ρ back to the prior. With ν as that prior,
/// the messages made of them are in balance too. ∂E ρ(a)/∂lean(b) is the Laplacian of the weights
/// E ρ(a) ρ(b); a small diagonal keeps the step bounded where all are frozen.
CAVITY_INLINE void balance(const ChannelConstants& c, const double* moments, double count) {
  if (!c.given.balanced) return;
  const int q = c.given.q;
  const auto at = [&](int a, int b) -> double& { return c.system[a * (q + 1) + b]; };
  double mass = 0;
  for (int a = 0; a < q; ++a) {
    at(a, a) = 2 / count + 1e-5 * c.child_law[a];
    at(a, q) = 0;
    for (int b = 0; b < q; ++b) {
      const double moment = moments[greater(a, b) * (greater(a, b) + 1) / 2 + lesser(a, b)] *
                            c.child_law[a] * c.child_law[b];
      mass += moment;
      at(a, q) -= moment;
      if (a == b) continue;
      at(a, b) = -moment;
      at(a, a) += moment;
    }
  }
  for (int a = 0; a < q; ++a) at(a, q) += mass * c.child_law[a];

  // The diagonal dominates, so elimination needs no pivots.
  for (int a = 0; a < q; ++a) {
    for (int row = a + 1; row < q; ++row) {
      const double factor = at(row, a) / at(a, a);
      for (int b = a + 1; b <= q; ++b) at(row, b) -= factor * at(a, b);
    }
  }
  for (int a = q - 1; a >= 0; --a) {
    for (int b = a + 1; b < q; ++b) at(a, q) -= at(a, b) * at(b, q);
    at(a, q) /= at(a, a);
    c.lean[a] = static_cast<float>(bounded(at(a, q), -0.5, 0.5));
  }
}

}  // namespace channel_tables
}  // namespace cavity::kernels
