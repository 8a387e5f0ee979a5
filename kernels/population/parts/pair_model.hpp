// Ising, Potts and hard-core models, whose replica-symmetric message is one number: the log weight
// h of state 0 against each of the other q − 1. An edge turns it into
//
//     u = log (e^{K₀ + h} + q − 1)/(e^h + e^K + q − 2)
//
// where equal states weigh e^K, and e^{K₀} if both are 0. It is written for any lane type, so the
// host evaluates the same formulas in double.
#pragma once

#include "kernels/lanes/elementary.hpp"

namespace cavity::kernels {

enum class PairKind : std::uint8_t { ising, potts, hard_core };

/// Stands for the logarithm of 0, and for an infinite field.
inline constexpr double endless = 1e6;

template <class Real, class Value>
struct PairModel {
  using Math = Elementary<Real, Value>;

  PairKind kind;
  Real others;  ///< q − 1
  Real log_others;
  Real log_rest;  ///< log(q − 2)

  static PairModel of(PairKind kind, int q) {
    using Exact = Elementary<double, double>;
    return {kind, static_cast<Real>(q - 1), static_cast<Real>(Exact::log(q - 1)),
            static_cast<Real>(q > 2 ? Exact::log(q - 2) : -2 * endless)};
  }

  /// Spins ±1 split each log weight evenly between two states, and colors do not.
  [[nodiscard]] CAVITY_INLINE Value offset() const {
    return Math::of(kind == PairKind::ising ? 0.5 : 0);
  }

  /// The log weights of an edge: K₀, K and log(e^K + q − 2).
  struct Edge {
    Value first;
    Value same;
    Value rest;
  };

  [[nodiscard]] CAVITY_INLINE Edge edge(Value coupling) const {
    if (kind == PairKind::hard_core) return {Math::of(-endless), Math::of(0), Math::of(0)};
    return {coupling, coupling, others == 1 ? coupling : Math::log_add(coupling, log_rest)};
  }

  /// The log weights of state 0 and of another, the larger of which is 0.
  struct Site {
    Value first;
    Value other;
  };

  CAVITY_INLINE static Site site(Value h) {
    return {lesser(h, Math::of(0)), lesser(Math::of(0) - h, Math::of(0))};
  }

  struct Passed {
    Value u;
    Value slope;        ///< du/dh
    Value other_share;  ///< of e^K + q − 2 in the denominator
  };

  [[nodiscard]] CAVITY_INLINE Passed pass(const Edge& e, Value h) const {
    const Site own = site(h);
    const Split above = split(e.first + own.first, own.other + log_others);
    const Split below = split(own.first, own.other + e.rest);
    const Value scale = Math::of(1) / ((above.left + above.right) * (below.left + below.right));
    return {(above.top - below.top) + Math::log_ratio(above.ratio, below.ratio),
            (above.left * below.right - above.right * below.left) * scale,
            below.right * (above.left + above.right) * scale};
  }

  /// (q p(0) − 1)/(q − 1), or p(0) for the hard-core model.
  [[nodiscard]] CAVITY_INLINE Value magnetization(Value h) const {
    const Split weights = split(h, Math::of(0));
    return (kind == PairKind::hard_core ? weights.left : weights.left - weights.right) /
           (weights.left + weights.right * others);
  }

  /// Terms of the Bethe free entropy. `logs` is the mean log weight, so that it and the entropy
  /// add up to the free entropy once all terms are in.
  struct Terms {
    Value free_entropy;
    Value entropy;
    Value logs;
    Value alignment;  ///< the magnetization of a vertex; the mean of x x′ or δ on an edge
  };

  /// Of a vertex with its own `field`, and the total h.
  [[nodiscard]] CAVITY_INLINE Terms vertex_terms(Value field, Value h) const {
    const Site own = site(h);
    const Value log_z = Math::log_add(own.first, own.other + log_others);
    const Value first = Math::exp(own.first - log_z);
    const Value rest = Math::exp(lesser(own.other + log_others - log_z, Math::of(0)));
    return {log_z - own.other - offset() * h, log_z - first * own.first - rest * own.other,
            field * (first - offset()), magnetization(h)};
  }

  /// Of an edge between the cavity fields h and `far`. `arriving` is any other u: the normalizers
  /// of the messages are counted here, and not at the vertices.
  [[nodiscard]] CAVITY_INLINE Terms edge_terms(const Edge& e, Value h, Value far,
                                               Value arriving) const {
    const Site a = site(h);
    const Site b = site(far);
    const auto to_first = [&](const Site& s) {
      return Math::log_add(e.first + s.first, s.other + log_others);
    };
    const auto to_other = [&](const Site& s) { return Math::log_add(s.first, s.other + e.rest); };
    const Site from_a{to_first(a), to_other(a)};
    const Site from_b{to_first(b), to_other(b)};
    const Value log_z = Math::log_add(a.first + from_b.first, a.other + from_b.other + log_others);
    const auto chance = [&](Value log) { return Math::exp(lesser(log - log_z, Math::of(0))); };
    const Value both_first = chance(a.first + b.first + e.first);
    const Value both_other = chance(a.other + b.other + e.same + log_others);
    // The mutual information, as the mean over the kinds of pairs of log p(x, y)/(p(x) p(y)).
    const Value unlike = log_z - from_a.other - from_b.other;
    const Value information =
        both_first * (e.first + log_z - from_a.first - from_b.first) +
        chance(a.first + b.other + log_others) * (log_z - from_b.first - from_a.other) +
        chance(a.other + b.first + log_others) * (log_z - from_b.other - from_a.first) +
        both_other * (e.same + unlike) + chance(a.other + b.other + log_others + log_rest) * unlike;
    const Value joined = Math::log_add(a.first + arriving, a.other + log_others);
    return {from_a.other - joined + offset() * (arriving + from_a.first - from_a.other - e.same),
            Math::of(0) - information, both_first * e.first + (both_other - offset()) * e.same,
            (both_first + both_other - offset()) / (Math::of(1) - offset())};
  }

 private:
  /// e^x + e^y = e^top (left + right), where the smaller of those two is `ratio`.
  struct Split {
    Value top;
    Value ratio;
    Value left;
    Value right;
  };

  CAVITY_INLINE static Split split(Value x, Value y) {
    const Value top = greater(x, y);
    const Value ratio = Math::exp(lesser(x, y) - top);
    return {top, ratio, select(x < y, ratio, Math::of(1)), select(x < y, Math::of(1), ratio)};
  }
};

}  // namespace cavity::kernels
