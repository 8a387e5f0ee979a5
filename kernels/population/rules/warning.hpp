// Survey propagation where a constraint forbids its K variables to be all alike: coloring (K = 2)
// and NAE-SAT (q = 2). A member is the chance t of being forced, to each of the q states equally.
//
//     t = q Π (t_j/q)  at a constraint,       t = P(q − 1 states are forbidden | not all are)
//
// at a variable. The number of forbidden states is followed input by input, in positive terms: the
// usual alternating sum would cancel in a float.
#pragma once

#include "kernels/lanes/math.hpp"
#include "kernels/population/parts/alphabets.hpp"
#include "kernels/population/parts/posterior.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity::kernels {

struct WarningParameters {
  int q;
  int arity;
};

/// For `Fewest` to `States` states.
template <int States, int Fewest = States>
struct WarningRule {
  using Parameters = WarningParameters;
  using Constants = WarningParameters;

  static constexpr int capacity = 1;
  static constexpr int footprint = States;
  static constexpr bool staged = true;
  static constexpr int stages = 2;
  static constexpr auto names = thermal::names;
  static constexpr int observables = thermal::count;
  static constexpr int cheap_observables = 1;
  static constexpr int member_draws = 0;
  static constexpr int input_draws = 0;
  static constexpr int measure_draws = 0;

  template <class Float>
  using Member = std::array<Float, 1>;

  static int accepted_width(const Parameters& given) {
    return Fewest <= given.q && given.q <= States ? 1 : 0;
  }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return 1; }
  CAVITY_INLINE static void prepare(const Parameters& given, double /*control*/, Constants& c) {
    c = given;
  }
  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 0;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask informed, Member<Float>& member) {
    member[0] = select(informed, Float(1.0F), Float(0.0F));
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& /*c*/, const Member<Float>& member) {
    return member[0];
  }

  /// The message is the chance that one given state is forbidden.
  template <class Source, class Float>
  CAVITY_INLINE static void first_stage(const Constants& c, Source& source, Member<Float>& message,
                                        thermal::Sums<Float>& /*sums*/) {
    message[0] = 1.0F;
    source.each_input([&](const auto& input) {
      Member<Float> child;
      input.read(child);
      message[0] = message[0] * child[0] / to_float(c.q);
    });
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Member<Float>& member,
                                   thermal::Sums<Float>& sums) {
    // An input leaves at least half of the weight.
    constexpr int rescale_every = 32;
    const int q = bounded(c.q, Fewest, States);
    std::array<Float, States> forbidden;
    each_entry<States>(q, [&](int n) { forbidden[n] = n == 0 ? 1.0F : 0.0F; });
    Float log_z = 0.0F;
    const auto rescale = [&] {
      const Float z = total(q, forbidden);
      each_entry<States>(q, [&](int n) { forbidden[n] = forbidden[n] / z; });
      if (source.measuring()) log_z = log_z + logarithm(z);
    };
    source.template each_input<rescale_every>(
        [&](const auto& input) {
          Member<Float> message;
          input.read(message);
          Float arriving = 0.0F;
          each_entry<States>(q, [&](int n) {
            const Float leaving = forbidden[n] * lesser(message[0] * to_float(q - n), Float(1.0F));
            forbidden[n] = (forbidden[n] - leaving) + arriving;
            arriving = leaving;
          });
        },
        rescale);
    rescale();
    member[0] = component(forbidden, q - 1);
    sums[thermal::order] = member[0];
    if (!source.measuring()) return;

    // Σ = E log z_variable − c (1 − 1/K) E log z_constraint.
    Member<Float> message;
    source.read_neighbor(0, message);
    const Float clash = member[0] * message[0];
    const Float constraint =
        Elementary<float, Float>::log_ratio(Float(0.0F), clash / (Float(1.0F) - clash));
    const float links = source.graph_degree() * (1 - 1 / to_float(c.arity));
    sums[thermal::bethe] = source.vertex_weight() * (log_z + constraint) - constraint * links;
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using warning = kernels::Variants<kernels::WarningRule<2>, kernels::WarningRule<3>,
                                  kernels::WarningRule<4>, kernels::WarningRule<5>,
                                  kernels::WarningRule<8, 6>, kernels::WarningRule<16, 9>,
                                  kernels::WarningRule<32, 17>, kernels::WarningRule<64, 33>,
                                  kernels::WarningRule<kernels::max_alphabet, 65>>;
}
