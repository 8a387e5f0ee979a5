// Reconstruction for the Potts model in a field and the hard-core model on irregular trees, on the
// triples of carried.hpp:  η(x) ∝ e^{B δ(x, 0)} Π_i Σ_y ψ(x, y) η_i(y).
//
// A generation multiplies any error in a population's mean by the number of children, so members
// are tilted as they are read: the posteriors until they average to the priors, and, for repulsive
// edges, all three so that the priors' mean follows Newton's method. A common tilt is just another
// field on the child, so Bayes' rule holds at all times, and both tilts vanish at a fixed point.
#pragma once

#include "kernels/population/parts/alphabets.hpp"
#include "kernels/population/parts/carried.hpp"

namespace cavity::kernels {

/// The control is ε. For the hard-core model it is x, where the fugacity is x (1 + x)^children.
struct CarriedPairParameters {
  int q;
  bool hard_core;
  bool repulsive;
  bool hard;
  double field;
  double children;  ///< on average
  double start;     ///< a guess at the mean log odds of state 0
  View view;
};

template <int Extent>
struct CarriedPairRule {
  using Parameters = CarriedPairParameters;

  struct Constants {
    Parameters given;
    // ψ(0, 0), ψ(1, 1) and ψ(0, 1).
    float first;
    float same;
    float differ;
    double field;
    double applied;  ///< the field on this generation, which is `field` unless that has just jumped
    double mean;     ///< of u, over the members as they are read
    int generation;
    // The weights of state 0 and of another.
    std::array<float, 2> boost;  ///< under `applied`
    std::array<float, 2> alone;  ///< under `field`
    float prior_tilt;
    float posterior_tilt;
    float unrest;  ///< the square of the log of the first, if that is more than noise
  };

  static constexpr int states = Extent == any_alphabet ? max_alphabet : Extent;
  static constexpr int capacity = 3 * states;
  static constexpr int footprint = 2 * capacity;
  static constexpr bool staged = Extent != any_alphabet;
  static constexpr int stages = 1;
  /// The means of u, of du/dh, of the posteriors' excess on state 0, and of its slope in the tilt.
  static constexpr int feedback = 4;
  static constexpr auto names = with_priors::names;
  static constexpr int observables = with_priors::count + feedback;
  static constexpr int cheap_observables = observable::cheap_count;
  static constexpr int member_draws = 1;
  static constexpr int input_draws = Extent == 2 ? 1 : 2;
  static constexpr int measure_draws = 1;

  template <class Float>
  using Member = std::array<Float, capacity>;
  template <class Float>
  using States = std::array<Float, states>;
  template <class Float>
  using Sums = std::array<Float, observables>;

  static int accepted_width(const Parameters& given) {
    return Extent == any_alphabet || Extent == given.q ? 3 * given.q : 0;
  }
  CAVITY_INLINE static int colors(const Constants& c) {
    return Extent == any_alphabet ? c.given.q : Extent;
  }
  CAVITY_INLINE static int width(const Constants& c) { return 3 * colors(c); }

  CAVITY_INLINE static void prepare(const Parameters& given, double control, Constants& c) {
    c.given = given;
    if (given.hard_core) {
      c.first = c.differ = 1;
      c.same = 0;
      c.field = -Exact::log(greater(control, 1e-30)) - given.children * Exact::log(1 + control);
    } else {
      const double differ = control / (given.q - 1);
      const double top = greater(differ, 1 - control);
      const double least = given.hard ? 0 : smallest_weight;
      c.first = c.same = static_cast<float>(greater((1 - control) / top, least));
      c.differ = static_cast<float>(greater(differ / top, least));
      c.field = given.field;
    }
    c.alone = weights_of(c.field);
    if (c.generation > 0) return;
    c.prior_tilt = c.posterior_tilt = 1;
    c.boost = weights_of(given.start);
  }

  CAVITY_INLINE static void correct(Constants& c, const double* means) {
    const double* own = means + cheap_observables;
    double tilt = 0;
    double needed = 1;
    if (c.given.repulsive) {
      const double slope = lesser(own[1], -1e-12);
      // First back to the mean that was read, and then a step towards the true field.
      if (c.generation == 0) {
        c.applied = c.given.start - c.given.children * own[0];
      } else {
        // Where degrees differ widely the guess is poor, and the first corrections must be large.
        tilt = bounded((c.mean - own[0]) / slope, -1.0, c.generation <= 5 ? 4.0 : 1.0);
      }
      const double leverage = 1 - c.given.children * slope;
      const double step = bounded((c.field - c.applied - tilt) / leverage, -0.5, 0.5);
      c.applied += tilt + step * leverage;
      // A feedback below 1 dies out by itself, and the tilts would only add their noise.
      needed = bounded(5 * (leverage - 1.8), 0.0, 1.0);
      c.applied = c.field + needed * (c.applied - c.field);
      tilt = needed * (tilt + step);
      c.mean = own[0] + slope * tilt;
    } else {
      c.applied = c.field;
    }
    ++c.generation;
    c.boost = weights_of(c.applied);
    const auto factor = [](double log) {
      const std::array<float, 2> weights = weights_of(log);
      return weights[0] / weights[1];
    };
    c.prior_tilt = factor(tilt);
    c.posterior_tilt = factor(tilt + needed * bounded(-own[2] / (own[3] + 1e-9), -0.5, 0.5));
    c.unrest = tilt * tilt > 0.04 ? static_cast<float>(tilt * tilt) : 0;
  }

  /// Any will do: a member that lacks an input skips it.
  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 1;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& c, Mask informed, Member<Float>& member) {
    Triple<Float, states> leaf;
    fill(c, weights_of(c.given.start), leaf.prior);
    normalize(colors(c), leaf.prior);
    leaf.make_leaf(colors(c), informed);
    leaf.pack(colors(c), member);
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& c, const Member<Float>& member) {
    return member[colors(c)] - member[2 * colors(c)];
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Member<Float>& member,
                                   Sums<Float>& sums) {
    constexpr int rescale_every = 4;
    const int q = colors(c);
    Triple<Float, states> own;
    fill(c, c.boost, own.prior);
    fill(c, c.boost, own.given[0]);
    fill(c, c.boost, own.given[1]);
    // The first generation has no mean to go by, so its priors stay at the guess.
    if (source.generation() > 0) {
      source.template each_input<rescale_every>(
          [&](const auto& input) {
            input.read(member);
            add_child(c, source, input, member, own);
          },
          [&] { rescale(q, own); });
    }
    rescale(q, own);
    // Rounding must not tell the other states apart: that difference would grow.
    CAVITY_UNROLL
    for (int x = 2; x < q; ++x) own.prior[x] = own.prior[1];
    if (source.settling()) {
      own.make_leaf(q, source.informed(source.linear_word(0)));
    } else if (c.given.view.reveal_chance > 0) {
      own.reveal(q, happens(source.linear_word(0), c.given.view.reveal_chance));
    }
    own.pack(q, member);
    sum_order(q, own, sums);
    // Priors that have not come to rest make the run unhealthy too.
    sums[observable::linear_psi] = sums[observable::linear_psi] + c.unrest;
    sum_feedback(c, own, sums);
    if (source.measuring()) measure(c, source, own, sums);
  }

 private:
  using Exact = Elementary<double, double>;

  CAVITY_INLINE static std::array<float, 2> weights_of(double log_odds) {
    const auto weight = [](double log) {
      return greater(static_cast<float>(Exact::exp(lesser(log, 0.0))), smallest_weight);
    };
    return {weight(log_odds), weight(-log_odds)};
  }

  template <class Float>
  CAVITY_INLINE static void fill(const Constants& c, const std::array<float, 2>& weights,
                                 States<Float>& eta) {
    CAVITY_UNROLL
    for (int x = 0; x < colors(c); ++x) eta[x] = x == 0 ? weights[0] : weights[1];
  }

  template <class Float>
  CAVITY_INLINE static void rescale(int q, Triple<Float, states>& own) {
    normalize(q, own.prior);
    normalize(q, own.given[0]);
    normalize(q, own.given[1]);
  }

  template <class Float>
  CAVITY_INLINE static Triple<Float, states> tilted(const Constants& c,
                                                    const Member<Float>& member) {
    Triple<Float, states> triple;
    triple.unpack(colors(c), member);
    triple.prior[0] = triple.prior[0] * c.prior_tilt;
    triple.given[0][0] = triple.given[0][0] * c.posterior_tilt;
    triple.given[1][0] = triple.given[1][0] * c.posterior_tilt;
    return triple;
  }

  /// Replaces η by Σ_y ψ(x, y) η(y).
  template <class Float>
  CAVITY_INLINE static void pass(const Constants& c, States<Float>& eta) {
    const int q = colors(c);
    States<Float> rest;
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) rest[x] = eta[x];
    complement(q, rest);
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) eta[x] = eta[x] * (x == 0 ? c.first : c.same) + rest[x] * c.differ;
  }

  /// Where `moves`, rotates the states after 0 by a random number of places, at least `least`.
  template <class Float, class Int, class Mask>
  CAVITY_INLINE static void turn(int q, Int word, int least, Mask moves, States<Float>& eta) {
    if constexpr (Extent != 2) {
      const int n = q - 1;
      const std::int32_t unit = ((1 << 23) + n - least - 1) / (n - least);
      std::array<Float, states> rest;
      for (int x = 0; x < n; ++x) rest[x] = eta[1 + x];
      rotate(rest, n, select(moves, top_bits<23>(word) + least * unit, Int(0)), unit);
      for (int x = 0; x < n; ++x) eta[1 + x] = rest[x];
    }
  }

  /// Both parents draw the child's state y ∝ ψ(x, y) prior(y) from one number, which keeps the
  /// noise out of the difference of the two posteriors.
  template <class Source, class Input, class Float>
  CAVITY_INLINE static void add_child(const Constants& c, Source& source, const Input& input,
                                      const Member<Float>& member, Triple<Float, states>& own) {
    const int q = colors(c);
    Triple<Float, states> child = tilted(c, member);
    const Float first = child.prior[0];
    const Float other = child.prior[1];
    pass(c, child.prior);
    const auto multiply = [&](States<Float>& eta, const States<Float>& message) {
      CAVITY_UNROLL
      for (int x = 0; x < q; ++x) {
        const Float product = keep_positive(eta[x] * message[x], lesser(eta[x], message[x]));
        eta[x] = Input::padded ? select(source.lacks(input.index), eta[x], product) : product;
      }
    };
    multiply(own.prior, child.prior);

    const Float chance = uniform(source.linear_word(1 + input_draws * input.index));
    CAVITY_UNROLL
    for (int x = 0; x < 2; ++x) {
      const Float point = chance * child.prior[x];
      const Float on_first = first * (x == 0 ? c.first : c.differ);
      const auto is_first = point < on_first;
      States<Float> message;
      CAVITY_UNROLL
      for (int y = 0; y < q; ++y)
        message[y] = select(is_first, child.given[0][y], child.given[1][y]);
      if constexpr (Extent != 2) {
        // A child in state 0, or under a parent in state 0, treats the other states alike.
        const auto word = source.linear_word(2 + input_draws * input.index);
        if (x == 1) turn(q, word, 1, on_first + other * c.same < point, message);
        turn(q, word, 0, x == 0 ? Float(-1.0F) < point : is_first, message);
      }
      pass(c, message);
      message[x] = greater(message[x], Float(smallest_weight));
      multiply(own.given[x], message);
    }
  }

  template <class Float>
  CAVITY_INLINE static void sum_feedback(const Constants& c, const Triple<Float, states>& own,
                                         Sums<Float>& sums) {
    const int q = colors(c);
    States<Float> sent;
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) sent[x] = own.prior[x];
    pass(c, sent);
    const Float least = smallest_weight;
    sent[0] = greater(sent[0], least);
    sent[1] = greater(sent[1], least);
    Float* own_sums = &sums[with_priors::count];
    own_sums[0] = logarithm(sent[0] / sent[1]);
    own_sums[1] = own.prior[0] * (Float(c.first) / sent[0] - Float(c.differ) / sent[1]);
    CAVITY_UNROLL
    for (int x = 0; x < 2; ++x) {
      // From the side of the other states, which a float resolves where state 0 is nearly sure.
      Float rest = 0.0F;
      CAVITY_UNROLL
      for (int y = 1; y < q; ++y) rest = rest + own.given[x][y];
      const Float excess = own.given[x][0] * own.share(q, 1) - rest * own.prior[0];
      own_sums[2] = own_sums[2] + own.share(q, x) * excess;
      own_sums[3] = own_sums[3] + own.share(q, x) * own.given[x][0] * rest;
    }
  }

  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source,
                                    const Triple<Float, states>& own, Sums<Float>& sums) {
    const int q = colors(c);
    const Float weight = source.vertex_weight();
    CarriedMeasure measure(q, c.given.view, own, sums);
    States<Float> usual;
    fill(c, c.alone, usual);
    normalize(q, usual);
    measure.add_isolated(usual, Float(1.0F) - weight,
                         to_float(c.given.view.reveal_chance) / static_cast<float>(chance_scale));

    Member<Float> member;
    source.read_neighbor(0, member);
    Triple<Float, states> other = tilted(c, member);
    rescale(q, other);
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) usual[x] = other.prior[x];
    pass(c, usual);
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) usual[x] = greater(usual[x], Float(smallest_weight));
    CAVITY_UNROLL
    for (int y = 0; y < 2; ++y) {
      turn(q, source.measure_word(0), 0, Float(0.0F) < Float(1.0F), other.given[y]);
      pass(c, other.given[y]);
      measure.add_factor(usual, other.given[y], other.share(q, y), weight, source.graph_degree(),
                         2);
    }
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using carried_pair =
    kernels::Variants<kernels::CarriedPairRule<2>, kernels::CarriedPairRule<3>,
                      kernels::CarriedPairRule<4>, kernels::CarriedPairRule<kernels::any_alphabet>>;
}
