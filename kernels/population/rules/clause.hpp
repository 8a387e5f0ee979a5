// k-SAT: the replica-symmetric recursion, and survey propagation, which has the same shape.
//
//     u = −log(1 − (1 − w) Π p_j)  at a clause,       p ∝ e^{−U₊} f,  1 − p ∝ e^{−U₋}  at a
//     variable
//
// p is the chance that a variable violates the next clause, as it does in state +, and U± sums the
// u of the clauses that it violates in state ±. In a survey p is the chance of being forced to, so
// f = 1 − e^{−U₋}, and otherwise f = 1. The control is the weight w of a violated clause.
#pragma once

#include "kernels/lanes/math.hpp"
#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity::kernels {

struct ClauseParameters {
  int arity;
  bool survey;
};

struct ClauseRule {
  using Parameters = ClauseParameters;

  struct Constants {
    Parameters given;
    float violated;
    float beta;
    float scale;  ///< 1/(the mean of the stored perturbations); 0 at first
  };

  static constexpr int capacity = 3;
  static constexpr bool staged = true;
  static constexpr int stages = 2;
  static constexpr auto names = thermal::names;
  static constexpr int observables = thermal::count;
  static constexpr int cheap_observables = thermal::cheap_count;
  static constexpr int member_draws = 0;
  static constexpr int input_draws = 1;
  static constexpr int measure_draws = 0;

  /// A variable's p and 1 − p, or a clause's u and the share of e^{−u} in which it is violated.
  /// Then the mean square of a perturbation of the log odds.
  template <class Float>
  using Member = std::array<Float, capacity>;

  static int accepted_width(const Parameters& /*given*/) { return capacity; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return capacity; }

  CAVITY_INLINE static void prepare(const Parameters& given, double w, Constants& c) {
    c.given = given;
    c.violated = w < runaway ? 0 : static_cast<float>(w);
    c.beta = c.violated > 0 ? static_cast<float>(-Elementary<double, double>::log(w)) : 0;
    if (c.scale == 0) c.scale = 1;
  }

  CAVITY_INLINE static void correct(Constants& c, const double* means) {
    c.scale = static_cast<float>(1 / greater(means[thermal::growth], 1e-20));
  }

  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 0;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& c, Mask informed, Member<Float>& member) {
    const Float p = select(informed, Float(0.5F), Float(c.given.survey ? 0.0F : 0.5F));
    member = {p, Float(1.0F) - p, 1.0F};
  }

  /// The chance of being forced either way, or the squared magnetization.
  template <class Float>
  CAVITY_INLINE static Float order(const Constants& c, const Member<Float>& member) {
    const Float m = member[0] - member[1];
    return c.given.survey ? member[0] + member[0] : m * m;
  }

  template <class Source, class Float>
  CAVITY_INLINE static void first_stage(const Constants& c, Source& source, Member<Float>& message,
                                        thermal::Sums<Float>& sums) {
    Float all = 1.0F;
    Float some = 0.0F;
    source.each_input([&](const auto& input) {
      Member<Float> child;
      input.read(child);
      some = some + all * child[1];
      all = all * child[0];
    });
    const Float weight = greater(some + all * c.violated, Float(runaway / 2));
    const Float inverse = Float(1.0F) / weight;
    const Float lever = all * (1 - c.violated) * inverse;
    // A second pass, since the lever may be huge where the children's 1 − p are tiny.
    Float squares = 0.0F;
    if (!c.given.survey) {
      source.each_input([&](const auto& input) {
        Member<Float> child;
        input.read(child);
        const Float slope = lever * child[1];
        squares = squares + slope * slope * child[2];
      });
    }
    // −log(1 − x) by its series, where the rounding of 1 − x would be most of it.
    const Float x = all * (1 - c.violated);
    const Float series = Elementary<float, Float>::template odd_series<4>(x / (Float(2.0F) - x));
    message = {select(x < Float(0.125F), series, Float(0.0F) - logarithm(weight)),
               all * c.violated * inverse, squares * c.scale};
    sums[thermal::mismatch] = select(weight < Float(runaway), Float(thermal::alarm), Float(0.0F));
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Member<Float>& member,
                                   thermal::Sums<Float>& sums) {
    Float plus = 0.0F;
    Float minus = 0.0F;
    Float squares = thermal::least_perturbation;
    source.each_input([&](const auto& input) {
      Member<Float> message;
      input.read(message);
      const auto side = heads(source.linear_word(input.index));
      plus = select(side, plus + message[0], plus);
      minus = select(side, minus, minus + message[0]);
      squares = squares + message[2];
    });
    const Variable<Float> own = combine(c, plus, minus);
    member = {own.violates, own.spares, squares};
    sums[thermal::order] = order(c, member);
    sums[thermal::growth] = squares;
    if (!source.measuring()) return;
    measure(c, source, plus, minus, sums);
    measure(c, source, minus, plus, sums);
  }

 private:
  /// A smaller weight is beyond a float. Hard clauses reach it only if the messages diverge.
  static constexpr float runaway = 0x1p-110F;

  template <class Float>
  struct Variable {
    Float violates;
    Float spares;
    Float total;  ///< times exp(−least), the normalizer
    Float least;
  };

  template <class Float>
  CAVITY_INLINE static Variable<Float> combine(const Constants& c, Float plus, Float minus) {
    const Float least = lesser(plus, minus);
    const Float ratio = exponential(least - greater(plus, minus));
    Float violates = select(plus < minus, Float(1.0F), ratio);
    const Float spares = select(plus < minus, ratio, Float(1.0F));
    if (c.given.survey) violates = violates * (Float(1.0F) - exponential(Float(0.0F) - minus));
    const Float total = violates + spares;
    return {violates / total, spares / total, total, least};
  }

  /// Half of E log z_variable − c (1 − 1/K) E log z_clause, with one more clause on the side
  /// `joined`.
  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, Float joined, Float other,
                                    thermal::Sums<Float>& sums) {
    Member<Float> message;
    source.read_neighbor(0, message);
    const Variable<Float> own = combine(c, joined, other);
    const Variable<Float> vertex = combine(c, joined + message[0], other);
    const Float z = own.spares + own.violates * exponential(Float(0.0F) - message[0]);
    const Float weight = source.vertex_weight();
    const float clauses = source.graph_degree() / to_float(c.given.arity);
    const float isolated = c.given.survey ? 0 : std::numbers::ln2_v<float>;
    const Float free_entropy =
        weight * (logarithm(vertex.total) - vertex.least - isolated) + isolated -
        logarithm(greater(z, Float(runaway))) * (source.graph_degree() - clauses);
    const Float energy = vertex.violates * message[1] * clauses;
    const Float m = vertex.violates - vertex.spares;
    const auto add = [&](int which, Float value) { sums[which] = sums[which] + value * 0.5F; };
    add(thermal::bethe, free_entropy);
    add(thermal::energy, energy);
    add(thermal::entropy, free_entropy + energy * c.beta);
    add(thermal::overlap, weight * m * m);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using clause = kernels::Variants<kernels::ClauseRule>;
}
