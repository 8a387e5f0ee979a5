// The replica-symmetric recursion of the models in pair_model.hpp: h = B + Σ u.
//
// A member holds u as well as h, so an input costs an addition. It also holds the mean squares of
// two small perturbations, which give the stability.
#pragma once

#include "kernels/lanes/math.hpp"
#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/parts/pair_model.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity::kernels {

enum class Bonds : std::uint8_t { equal, signs, gaussian };

/// In the units of the Potts model. The control is |K|.
struct PairParameters {
  PairModel<float, float> model;
  Bonds bonds = Bonds::equal;
  float sign = 1;
  float field = 0;
  float spread = 0;       ///< of a Gaussian field on each vertex
  float boundary = 0;     ///< h at an informed leaf; 0 for a free one
  float renewal = 1;      ///< the share of the members that a generation replaces
  bool mirrored = false;  ///< holds the law symmetric under h → −h
  /// Follows the growth of a perturbation's mean, and not of its mean square.
  bool follows_mean = false;
};

struct PairRule {
  using Parameters = PairParameters;

  struct Constants {
    Parameters given;
    float coupling;
    float transverse;  ///< (e^K − 1)/(e^K + q − 2)
    std::int32_t renewal_chance;
    /// For each perturbation: 1/(its stored mean), and 1/(its last growth). 0 at first.
    std::array<float, 2> scale;
    std::array<float, 2> damp;
  };

  static constexpr int capacity = 4;
  static constexpr int footprint = 6;
  static constexpr bool staged = true;
  static constexpr int stages = 1;
  static constexpr int feedback = 2;
  static constexpr auto names = thermal::names;
  static constexpr int observables = thermal::count + feedback;
  static constexpr int cheap_observables = thermal::cheap_count;
  static constexpr int member_draws = 5;
  static constexpr int input_draws = 1;
  static constexpr int measure_draws = 0;

  // The components of a member. The last is the first of the two perturbations.
  static constexpr int passed = 0;
  static constexpr int cavity = 1;
  static constexpr int perturbation = 2;

  template <class Float>
  using Member = std::array<Float, capacity>;
  template <class Float>
  using Sums = std::array<Float, observables>;

  static int accepted_width(const Parameters& /*given*/) { return capacity; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return capacity; }
  CAVITY_INLINE static bool mixes(const Constants& c) { return c.given.renewal < 1; }

  CAVITY_INLINE static void prepare(const Parameters& given, double strength, Constants& c) {
    c.given = given;
    c.coupling = given.sign * static_cast<float>(strength);
    const double weak = Elementary<double, double>::exp(-strength);
    const double rest = given.model.others - 1;
    c.transverse =
        rest == 0
            ? 0
            : static_cast<float>((1 - weak) / (given.sign > 0 ? 1 + rest * weak : weak + rest));
    c.renewal_chance = to_chance(given.renewal);
    if (c.scale[0] == 0) c.scale = c.damp = {1, 1};
  }

  CAVITY_INLINE static void correct(Constants& c, const double* means) {
    for (int i = 0; i < 2; ++i) {
      c.scale[i] = static_cast<float>(1 / means[cheap_observables + i]);
      c.damp[i] = static_cast<float>(1 / greater(means[thermal::growth + i], 1e-12));
    }
  }

  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 0;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask /*informed*/,
                                  Member<Float>& member) {
    member = {0.0F, 0.0F, 1.0F, 1.0F};
  }

  /// The magnetization, or its square where the mean is 0 by symmetry.
  template <class Float>
  CAVITY_INLINE static Float order(const Constants& c, const Member<Float>& member) {
    const Float m = model_on<Float>(c).magnetization(member[cavity]);
    return flips(c) ? m * m : m;
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Member<Float>& member,
                                   Sums<Float>& sums) {
    Float field = c.given.field;
    if (c.given.spread > 0)
      field = field + gaussian(source.linear_word(1), source.linear_word(2)) * c.given.spread;
    const Member<Float> total = flips(c) ? add_inputs<true>(source) : add_inputs<false>(source);
    Float h = field + total[passed];
    if (source.settling() && c.given.boundary != 0)
      h = select(source.informed(source.linear_word(0)), Float(c.given.boundary), field);

    Float bond = 1.0F;
    if (c.given.bonds == Bonds::gaussian)
      bond = gaussian(source.linear_word(3), source.linear_word(4));
    const auto model = model_on<Float>(c);
    const auto sent = model.pass(model.edge(bond * c.coupling), h);
    member[passed] = sent.u;
    member[cavity] = h;
    const Float across = sent.other_share * c.transverse;
    const std::array<Float, 2> gains{c.given.follows_mean ? sent.slope : sent.slope * sent.slope,
                                     across * across};
    sums[thermal::order] = order(c, member);
    if (source.measuring()) measure(c, source, field, bond, h, sums);

    CAVITY_UNROLL
    for (int i = 0; i < 2; ++i) {
      sums[thermal::growth + i] = gains[i] * (total[perturbation + i] * c.scale[i]);
      member[perturbation + i] =
          greater(sums[thermal::growth + i] * c.damp[i], Float(thermal::least_perturbation));
    }
    if (mixes(c) && !source.settling()) keep_old(c, source, member);
    sums[thermal::count] = member[perturbation];
    sums[thermal::count + 1] = member[perturbation + 1];
  }

 private:
  template <class Float>
  CAVITY_INLINE static PairModel<float, Float> model_on(const Constants& c) {
    const auto& m = c.given.model;
    return {m.kind, m.others, m.log_others, m.log_rest};
  }

  /// u is odd in the coupling, so a random sign is drawn at each read. Otherwise every member
  /// would sum the same sampling noise.
  CAVITY_INLINE static bool flips(const Constants& c) {
    return c.given.bonds != Bonds::equal || c.given.mirrored;
  }

  template <bool Flips, class Source>
  CAVITY_INLINE static auto add_inputs(Source& source) {
    using Float = typename Source::Float;
    Member<Float> total{0.0F, 0.0F, 0.0F, 0.0F};
    // Rounding errors are carried along (Kahan): equal terms would all round the same way.
    Float lost = 0.0F;
    source.each_input([&](const auto& input) {
      Member<Float> child;
      input.read(child);
      Float u = child[passed];
      if constexpr (Flips)
        u = select(heads(source.linear_word(member_draws + input.index)), u, Float(0.0F) - u);
      const Float term = u - lost;
      const Float sum = total[passed] + term;
      lost = (sum - total[passed]) - term;
      total[passed] = sum;
      total[perturbation] = total[perturbation] + child[perturbation];
      total[perturbation + 1] = total[perturbation + 1] + child[perturbation + 1];
    });
    return total;
  }

  /// Damping, for a fixed point that the plain iteration would oscillate about.
  template <class Source, class Float>
  CAVITY_INLINE static void keep_old(const Constants& c, Source& source, Member<Float>& member) {
    Member<Float> old;
    source.read_neighbor(1, old);
    old[perturbation] = old[perturbation] * c.scale[0];
    old[perturbation + 1] = old[perturbation + 1] * c.scale[1];
    const auto renewed = happens(source.linear_word(0), c.renewal_chance);
    CAVITY_UNROLL
    for (int x = 0; x < capacity; ++x) member[x] = select(renewed, member[x], old[x]);
  }

  /// One more input turns a member into a vertex. What the weights of those leave over belongs to
  /// isolated vertices. Random couplings are averaged over both signs.
  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, Float field, Float bond,
                                    Float h, Sums<Float>& sums) {
    const auto model = model_on<Float>(c);
    Member<Float> other;
    source.read_neighbor(0, other);
    const auto add = [&](const auto& terms, Float weight) {
      sums[thermal::bethe] = sums[thermal::bethe] + weight * terms.free_entropy;
      sums[thermal::entropy] = sums[thermal::entropy] + weight * terms.entropy;
      sums[thermal::mismatch] =
          sums[thermal::mismatch] + weight * (terms.entropy + terms.logs - terms.free_entropy);
    };
    const auto add_vertex = [&](Float total, Float weight) {
      const auto terms = model.vertex_terms(field, total);
      add(terms, weight);
      sums[thermal::site_mean] = sums[thermal::site_mean] + weight * terms.alignment;
      sums[thermal::overlap] = sums[thermal::overlap] + weight * terms.alignment * terms.alignment;
    };
    const Float weight = source.vertex_weight();
    add_vertex(field, Float(1.0F) - weight);
    const int signs = c.given.bonds == Bonds::equal ? 1 : 2;
    const float share = 1.0F / to_float(signs);
    for (int i = 0; i < signs; ++i) {
      const float sign = i == 0 ? 1 : -1;
      const Float arriving = other[passed] * sign;
      add_vertex(h + arriving, weight * share);
      const auto terms =
          model.edge_terms(model.edge(bond * (c.coupling * sign)), h, other[cavity], arriving);
      const Float edges = source.graph_degree() / 2 * share;
      add(terms, edges);
      sums[thermal::energy] =
          sums[thermal::energy] - edges * (c.given.sign * sign) * bond * terms.alignment;
    }
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using pair = kernels::Variants<kernels::PairRule>;
}
