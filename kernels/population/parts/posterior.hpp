// What the reconstruction rules do alike to a posterior η: the first q entries of an array.
#pragma once

#include <array>
#include <numbers>

#include "kernels/lanes/math.hpp"
#include "kernels/population/parts/reconstruction.hpp"

namespace cavity::kernels {

/// What the observer sees besides the leaves, and which root is reported on.
struct View {
  std::int32_t reveal_chance = 0;  ///< that a vertex shows its state
  float tilt = 1;                  ///< the factor on the true state (Dembo–Montanari (4.8))
  bool vertex_root = false;

  /// A tilted marginal is no posterior, so Bayes' rule does not hold for it.
  [[nodiscard]] CAVITY_INLINE bool bayes() const { return tilt == 1; }
};

template <class Float>
using RootSums = std::array<Float, observable::count>;

/// v[state]. Indexing a short array by a variable would move it out of the registers.
template <class Float, std::size_t Capacity>
CAVITY_INLINE Float component(const std::array<Float, Capacity>& v, int state) {
  if constexpr (!in_registers(Capacity)) return v[state];
  Float value = v[0];
  CAVITY_UNROLL
  for (int x = 1; x < static_cast<int>(Capacity); ++x) {
    if (x == state) value = v[x];
  }
  return value;
}

/// Σ term(x) over the q ≥ 2 states. The even and the odd ones need not wait for each other.
template <std::size_t Capacity, class Term>
CAVITY_INLINE auto sum_over(int q, const Term& term) {
  auto even = term(0);
  auto odd = term(1);
  each_entry<Capacity - 2>(q - 2, [&](int x) {
    // They change places, so each takes every other term.
    const auto more = x + 2 < q ? even + term(x + 2) : even;
    even = odd;
    odd = more;
  });
  return even + odd;
}

template <class Float, std::size_t Capacity>
CAVITY_INLINE Float total(int q, const std::array<Float, Capacity>& v) {
  return sum_over<Capacity>(q, [&](int x) { return v[x]; });
}

/// Returns the factor.
template <class Float, std::size_t Capacity>
CAVITY_INLINE Float normalize(int q, std::array<Float, Capacity>& v) {
  const Float scale = Float(1.0F) / greater(total(q, v), Float(0x1p-120F));
  each_entry<Capacity>(q, [&](int x) { v[x] = v[x] * scale; });
  return scale;
}

/// `value`, but not below the smallest weight unless `witness` is 0.
template <class Float>
CAVITY_INLINE Float keep_positive(Float value, Float witness) {
  return select(witness > Float(0.0F), greater(value, Float(smallest_weight)), Float(0.0F));
}

template <class Float, std::size_t Capacity>
CAVITY_INLINE Float squared_distance(int q, const std::array<Float, Capacity>& v, float center) {
  return sum_over<Capacity>(q, [&](int x) { return (v[x] - center) * (v[x] - center); });
}

/// The mean of y log y − y + 1 over y = scale × v(x).
template <class Float, std::size_t Capacity>
CAVITY_INLINE Float mean_divergence(int q, const std::array<Float, Capacity>& v, float scale) {
  return sum_over<Capacity>(q, [&](int x) { return divergence(v[x] * scale); }) / to_float(q);
}

/// Replaces each component by the sum of the others, which does not cancel as 1 − η(x) does.
template <class Float, std::size_t Capacity>
CAVITY_INLINE void complement(int q, std::array<Float, Capacity>& v) {
  std::array<Float, Capacity> after;
  after[q - 1] = 0.0F;
  CAVITY_UNROLL
  for (int x = q - 1; x > 0; --x) after[x - 1] = after[x] + v[x];
  Float before = 0.0F;
  CAVITY_UNROLL
  for (int x = 0; x < q; ++x) {
    const Float own = v[x];
    v[x] = before + after[x];
    before = before + own;
  }
}

/// Tilts η, and reveals the state by chance. Returns what is left of `word`: a number uniform on
/// (0, 1], and independent of η wherever η has more than one state.
template <class Float, std::size_t Capacity, class Int>
CAVITY_INLINE Float add_side_information(int q, const View& view, int state, Int word,
                                         std::array<Float, Capacity>& eta) {
  if (!view.bayes()) {
    const Float scale = Float(1.0F) / (component(eta, state) * (view.tilt - 1) + 1.0F);
    each_entry<Capacity>(q, [&](int x) {
      eta[x] = keep_positive(eta[x] * (x == state ? view.tilt : 1.0F) * scale, eta[x]);
    });
  }
  if (view.reveal_chance == 0) return uniform(word);
  const Int beyond = top_bits<chance_bits>(word) - view.reveal_chance;
  each_entry<Capacity>(
      q, [&](int x) { eta[x] = select(beyond < Int(0), Float(x == state ? 1.0F : 0.0F), eta[x]); });
  const float range = to_float(greater(to_chance(1) - view.reveal_chance, 1));
  return lesser((to_float(greater(beyond, Int(0))) + 0.5F) / range, Float(1.0F));
}

/// A state drawn from η, by a `chance` that is uniform on (0, 1].
template <class Float, std::size_t Capacity>
CAVITY_INLINE auto draw_state(int q, Float chance, const std::array<Float, Capacity>& eta) {
  using Int = decltype(to_bits(chance));
  // In one order, so that the point never lies beyond the last state that is possible.
  Float all = eta[0];
  each_below<Capacity - 1>(q - 1, [&](int x) { all = all + eta[x + 1]; });
  const Float point = chance * all;
  Float below = eta[0];
  Int state = 0;
  each_below<Capacity - 1>(q - 1, [&](int x) {
    state = select(below < point, Int(x + 1), state);
    below = below + eta[x + 1];
  });
  return state;
}

/// For a model that rotations leave alone: draws a state from η and makes it state 0. By Bayes'
/// rule the law is unchanged, and the two estimators of Ψ cannot drift apart.
template <class Float, std::size_t Capacity>
CAVITY_INLINE void redraw(int q, Float chance, std::array<Float, Capacity>& eta) {
  rotate(eta, q, draw_state(q, chance, eta), 1);
}

/// Adds the root's observables to `sums`. `prior(x)` is p(x), and `nats` is D(η‖p).
template <class Float, std::size_t Capacity, class Prior, std::size_t Count>
CAVITY_INLINE void describe_root(int q, const View& view, const Prior& prior, int state,
                                 const std::array<Float, Capacity>& eta, Float nats, Float weight,
                                 std::array<Float, Count>& sums) {
  const Float zero = 0.0F;
  const Float one = 1.0F;
  Float squares = zero;
  Float excess = zero;
  Float best = zero;
  Float possible = zero;
  decltype(prior(0)) best_prior = 0.0F;
  each_below<Capacity>(q, [&](int x) {
    const Float shift = eta[x] - prior(x);
    squares = squares + shift * shift;
    excess = excess + greater(shift, zero);
    best = greater(best, eta[x]);
    possible = possible + select(eta[x] > zero, one, zero);
    best_prior = greater(best_prior, prior(x));
  });
  const Float own = component(eta, state);
  // The chance that the best guess is right is max η only under Bayes' rule. Ties are shared.
  if (!view.bayes()) {
    const Float near_best = best * (1 - 1e-5F);
    const Float ties =
        sum_over<Capacity>(q, [&](int x) { return select(eta[x] < near_best, zero, one); });
    best = select(own < near_best, zero, one / ties);
  }
  const auto add = [&](int which, Float value) { sums[which] = sums[which] + weight * value; };
  add(observable::psi, squares);
  add(observable::information, nats * std::numbers::log2e_v<float>);
  add(observable::tv, excess);
  add(observable::advantage, best - best_prior);
  add(observable::frozen, select(possible > one, zero, one));
  add(observable::overlap, own - prior(state));
}

/// The same for a uniform prior and the true state 0, at the member or at the `vertex` made of it.
template <class Float, std::size_t Capacity, std::size_t Count>
CAVITY_INLINE void describe_symmetric_root(int q, const View& view,
                                           const std::array<Float, Capacity>& eta,
                                           std::array<Float, Capacity>& vertex, Float nats,
                                           Float weight, std::array<Float, Count>& sums) {
  if (!view.vertex_root) {
    each_entry<Capacity>(q, [&](int x) { vertex[x] = eta[x]; });
    nats = mean_divergence(q, eta, to_float(q));
    weight = 1.0F;
  }
  const float share = 1.0F / to_float(q);
  describe_root(q, view, [share](int /*state*/) { return share; }, 0, vertex, nats, weight, sums);
}

}  // namespace cavity::kernels
