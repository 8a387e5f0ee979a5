// Reconstruction for NAE-SAT and XORSAT, where a violated constraint weighs w = exp(−β):
//
//     m(x) ∝ Σ_y ψ(x, y) Π_j η_j(y_j)  at a constraint,      η(x) ∝ Π_a m_a(x)  at a variable
//
// Both are symmetric under a flip, so a member is conditioned on state 0. It holds both components,
// and every sum has only positive terms.
#pragma once

#include <array>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/parts/posterior.hpp"

namespace cavity::kernels {

inline constexpr int max_arity = 64;

struct ConstraintParameters {
  bool parity;  ///< XORSAT
  int arity;
  bool hard;  ///< w = 0 rules states out, and is not just a rounded value
  View view;
};

struct ConstraintRule {
  using Parameters = ConstraintParameters;

  struct Constants {
    Parameters given;
    float violated;
    float unit;  ///< 1/(m(0) + m(1)) for uninformed children
    std::int32_t violation_chance;
    /// NAE-SAT: that child j differs from the parent, if no earlier one does.
    std::array<std::int32_t, max_arity> first_to_differ;
  };

  static constexpr int capacity = 2;
  static constexpr bool staged = true;
  static constexpr int stages = 2;
  static constexpr auto names = observable::names;
  static constexpr int observables = observable::count;
  static constexpr int cheap_observables = observable::cheap_count;
  static constexpr int member_draws = 1;
  static constexpr int input_draws = 1;
  static constexpr int measure_draws = 0;

  template <class Float>
  using Pair = std::array<Float, 2>;

  static int accepted_width(const Parameters& /*given*/) { return 2; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return 2; }

  CAVITY_INLINE static void prepare(const Parameters& given, double w, Constants& c) {
    c.given = given;
    c.given.hard = given.hard && w == 0;
    c.violated = c.given.hard ? 0 : greater(static_cast<float>(w), smallest_weight);
    c.violation_chance = to_chance(w / (1 + w));
    double tuples = 1;
    for (int j = given.arity - 2; j >= 0; --j) {
      c.first_to_differ[j] = to_chance(tuples / (2 * tuples - 1 + w));
      tuples *= 2;
    }
    c.unit = static_cast<float>(given.parity ? 1 / (1 + w) : tuples / (2 * (tuples - 1 + w)));
  }

  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 0.5F;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask informed, Pair<Float>& member) {
    member = {select(informed, Float(1.0F), Float(0.5F)),
              select(informed, Float(0.0F), Float(0.5F))};
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& /*c*/, const Pair<Float>& member) {
    return squared_distance(2, member, 0.5F);
  }

  /// Also adds the constraints' and the edges' part of Σ: c (e_edge − e_constraint/K − D(m‖p)),
  /// where c is the mean degree, e = E log z, and z_constraint = z_edge × (m's normalizer).
  template <class Source, class Float>
  CAVITY_INLINE static void first_stage(const Constants& c, Source& source, Pair<Float>& message,
                                        RootSums<Float>& sums) {
    const Pair<Float> raw = c.given.parity ? add_parities(c, source) : avoid_equality(c, source);
    message = raw;
    normalize(2, message);
    message = {keep_positive(message[0], raw[0]), keep_positive(message[1], raw[1])};
    if (!source.measuring()) return;

    Pair<Float> other;
    source.read_neighbor(0, other);
    const Pair<Float> z{message[0] * other[0] + message[1] * other[1],
                        message[0] * other[1] + message[1] * other[0]};
    const Float edge = mean_divergence(2, z, 2);
    const Float constraint = c.given.parity ? edge : edge + logarithm(total(2, raw) * c.unit);
    const Float shared = constraint / to_float(c.given.arity);
    sums[observable::degree_conjugate] = shared + shared;
    sums[observable::complexity] =
        (edge - shared - mean_divergence(2, message, 2)) * source.graph_degree();
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Pair<Float>& eta,
                                   RootSums<Float>& sums) {
    constexpr int rescale_every = 16;
    const float redraws = c.given.view.bayes() ? 1 : 0;
    eta = {1.0F, 1.0F};
    Float floor = smallest_weight;
    source.template each_input<rescale_every>(
        [&](const auto& input) {
          Pair<Float> message;
          input.read(message);
          // Redrawn at each read. Otherwise every variable would sum the same sampling noise.
          const auto flips = uniform(source.linear_word(1 + input.index)) < message[1] * redraws;
          message = {select(flips, message[1], message[0]), select(flips, message[0], message[1])};
          eta = {eta[0] * message[0], eta[1] * message[1]};
          floor = lesser(floor, message[1]);
        },
        [&] { rescale(eta); });
    rescale(eta);
    eta[1] = greater(eta[1], floor);

    const Float chance = add_side_information(2, c.given.view, 0, source.linear_word(0), eta);
    sums[observable::order] = order(c, eta);
    sums[observable::linear_psi] = eta[0] - 0.5F;
    if (source.measuring()) measure(c, source, eta, sums);
    if (c.given.view.bayes()) redraw(2, chance, eta);
  }

 private:
  /// The true state is never ruled out.
  template <class Float>
  CAVITY_INLINE static void rescale(Pair<Float>& eta) {
    normalize(2, eta);
    eta[0] = greater(eta[0], Float(smallest_weight));
  }

  /// The children's states do not matter, only whether they satisfy the constraint.
  template <class Source>
  CAVITY_INLINE static auto add_parities(const Constants& c, Source& source) {
    using Float = typename Source::Float;
    const auto violated = happens(source.linear_word(0), c.violation_chance);
    Float even = select(violated, Float(c.violated), Float(1.0F));
    Float odd = select(violated, Float(1.0F), Float(c.violated));
    source.each_input([&](const auto& input) {
      Pair<Float> child;
      input.read(child);
      const Float next = even * child[0] + odd * child[1];
      odd = even * child[1] + odd * child[0];
      even = next;
    });
    return Pair<Float>{even, odd};
  }

  /// m(x) = P(some child is not x) + w P(all are x).
  template <class Source>
  CAVITY_INLINE static auto avoid_equality(const Constants& c, Source& source) {
    using Float = typename Source::Float;
    using Int = typename Source::Int;
    Pair<Float> all{1.0F, 1.0F};
    Pair<Float> some{0.0F, 0.0F};
    Int differing = 0;
    source.each_input([&](const auto& input) {
      Pair<Float> child;
      input.read(child);
      const Int chance =
          select(differing > Int(0), Int(to_chance(0.5)), Int(c.first_to_differ[input.index]));
      const auto differs = top_bits<chance_bits>(source.linear_word(1 + input.index)) < chance;
      differing = select(differs, Int(1), differing);
      child = {select(differs, child[1], child[0]), select(differs, child[0], child[1])};
      some = {some[0] + all[0] * child[1], some[1] + all[1] * child[0]};
      all = {all[0] * child[0], all[1] * child[1]};
    });
    return Pair<Float>{some[0] + all[0] * c.violated, some[1] + all[1] * c.violated};
  }

  /// One more constraint turns a member into a variable of the graph.
  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, const Pair<Float>& eta,
                                    RootSums<Float>& sums) {
    Pair<Float> vertex;
    source.read_neighbor(0, vertex);
    vertex = {vertex[0] * eta[0], vertex[1] * eta[1]};
    normalize(2, vertex);
    const Float weight = source.vertex_weight();
    const Float nats = mean_divergence(2, vertex, 2);
    sums[observable::complexity] = weight * nats;
    describe_symmetric_root(2, c.given.view, eta, vertex, nats, weight, sums);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using constraint = kernels::Variants<kernels::ConstraintRule>;
}
