// Reconstruction where the channel differs from edge to edge (Montanari, Ricci-Tersenghi and
// Semerjian 2008). A member carries its replica-symmetric message, which is its prior, and two
// posteriors on the same tree: given the true state 0, and given 1. Any further states are like 1.
#pragma once

#include "kernels/population/parts/posterior.hpp"

namespace cavity::kernels {

template <class Float, std::size_t Capacity>
struct Triple {
  using States = std::array<Float, Capacity>;

  States prior;
  std::array<States, 2> given;

  /// The chance that `given[x]` is the one that applies.
  [[nodiscard]] CAVITY_INLINE Float share(int q, int x) const {
    return x == 0 ? prior[0] : prior[1] * to_float(q - 1);
  }

  /// How much likelier a posterior makes state 0 if that is true. It is 1 for a known state.
  [[nodiscard]] CAVITY_INLINE Float order() const { return given[0][0] - given[1][0]; }

  CAVITY_INLINE void unpack(int q, const std::array<Float, 3 * Capacity>& member) {
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) {
      prior[x] = member[x];
      given[0][x] = member[q + x];
      given[1][x] = member[2 * q + x];
    }
  }

  CAVITY_INLINE void pack(int q, std::array<Float, 3 * Capacity>& member) const {
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) {
      member[x] = prior[x];
      member[q + x] = given[0][x];
      member[2 * q + x] = given[1][x];
    }
  }

  template <class Mask>
  CAVITY_INLINE void reveal(int q, Mask shown) {
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) {
      given[0][x] = select(shown, Float(x == 0 ? 1.0F : 0.0F), given[0][x]);
      given[1][x] = select(shown, Float(x == 1 ? 1.0F : 0.0F), given[1][x]);
    }
  }

  /// A leaf shows its state or nothing.
  template <class Mask>
  CAVITY_INLINE void make_leaf(int q, Mask informed) {
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) given[0][x] = given[1][x] = prior[x];
    reveal(q, informed);
  }
};

/// The order parameter, and beside it a sum that equals it if the two estimators of Ψ agree.
template <class Float, std::size_t Capacity, std::size_t Count>
CAVITY_INLINE void sum_order(int q, const Triple<Float, Capacity>& own,
                             std::array<Float, Count>& sums) {
  Float difference = 0.0F;
  CAVITY_UNROLL
  for (int x = 0; x < 2; ++x) {
    Float squares = own.prior[x] - own.given[x][x];
    CAVITY_UNROLL
    for (int y = 0; y < q; ++y) {
      squares = squares + (own.given[x][y] - own.prior[y]) * (own.given[x][y] - own.prior[y]);
    }
    difference = difference + own.share(q, x) * squares;
  }
  sums[observable::order] = own.order();
  sums[observable::linear_psi] = own.order() + difference;
}

/// Adds to the sums what one member shows as a vertex with one more factor.
template <class Float, std::size_t Capacity, std::size_t Count>
class CarriedMeasure {
 public:
  using States = std::array<Float, Capacity>;

  CAVITY_INLINE CarriedMeasure(int q, const View& view, const Triple<Float, Capacity>& own,
                               std::array<Float, Count>& sums)
      : q_(q), view_(view), own_(own), sums_(sums) {}

  /// A vertex without factors, which knows its state with the chance `shown`.
  CAVITY_INLINE void add_isolated(const States& prior, Float weight, float shown) {
    add(with_priors::density, weight * prior[1]);
    if (!view_.vertex_root) return;
    add(with_priors::prior_accuracy, weight * greater(prior[0], prior[1]));
    if (shown == 0) return;
    Triple<Float, Capacity> known{prior};
    known.make_leaf(q_, Float(0.0F) < Float(1.0F));
    CAVITY_UNROLL
    for (int x = 0; x < 2; ++x) {
      describe(prior, x, known.given[x], relative_entropy(known.given[x], prior),
               weight * shown * known.share(q_, x));
    }
  }

  /// `message` is drawn with the variables behind it independent, and `usual` is its mean. Weighed
  /// by z/z̄, such draws have the planted law, and each term of
  ///     Σ = E D(μ‖μ̄) + c [(1 − 1/K) E log z/z̄ − E log (m/m̄)(true state)]
  /// is a sum of divergences, which are small where Σ is.
  CAVITY_INLINE void add_factor(const States& usual, const States& message, Float share,
                                Float vertex_weight, float degree, int arity) {
    States prior;
    const Float usual_z = join(own_.prior, usual, prior);
    Float links = 0.0F;
    CAVITY_UNROLL
    for (int y = 0; y < q_; ++y) links = links + prior[y] * divergence(message[y] / usual[y]);
    Float factors = 0.0F;
    CAVITY_UNROLL
    for (int x = 0; x < 2; ++x) {
      States vertex;
      const Float ratio = join(own_.given[x], message, vertex) / usual_z;
      factors = factors + own_.share(q_, x) * divergence(ratio);
      const Float weight = share * own_.share(q_, x) * ratio * vertex_weight;
      const Float nats = relative_entropy(vertex, prior);
      add(observable::complexity, weight * nats);
      if (view_.vertex_root) describe(prior, x, vertex, nats, weight);
    }
    add(observable::complexity, share * degree * (factors * (1 - 1 / to_float(arity)) - links));
    add(with_priors::density, share * vertex_weight * prior[1]);
    add(with_priors::prior_accuracy,
        share * greater(prior[0], prior[1]) * (view_.vertex_root ? vertex_weight : Float(1.0F)));
    if (view_.vertex_root) return;
    // A root with a member's children has a parent too, on whose side nothing is seen.
    CAVITY_UNROLL
    for (int x = 0; x < 2; ++x) {
      States root;
      join(own_.given[x], usual, root);
      describe(prior, x, root, relative_entropy(root, prior),
               share * (x == 0 ? prior[0] : prior[1] * to_float(q_ - 1)));
    }
  }

 private:
  CAVITY_INLINE void add(int which, Float value) { sums_[which] = sums_[which] + value; }

  CAVITY_INLINE Float join(const States& eta, const States& message, States& vertex) const {
    CAVITY_UNROLL
    for (int y = 0; y < q_; ++y) vertex[y] = eta[y] * message[y];
    const Float z = total(q_, vertex);
    normalize(q_, vertex);
    return z;
  }

  [[nodiscard]] CAVITY_INLINE Float relative_entropy(const States& eta, const States& prior) const {
    Float sum = 0.0F;
    CAVITY_UNROLL
    for (int y = 0; y < q_; ++y) {
      const Float p = greater(prior[y], Float(smallest_weight));
      sum = sum + p * divergence(eta[y] / p);
    }
    return sum;
  }

  CAVITY_INLINE void describe(const States& prior, int state, const States& eta, Float nats,
                              Float weight) {
    describe_root(q_, view_, [&](int y) { return prior[y]; }, state, eta, nats, weight, sums_);
  }

  int q_;
  const View& view_;
  const Triple<Float, Capacity>& own_;
  std::array<Float, Count>& sums_;
};

}  // namespace cavity::kernels
