// Reconstruction through the Potts channel, π(y|x) = 1 − ε if y = x and ε/(q − 1) otherwise:
//
//     η(x) ∝ Π_i m_i(x),   m_i(x) = q Σ_y π(y|x) η_i(y)        (Mézard–Montanari, Section II)
//
// The population is conditioned on color 0. A member holds η, and becomes its message m once for
// all that read it. Each of them rotates that to the color drawn for the child.
#pragma once

#include <array>
#include <limits>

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
    /// m = offset + slope × η on the ferromagnetic side, and with 1 − η on the other. So on both
    /// sides nothing cancels.
    float offset;
    float slope;
    // A draw u gives the color ⌊max(u + draw_shift, lowest_draw) / color_width⌋.
    Divisor color_width;
    std::int32_t draw_shift;
    std::int32_t lowest_draw;
  };

  static constexpr int capacity = Extent == any_alphabet ? max_alphabet : Extent;
  static constexpr int narrowest = narrowest_alphabet(Extent);
  static constexpr bool staged = true;
  static constexpr bool sends = true;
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
    return narrowest <= given.q && given.q <= capacity ? given.q : 0;
  }

  CAVITY_INLINE static int width(const Constants& c) {
    return bounded(c.given.q, narrowest, capacity);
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
    const std::int32_t unit = bounded(to_chance(eps / (q - 1)), 2, all / (q - 1));
    c.color_width = Divisor::of(unit);
    c.draw_shift = (unit - all) + (q - 1) * unit;
    // Rounding must not let a child take a color that the channel forbids.
    c.lowest_draw = eps == 1 ? unit : 0;
    if (eps == 0) c.draw_shift = -all;
  }

  /// The message of an uninformed member.
  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 1;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& c, Mask informed, Vector<Float>& eta) {
    each_color(
        c, [&](int x) { eta[x] = select(informed, Float(x == 0 ? 1.0F : 0.0F), Float(share(c))); });
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& c, const Vector<Float>& eta) {
    return squared_distance(width(c), eta, share(c));
  }

  /// Returns the color of the redraw, which the driver rotates to 0. See `redraw`.
  template <class Int, class Float>
  CAVITY_INLINE static Int send(const Constants& c, Int word, Vector<Float>& member) {
    const Int color = c.given.view.bayes() ? draw_state(width(c), uniform(word), member) : Int(0);
    pass(c, member);
    if (c.given.hard) {
      each_color(c, [&](int x) {
        member[x] = select(member[x] > Float(0.0F), member[x], Float(ruled_out));
      });
    }
    return color;
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Vector<Float>& eta,
                                   std::array<Float, observables>& sums) {
    // Ahead of the product, so that the two never need registers at the same time.
    if (source.measuring()) measure_edge(c, source, sums);
    const Float variate = multiply_children(c, source, eta);
    if (c.offset > least_offset && c.given.view.bayes()) sums[observable::count] = variate;
    add_side_information(width(c), c.given.view, 0, source.linear_word(0), eta);
    sums[observable::order] = order(c, eta);
    sums[observable::linear_psi] = eta[0] - share(c);
    if (source.measuring()) measure_vertex(c, source, eta, sums);
  }

 private:
  /// Under the planted law, eight factors of at most q neither overflow nor all underflow.
  static constexpr int rescale_every = 8;
  /// Nearer to a hard constraint, events too rare to be drawn carry the mean of 1/Z.
  static constexpr float least_offset = 0.1F;
  /// A product may also be 0 by underflow. So a message marks the colors that a hard constraint
  /// forbids by NaN, which every product keeps.
  static constexpr float ruled_out = std::numeric_limits<float>::quiet_NaN();

  template <class Body>
  CAVITY_INLINE static void each_color(const Constants& c, const Body& body) {
    each_entry<capacity>(width(c), body);
  }

  CAVITY_INLINE static float share(const Constants& c) { return 1.0F / to_float(width(c)); }

  /// Replaces η by m.
  template <class Float>
  CAVITY_INLINE static void pass(const Constants& c, Vector<Float>& v) {
    if (c.given.antiferro) {
      // Only a color near 1 would cancel in 1 − η. It takes the sum of the others.
      const Float large = 0.75F;
      const Float others = sum_over<capacity>(
          width(c), [&](int x) { return select(v[x] < large, v[x], Float(0.0F)); });
      each_color(c, [&](int x) { v[x] = select(v[x] < large, Float(1.0F) - v[x], others); });
    }
    each_color(c, [&](int x) { v[x] = v[x] * c.slope + c.offset; });
  }

  /// In units of `color_width`, a color drawn from π(·|0).
  template <class Int>
  CAVITY_INLINE static Int draw_color(const Constants& c, Int word) {
    return greater(top_bits<chance_bits>(word) + c.draw_shift, Int(c.lowest_draw));
  }

  /// Returns the sum of 1/Z − 1 over the groups of children between two rescalings.
  template <class Source, class Float>
  CAVITY_INLINE static Float multiply_children(const Constants& c, Source& source,
                                               Vector<Float>& eta) {
    const Float zero = 0.0F;
    each_color(c, [&](int x) { eta[x] = 1.0F; });
    Float variate = zero;
    float mass = to_float(width(c));
    const auto rescale = [&] {
      const Float sum =
          c.given.hard ? sum_over<capacity>(
                             width(c), [&](int x) { return select(eta[x] > zero, eta[x], zero); })
                       : total(width(c), eta);
      const Float scale = Float(1.0F) / greater(sum, Float(0x1p-120F));
      each_color(c, [&](int x) { eta[x] = eta[x] * scale; });
      variate = variate + (scale * mass - 1.0F);
      mass = 1;
    };
    source.template each_input<rescale_every>(
        [&](const auto& input) {
          Vector<Float> message;
          input.read(draw_color(c, source.linear_word(1 + input.index)), c.color_width, message);
          each_color(c, [&](int x) { eta[x] = eta[x] * message[x]; });
        },
        rescale);
    rescale();
    const Float least = smallest_weight;
    if (c.given.hard) {
      each_color(
          c, [&](int x) { eta[x] = select(eta[x] > Float(-1.0F), greater(eta[x], least), zero); });
    } else {
      each_color(c, [&](int x) { eta[x] = greater(eta[x], least); });
    }
    return variate;
  }

  /// e = E log z_e for an edge between two members, summed over their relative rotations, and
  /// ∂e/∂λ, where z_e − 1 is proportional to the channel's second eigenvalue λ.
  template <class Source, class Float>
  CAVITY_INLINE static void measure_edge(const Constants& c, Source& source,
                                         std::array<Float, observables>& sums) {
    const int q = width(c);
    Vector<Float> message;
    Vector<Float> other;
    source.read_neighbor(0, message);
    source.read_neighbor(1, other);
    pass(c, message);
    Float edge = 0.0F;
    Float slope = 0.0F;
    CAVITY_KEEP_LOOP
    for (int turn = 0; turn < q; ++turn) {
      const Float z = sum_over<capacity>(q, [&](int x) { return message[x] * other[x]; });
      const Float log_z = logarithm(greater(z, Float(smallest_weight)));
      edge = edge + (z * log_z - (z - 1.0F));
      slope = slope + (z - 1.0F) * log_z;
      const Float first = other[0];
      each_color(c, [&](int x) { other[x] = x + 1 < q ? other[(x + 1) % capacity] : first; });
    }
    edge = edge / to_float(q);
    sums[observable::degree_conjugate] = edge;
    sums[observable::rule_conjugate] = slope / greater(c.slope, 1e-6F);
    sums[observable::complexity] =
        (edge * 0.5F - mean_divergence(q, message, 1)) * source.graph_degree();
  }

  /// One more child turns a member with k children into a vertex of degree k + 1. For a vertex of
  /// degree d, E log z_v = d E D(m/q ‖ p) − E D(η‖p), which has averaged out the colors, and
  /// Σ = −E log z_v + (mean degree / 2) E log z_e.
  template <class Source, class Float>
  CAVITY_INLINE static void measure_vertex(const Constants& c, Source& source,
                                           const Vector<Float>& eta,
                                           std::array<Float, observables>& sums) {
    Vector<Float> vertex;
    source.read_neighbor(0, draw_color(c, source.measure_word(0)), c.color_width, vertex);
    pass(c, vertex);
    each_color(c, [&](int x) { vertex[x] = vertex[x] * eta[x]; });
    normalize(width(c), vertex);

    const Float weight = source.vertex_weight();
    const Float at_vertex = mean_divergence(width(c), vertex, to_float(width(c)));
    sums[observable::complexity] = sums[observable::complexity] + weight * at_vertex;
    describe_symmetric_root(width(c), c.given.view, eta, vertex, at_vertex, weight, sums);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using potts = kernels::ForAlphabets<kernels::PottsRule>;
}
