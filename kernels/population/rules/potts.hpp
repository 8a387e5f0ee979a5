// Reconstruction through the Potts channel, π(y|x) = 1 − ε if y = x and ε/(q − 1) otherwise:
//
//     η(x) ∝ Π_i m_i(x),   m_i(x) = q Σ_y π(y|x) η_i(y)        (Mézard–Montanari, Section II)
//
// The population is conditioned on color 0, and a child is rotated to the color drawn for it.
// A member holds η on the ferromagnetic side and 1 − η on the other, so that on both sides
// m = offset + slope × member has no cancellation.
#pragma once

#include <array>

#include "kernels/lanes/math.hpp"
#include "kernels/population/parts/alphabets.hpp"
#include "kernels/population/parts/posterior.hpp"

namespace cavity::kernels {

struct PottsParameters {
  int q;
  bool antiferro;  ///< ε > 1 − 1/q
  bool hard;       ///< ε = 0 or 1 rules colors out, and is not just a rounded value
  View view;
};

template <int Extent>
struct PottsRule {
  using Parameters = PottsParameters;

  struct Constants {
    Parameters given;
    float offset;
    float slope;
    // A draw u gives the color ⌊max(u + draw_shift, lowest_draw) / color_width⌋.
    std::int32_t color_width;
    std::int32_t draw_shift;
    std::int32_t lowest_draw;
  };

  static constexpr int capacity = Extent == any_alphabet ? max_alphabet : Extent;
  static constexpr int stages = 1;
  /// 1/Z − 1, where Z is the likelihood ratio of the children's being siblings. Its mean is 0, and
  /// it follows most of the noise in Ψ, so it serves as a control variate.
  static constexpr int feedback = 1;
  static constexpr auto names = observable::names_and("variate");
  static constexpr int observables = observable::count + feedback;
  static constexpr int cheap_observables = observable::cheap_count;
  static constexpr int member_draws = 1;
  static constexpr int input_draws = 1;
  static constexpr int measure_draws = 1;

  template <class Float>
  using Vector = std::array<Float, capacity>;

  static int accepted_width(const Parameters& given) {
    return given.q == Extent || (Extent == any_alphabet && given.q <= capacity) ? given.q : 0;
  }

  CAVITY_INLINE static int width(const Constants& c) {
    return Extent == any_alphabet ? c.given.q : Extent;
  }

  /// Two children share a word.
  CAVITY_INLINE static int draws(const Constants& /*c*/, int /*stage*/, int inputs) {
    return member_draws + (inputs + 1) / 2;
  }

  CAVITY_INLINE static void prepare(const Parameters& given, double eps, Constants& c) {
    const int q = given.q;
    const double same = q * (1 - eps);
    const double other = q * eps / (q - 1);
    c.given = given;
    c.given.hard = given.hard && (eps == 0 || eps == 1);
    c.offset = static_cast<float>(given.antiferro ? same : other);
    if (!c.given.hard) c.offset = greater(c.offset, smallest_weight);
    c.slope = static_cast<float>(given.antiferro ? other - same : same - other);
    const std::int32_t all = to_chance(1);
    c.color_width = bounded(to_chance(eps / (q - 1)), 1, all / (q - 1));
    c.draw_shift = (c.color_width - all) + (q - 1) * c.color_width;
    // Rounding must not let a child take a color that the channel forbids.
    c.lowest_draw = eps == 1 ? c.color_width : 0;
    if (eps == 0) c.draw_shift = -all;
  }

  /// The uninformed member, which changes no product.
  CAVITY_INLINE static float neutral(const Constants& c, int /*stage*/, int /*component*/) {
    const float share = 1.0F / to_float(width(c));
    return c.given.antiferro ? 1 - share : share;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& c, Mask informed, Vector<Float>& member) {
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) {
      const float known = (x == 0) != c.given.antiferro ? 1.0F : 0.0F;
      member[x] = select(informed, Float(known), Float(neutral(c, 0, x)));
    }
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& c, const Vector<Float>& member) {
    return squared_distance(width(c), member, neutral(c, 0, 0));
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Vector<Float>& eta,
                                   std::array<Float, observables>& sums) {
    const auto own_word = source.draw();
    if (c.given.hard) {
      multiply_children<true>(c, source, eta);
    } else {
      const Float variate = multiply_children<false>(c, source, eta);
      if (c.offset > least_offset && c.given.view.bayes()) sums[observable::count] = variate;
    }
    const Float chance = add_side_information(width(c), c.given.view, 0, own_word, eta);
    const float share = 1.0F / to_float(width(c));
    sums[observable::order] = squared_distance(width(c), eta, share);
    sums[observable::linear_psi] = eta[0] - share;
    if (source.measuring()) measure(c, source, eta, sums);
    if (c.given.view.bayes()) redraw(width(c), chance, eta);
    if (c.given.antiferro && !source.exporting()) complement(width(c), eta);
  }

 private:
  /// Under the planted law, eight factors of at most q neither overflow nor all underflow.
  static constexpr int rescale_every = 8;
  /// Nearer to a hard constraint, events too rare to be drawn carry the mean of 1/Z.
  static constexpr float least_offset = 0.1F;

  /// Rotates a child from color 0 to a color drawn from π(·|0).
  template <class Float, class Int>
  CAVITY_INLINE static void recolor(const Constants& c, Int word, Vector<Float>& child) {
    const Int draw = greater(top_bits<chance_bits>(word) + c.draw_shift, Int(c.lowest_draw));
    rotate(child, width(c), draw, c.color_width);
  }

  /// Returns the sum of 1/Z − 1 over the groups of children between two rescalings.
  template <bool Hard, class Source, class Float>
  CAVITY_INLINE static Float multiply_children(const Constants& c, Source& source,
                                               Vector<Float>& eta) {
    // Products may underflow. The floor afterwards is 0 only where some factor was.
    Vector<Float> floor;
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) {
      eta[x] = 1.0F;
      if constexpr (Hard) floor[x] = smallest_weight;
    }
    Float variate = 0.0F;
    float mass = to_float(width(c));
    const auto rescale = [&] {
      variate = variate + (normalize(width(c), eta) * mass - 1.0F);
      mass = 1;
    };
    typename Source::Int word = 0;
    for (int i = 0; i < source.inputs(); ++i) {
      if (i > 0 && i % rescale_every == 0) rescale();
      Vector<Float> child;
      source.read(i, child);
      word = i % 2 == 0 ? source.draw() : second_word(word);
      recolor(c, word, child);
      CAVITY_UNROLL
      for (int x = 0; x < width(c); ++x) {
        if constexpr (Hard) {
          // The offset is 0, and the slope is a common factor.
          eta[x] = eta[x] * child[x];
          floor[x] = lesser(floor[x], child[x]);
        } else {
          eta[x] = eta[x] * (child[x] * c.slope + c.offset);
        }
      }
    }
    rescale();
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) {
      eta[x] = greater(eta[x], Hard ? floor[x] : Float(smallest_weight));
    }
    return variate;
  }

  /// e = E log z_e for an edge between two members, summed over their relative rotations, and
  /// ∂e/∂λ, where z_e − 1 is proportional to the channel's second eigenvalue λ.
  template <class Float>
  CAVITY_INLINE static void measure_edge(const Constants& c, const Vector<Float>& message,
                                         Vector<Float>& other,
                                         std::array<Float, observables>& sums) {
    const int q = width(c);
    if (c.given.antiferro) {
      CAVITY_UNROLL
      for (int x = 0; x < q; ++x) other[x] = greater(1.0F - other[x], Float(0.0F));
    }
    Float edge = 0.0F;
    Float slope = 0.0F;
    CAVITY_UNROLL
    for (int r = 0; r < q; ++r) {
      Float z = 0.0F;
      CAVITY_UNROLL
      for (int x = 0; x < q; ++x) z = z + message[x] * other[x < q - r ? x + r : x + r - q];
      const Float log_z = logarithm(greater(z, Float(smallest_weight)));
      edge = edge + (z * log_z - (z - 1.0F));
      slope = slope + (z - 1.0F) * log_z;
    }
    sums[observable::degree_conjugate] = edge / to_float(q);
    sums[observable::rule_conjugate] = slope / greater(c.slope, 1e-6F);
  }

  /// One more child turns a member with k children into a vertex of degree k + 1. For a vertex of
  /// degree d, E log z_v = d E D(m/q ‖ p) − E D(η‖p), which has averaged out the colors, and
  /// Σ = −E log z_v + (mean degree / 2) E log z_e.
  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, const Vector<Float>& eta,
                                    std::array<Float, observables>& sums) {
    const float q = to_float(width(c));
    Vector<Float> message;
    Vector<Float> vertex;
    source.read_neighbor(0, message);
    source.read_neighbor(1, vertex);
    recolor(c, source.measure_draw(), message);
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) message[x] = message[x] * c.slope + c.offset;
    measure_edge(c, message, vertex, sums);
    const Float edge = sums[observable::degree_conjugate];
    CAVITY_UNROLL
    for (int x = 0; x < width(c); ++x) vertex[x] = eta[x] * message[x];
    normalize(width(c), vertex);

    const Float weight = source.vertex_weight();
    const Float at_vertex = mean_divergence(width(c), vertex, q);
    sums[observable::complexity] =
        weight * at_vertex +
        (edge * 0.5F - mean_divergence(width(c), message, 1)) * source.graph_degree();
    describe_symmetric_root(width(c), c.given.view, eta, vertex, at_vertex, weight, sums);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using potts = kernels::ForAlphabets<kernels::PottsRule>;
}
