// Reconstruction through any mixture of one-to-many kernels (Mézard–Montanari, Section VII):
//
//     η(x) ∝ Π_a m_a(x),   m_a(x) = Σ_y π_a(y_1 … y_r | x) Π_j η_j(y_j)
//
// η is the posterior under a uniform prior. No symmetry relates the true states, so a member is a
// bundle: two families, each with a posterior for every true state.
#pragma once

#include <array>

#include "kernels/population/parts/alphabets.hpp"
#include "kernels/population/parts/channel_tables.hpp"

namespace cavity::kernels {

template <int Extent>
struct ChannelRule {
  using Parameters = ChannelParameters;
  using Constants = ChannelConstants;

  static constexpr bool bundled = true;
  static constexpr int capacity = Extent == any_alphabet ? max_alphabet : Extent;
  static constexpr int stages = 1;
  static constexpr auto names = observable::names;
  static constexpr int observables = observable::count;
  static constexpr int cheap_observables = observable::cheap_count;
  /// One for each family's side information, and one for the exchanges.
  static constexpr int member_draws = families + 1;
  static constexpr int input_draws = families;
  static constexpr int measure_draws = 2 * families;

  template <class Float>
  using Vector = std::array<Float, capacity>;

  static int accepted_width(const Parameters& given) {
    const bool matrix = given.kernels == 1 && given.widest == 1;
    return Extent == any_alphabet || (given.q == Extent && matrix) ? given.q : 0;
  }

  CAVITY_INLINE static int width(const Constants& c) {
    return Extent == any_alphabet ? c.given.q : Extent;
  }

  CAVITY_INLINE static void prepare(const Parameters& given, double control, Constants& c) {
    channel_tables::prepare(given, control, c);
  }

  CAVITY_INLINE static void relocate(Constants& c) { channel_tables::place(c.given, c); }

  CAVITY_INLINE static void balance(const Constants& c, const double* moments, double count) {
    channel_tables::balance(c, moments, count);
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& c, Mask informed, int part, Vector<Float>& eta) {
    const float share = 1.0F / to_float(width(c));
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) {
      eta[x] = select(informed, Float(x == part % width(c) ? 1.0F : 0.0F), Float(share));
    }
    rescale(c, part % width(c), eta);
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& c, const Vector<Float>& stored) {
    const Float scale = Float(1.0F) / total(width(c), stored);
    Float squares = 0.0F;
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) {
      const Float shift = stored[x] * scale - 1.0F / to_float(width(c));
      squares = squares + shift * shift;
    }
    return squares;
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, RootSums<Float>& sums) {
    const int q = width(c);
    const float share = 1.0F / to_float(q);
    // Which states are paired changes irregularly, by the golden ratio, so that nothing resonates.
    const int shift =
        1 + static_cast<int>((source.generation() * 0x9E3779B9U >> 16) * (q - 1) >> 16);
    for (int x = 0; x < q; ++x) {
      const std::array<int, families> states{x, x + shift < q ? x + shift : x + shift - q};
      std::array<Vector<Float>, families> pair;
      CAVITY_UNROLL
      for (int family = 0; family < families; ++family) {
        const Target target{family, states[family]};
        Vector<Float> eta;
        multiply_messages(c, source, target, eta);
        add_side_information(q, c.given.view, target.state, source.linear_word(family), eta);
        sums[observable::order] =
            sums[observable::order] + squared_distance(q, eta, share) * (share / families);
        sums[observable::linear_psi] = sums[observable::linear_psi] +
                                       (component(eta, target.state) - share) * (share / families);
        if (source.measuring()) measure(c, source, target, eta, sums);
        CAVITY_UNROLL
        for (int y = 0; y < q; ++y) pair[family][y] = eta[y];
      }
      if (c.given.view.bayes()) exchange(c, source.linear_word(families), states, pair);
      CAVITY_UNROLL
      for (int family = 0; family < families; ++family) {
        rescale(c, states[family], pair[family]);
        source.write(family * q + states[family], pair[family]);
      }
    }
  }

 private:
  /// The part being computed.
  struct Target {
    int family;
    int state;
  };

  /// A message is below 2²⁰. The tables' limit allows 15 children.
  static constexpr int rescale_every = 4;
  static constexpr int max_children = 15;

  /// A likelihood's scale is free. With this one, the plain second moments of the stored parts are
  /// those that `balance` needs: of the posterior under ν, with the true state drawn from ν.
  template <class Float>
  CAVITY_INLINE static void rescale(const Constants& c, int state, Vector<Float>& eta) {
    standardize(c, c.child_law, eta, c.child_scale[state]);
  }

  /// The counterpart of the redraw. Two independent posteriors, one for each of two true states,
  /// change places with the chance that Bayes' rule gives the other assignment.
  template <class Float, class Int>
  CAVITY_INLINE static void exchange(const Constants& c, Int word,
                                     const std::array<int, families>& states,
                                     std::array<Vector<Float>, families>& pair) {
    const Float stay = component(pair[0], states[0]) * component(pair[1], states[1]);
    const Float move = component(pair[0], states[1]) * component(pair[1], states[0]);
    const Float chance = to_float(staggered(c, word, states[0])) * 0x1p-30F;
    const auto moves = lesser(chance, Float(1 - 0x1p-24F)) * (stay + move) < move;
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) {
      const Float first = pair[0][x];
      pair[0][x] = select(moves, pair[1][x], first);
      pair[1][x] = select(moves, first, pair[1][x]);
    }
  }

  /// The parts of a family share each word. Spreading them over its range makes them differ.
  template <class Int>
  CAVITY_INLINE static Int staggered(const Constants& c, Int word, int state) {
    constexpr std::int32_t all = 1 << chance_bits;
    return (top_bits<chance_bits>(word) + state * (all / width(c))) & (all - 1);
  }

  template <class Int>
  CAVITY_INLINE static Int draw_state(const Constants& c, Int draw, const std::int32_t* below) {
    Int state = 0;
    CAVITY_UNROLL
    for (int y = 1; y < width(c); ++y) state = select(draw < Int(below[y - 1]), state, Int(y));
    return state;
  }

  template <class Source, class Int, class Float>
  CAVITY_INLINE static void read_child(const Constants& c, const Source& source, int input,
                                       int family, int child, Int state, Vector<Float>& eta) {
    // If each family read only its own kind, the two could tilt apart with their sum in balance.
    const int kind = (input + child) & 1;
    source.pick(input, families * child + family, kind * width(c), width(c), state, eta);
    CAVITY_UNROLL
    for (int y = 0; y < width(c); ++y) eta[y] = eta[y] + eta[y] * c.lean[y];
  }

  /// Draws an input's kernel and its children's states, and forms its message. Returns the number
  /// of vertices on that kernel. Nothing underflows: a term is 0 or above 2⁻¹²⁰.
  template <class Source, class Int, class Float>
  CAVITY_INLINE static Float receive(const Constants& c, const Source& source, int input,
                                     Target target, Int word, Vector<Float>& message) {
    const int q = width(c);
    const Int draw = staggered(c, word, target.state);
    if constexpr (Extent == any_alphabet) {
      if (c.given.tuples > q) return receive_tuple(c, source, input, target, draw, message);
    }
    Vector<Float> child;
    const Int state = draw_state(c, draw, c.below + target.state * q);
    read_child(c, source, input, target.family, 0, state, child);
    if (Extent == any_alphabet && c.given.field.children > 0) {
      for (int y = 0; y < q; ++y) message[y] = child[y] * c.column_factor[y];
      complement(q, message);
      for (int x = 0; x < q; ++x) {
        message[x] = message[x] * c.row_factor[x] + child[x] * c.weights[x * q + x];
      }
      return 2.0F;
    }
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) {
      Float sum = child[0] * c.weights[x];
      if constexpr (Extent != any_alphabet) {
        CAVITY_UNROLL
        for (int y = 1; y < q; ++y) sum = sum + child[y] * c.weights[y * q + x];
      }
      message[x] = sum;
    }
    if constexpr (Extent == any_alphabet) {
      for (int y = 1; y < q; ++y) add_column(c, y, child[y], message);
    }
    return 2.0F;
  }

  template <class Float>
  CAVITY_INLINE static void add_column(const Constants& c, int tuple, Float weight,
                                       Vector<Float>& message) {
    const float* column = c.weights + tuple * width(c);
    for (int x = 0; x < width(c); ++x) message[x] = message[x] + weight * column[x];
  }

  /// The kernel that `draw` falls in, and the states of its children.
  template <class Int>
  CAVITY_INLINE static Int draw_tuple(const Constants& c, int parent, Int draw,
                                      std::array<Int, max_children>& states) {
    const int q = width(c);
    const std::int32_t* below = c.below + parent * c.given.tuples;
    for (int j = 0; j < c.given.widest; ++j) states[j] = 0;
    Int drawn = 0;
    int first = 0;
    for (int kernel = 0; kernel < c.given.kernels; ++kernel) {
      const int children = c.given.children[kernel];
      if (kernel > 0) drawn = select(draw < Int(below[first - 1]), drawn, Int(kernel));
      // Child j's state is the same over runs of q^(children − 1 − j) tuples.
      const int count = c.given.tuples_of(kernel);
      for (int j = 0, run = count / q; j < children; ++j, run /= q) {
        for (int t = first, y = 0; t < first + count; t += run, y = y + 1 < q ? y + 1 : 0) {
          if (t > 0) states[j] = select(draw < Int(below[t - 1]), states[j], Int(y));
        }
      }
      first += count;
    }
    return drawn;
  }

  /// Lanes draw different kernels, so each goes through all of them, with weight 0 in the others.
  template <class Source, class Int, class Float>
  CAVITY_INLINE static Float receive_tuple(const Constants& c, const Source& source, int input,
                                           Target target, Int draw, Vector<Float>& message) {
    const int q = width(c);
    std::array<Int, max_children> states;
    const Int drawn = draw_tuple(c, target.state, draw, states);
    // The tables' limit keeps q × widest within the capacity.
    Vector<Float> likelihoods;
    for (int j = 0; j < c.given.widest; ++j) {
      read_child(c, source, input, target.family, j, states[j], message);
      normalize(q, message);
      for (int y = 0; y < q; ++y) likelihoods[j * q + y] = message[y];
    }
    for (int x = 0; x < q; ++x) message[x] = 0.0F;

    Float arity = 0.0F;
    int tuple = 0;
    for (int kernel = 0; kernel < c.given.kernels; ++kernel) {
      const int children = c.given.children[kernel];
      // An odometer: products[j] is over the children before j, and `turned` is the first to
      // change.
      std::array<Float, max_children + 1> products;
      std::array<int, max_children> digits{};
      products[0] =
          select(both(drawn > Int(kernel - 1), drawn < Int(kernel + 1)), Float(1.0F), Float(0.0F));
      arity = arity + products[0] * to_float(children + 1);
      for (int turned = 0; turned >= 0;) {
        for (int j = turned; j < children; ++j) {
          const Float factor = likelihoods[j * q + digits[j]];
          products[j + 1] = greater(products[j] * factor,
                                    lesser(lesser(products[j], factor), Float(smallest_weight)));
        }
        add_column(c, tuple++, products[children], message);
        for (turned = children - 1; turned >= 0 && ++digits[turned] == q; --turned) {
          digits[turned] = 0;
        }
      }
    }
    return arity;
  }

  template <class Source, class Float>
  CAVITY_INLINE static void multiply_messages(const Constants& c, Source& source, Target target,
                                              Vector<Float>& eta) {
    const int q = width(c);
    // Products may underflow. The least factor is 0 only where a constraint made it so.
    Vector<Float> least;
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) least[x] = eta[x] = 1.0F;
    const int first_word = member_draws + target.family * source.inputs();
    for (int i = 0; i < source.inputs(); ++i) {
      if (i > 0 && i % rescale_every == 0) normalize(q, eta);
      Vector<Float> message;
      receive(c, source, i, target, source.linear_word(first_word + i), message);
      if (source.padded(i)) {
        const auto absent = source.lacks(i);
        CAVITY_UNROLL
        for (int x = 0; x < q; ++x) message[x] = select(absent, Float(1.0F), message[x]);
      }
      CAVITY_UNROLL
      for (int x = 0; x < q; ++x) {
        eta[x] = eta[x] * message[x];
        least[x] = lesser(least[x], message[x]);
      }
    }
    normalize(q, eta);
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) eta[x] = keep_positive(eta[x], least[x]);
  }

  /// Scales a likelihood so that its mean under `law` is `wanted`. Returns the mean that it had.
  template <class Float>
  CAVITY_INLINE static Float standardize(const Constants& c, const float* law, Vector<Float>& v,
                                         float wanted = 1) {
    Float mean = 0x1p-120F;
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) mean = mean + v[x] * law[x];
    const Float scale = Float(wanted) / mean;
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) v[x] = v[x] * scale;
    return mean;
  }

  /// D(posterior ‖ law), from a standardized likelihood.
  template <class Float>
  CAVITY_INLINE static Float information(const Constants& c, const float* law,
                                         const Vector<Float>& v) {
    Float sum = 0.0F;
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) sum = sum + divergence(v[x]) * law[x];
    return sum;
  }

  /// Π_j q Σ_y p(y) η_j(y) over the children that `receive` drew from the same word.
  template <class Source, class Int, class Float>
  CAVITY_INLINE static Float children_scale(const Constants& c, const Source& source, Target target,
                                            Int word, Float arity) {
    std::array<Int, max_children> states;
    draw_tuple(c, target.state, staggered(c, word, target.state), states);
    Float product = 1.0F;
    for (int j = 0; j < c.given.widest; ++j) {
      Vector<Float> child;
      read_child(c, source, -1, target.family, j, states[j], child);
      normalize(width(c), child);
      const Float mean = standardize(c, c.law, child) * to_float(width(c));
      product = product * select(arity > Float(to_float(j + 1)), mean, Float(1.0F));
    }
    return greater(product, Float(0x1p-120F));
  }

  /// One more kernel, with the message m, turns a member into a vertex of the graph. With c the
  /// mean degree, K the kernel's arity and e = E log z,
  ///
  ///     Σ = E D(vertex‖p) + c (e_edge − e_kernel/K − E D(m‖p)).
  ///
  /// e_edge is the mean of z log z − z + 1 over independent states at the two ends, and z_kernel is
  /// z_edge times m's normalizer, which is 1 for a single child.
  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, Target target,
                                    const Vector<Float>& eta, RootSums<Float>& sums) {
    const int q = width(c);
    const auto word = source.measure_word(target.family);
    Vector<Float> message;
    const Float arity = receive(c, source, -1, target, word, message);
    const Float normalizer = standardize(c, c.law, message);

    Vector<Float> other;
    const auto draw = staggered(c, source.measure_word(families + target.family), target.state);
    read_child(c, source, -2, target.family, 0, draw_state(c, draw, c.law_below), other);
    standardize(c, c.law, other);
    Float z = 0.0F;
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) z = z + other[x] * c.law[x] * message[x];
    const Float edge = divergence(z);
    Float kernel = edge;
    if constexpr (Extent == any_alphabet) {
      if (c.given.widest > 1) {
        kernel = edge + logarithm(normalizer) -
                 logarithm(children_scale(c, source, target, word, arity));
      }
    }
    const Float shared = kernel / arity;

    Vector<Float>& root = other;
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) {
      root[x] = keep_positive(eta[x] * message[x], lesser(eta[x], message[x]));
    }
    standardize(c, c.law, root);
    const Float vertices = source.vertex_weight();
    const Float complexity =
        vertices * information(c, c.law, root) +
        (edge - shared - information(c, c.law, message)) * source.graph_degree();
    const float weight = c.law[target.state] / families;
    sums[observable::complexity] = sums[observable::complexity] + complexity * weight;
    sums[observable::degree_conjugate] = sums[observable::degree_conjugate] + shared * (2 * weight);
    // Where the control is the noise in a matrix, z − 1 is proportional to 1 − control.
    const Float slope = (z - 1.0F) * logarithm(greater(z, Float(smallest_weight)));
    sums[observable::rule_conjugate] =
        sums[observable::rule_conjugate] + slope * (weight / c.signal);

    if (!c.given.view.vertex_root) {
      CAVITY_UNROLL
      for (int x = 0; x < q; ++x) root[x] = eta[x];
    }
    standardize(c, c.root_law, root);
    const Float nats = information(c, c.root_law, root);
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) root[x] = keep_positive(root[x] * c.root_law[x], root[x]);
    const Float roots = c.given.view.vertex_root ? vertices : Float(1.0F);
    describe_root(
        q, c.given.view, [&c](int x) { return c.root_law[x]; }, target.state, root, nats,
        roots * (c.root_law[target.state] / families), sums);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using channel =
    kernels::Variants<kernels::ChannelRule<2>, kernels::ChannelRule<3>, kernels::ChannelRule<4>,
                      kernels::ChannelRule<5>, kernels::ChannelRule<kernels::any_alphabet>>;
}
