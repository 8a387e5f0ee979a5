// Density evolution of a low-density parity-check code, on the binary symmetric or the Gaussian
// channel. A member is a bit's chances of being right and wrong. The control is the channel's
// Bhattacharyya parameter, to which what is left in doubt is about proportional on any channel.
#pragma once

#include <cmath>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/parts/posterior.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity::kernels {

struct CodeParameters {
  int arity;
  bool gaussian;

  /// σ, or the flip probability.
  [[nodiscard]] CAVITY_INLINE double noise(double control) const {
    control = greater(control, 1e-300);
    if (gaussian)
      return 1 / std::sqrt(-2 * Elementary<double, double>::log(lesser(control, 1 - 1e-12)));
    return control * control / (2 + 2 * std::sqrt(1 - control * control));
  }
};

struct CodeRule {
  using Parameters = CodeParameters;

  struct Constants {
    Parameters given;
    float noise;
    std::int32_t flip_chance;
  };

  static constexpr int capacity = 2;
  static constexpr bool staged = true;
  static constexpr int stages = 2;
  static constexpr auto names = thermal::names;
  static constexpr int observables = thermal::count;
  static constexpr int cheap_observables = 1;
  static constexpr int member_draws = 3;
  static constexpr int input_draws = 0;
  static constexpr int measure_draws = 0;

  template <class Float>
  using Pair = std::array<Float, 2>;

  static int accepted_width(const Parameters& /*given*/) { return 2; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return 2; }

  CAVITY_INLINE static void prepare(const Parameters& given, double control, Constants& c) {
    const double noise = given.noise(control);
    c = {given, greater(static_cast<float>(noise), 1e-15F), to_chance(lesser(noise, 1.0))};
  }

  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 0.5F;
  }

  /// The order is doubt, so the full start is a decoder's: nothing is known.
  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask in_doubt, Pair<Float>& member) {
    const Float wrong = select(in_doubt, Float(0.5F), Float(0.0F));
    member = {Float(1.0F) - wrong, wrong};
  }

  /// 1 − m², which is 0 once every bit is known.
  template <class Float>
  CAVITY_INLINE static Float order(const Constants& /*c*/, const Pair<Float>& member) {
    return member[0] * member[1] * 4.0F;
  }

  template <class Source, class Float>
  CAVITY_INLINE static void first_stage(const Constants& /*c*/, Source& source,
                                        Pair<Float>& message, thermal::Sums<Float>& /*sums*/) {
    message = {1.0F, 0.0F};
    source.each_input([&](const auto& input) {
      Pair<Float> child;
      input.read(child);
      message = add(message, child);
    });
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Pair<Float>& eta,
                                   thermal::Sums<Float>& sums) {
    constexpr int rescale_every = 8;
    const Pair<Float> received = receive(c, source);
    eta = received;
    source.template each_input<rescale_every>(
        [&](const auto& input) {
          Pair<Float> message;
          input.read(message);
          eta = {eta[0] * message[0], eta[1] * message[1]};
        },
        [&] { rescale(eta); });
    rescale(eta);
    sums[thermal::order] = order(c, eta);
    if (source.measuring()) measure(c, source, received, eta, sums);
    redraw(2, uniform(source.linear_word(0)), eta);
  }

 private:
  /// The bit that was sent is never ruled out.
  template <class Float>
  CAVITY_INLINE static void rescale(Pair<Float>& eta) {
    eta[0] = greater(eta[0], Float(smallest_weight));
    normalize(2, eta);
  }

  /// The law of the sum of two bits.
  template <class Float>
  CAVITY_INLINE static Pair<Float> add(const Pair<Float>& a, const Pair<Float>& b) {
    return {a[0] * b[0] + a[1] * b[1], a[0] * b[1] + a[1] * b[0]};
  }

  template <class Source>
  CAVITY_INLINE static auto receive(const Constants& c, Source& source) {
    using Float = typename Source::Float;
    if (!c.given.gaussian) {
      const auto flipped = happens(source.linear_word(1), c.flip_chance);
      return Pair<Float>{select(flipped, Float(c.noise), Float(1 - c.noise)),
                         select(flipped, Float(1 - c.noise), Float(c.noise))};
    }
    const Float odds = (gaussian(source.linear_word(1), source.linear_word(2)) * c.noise + 1.0F) *
                       (2 / (c.noise * c.noise));
    const Float zero = 0.0F;
    const Float ratio = exponential(lesser(odds, zero - odds));
    Pair<Float> received{select(odds < zero, ratio, Float(1.0F)),
                         select(odds < zero, Float(1.0F), ratio)};
    normalize(2, received);
    return received;
  }

  template <class Float>
  CAVITY_INLINE static Float entropy_of(const Pair<Float>& p) {
    const Float least = smallest_weight;
    return Float(0.0F) - p[0] * logarithm(greater(p[0], least)) -
           p[1] * logarithm(greater(p[1], least));
  }

  /// Bethe's entropy is E H(bit) + c E [H(η) − H(bit) − H(η + m)/K], with m one more message.
  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, const Pair<Float>& received,
                                    const Pair<Float>& eta, thermal::Sums<Float>& sums) {
    Pair<Float> message;
    source.read_neighbor(0, message);
    Pair<Float> bit{eta[0] * message[0], eta[1] * message[1]};
    rescale(bit);
    sums[thermal::entropy] = (entropy_of(eta) - entropy_of(bit) -
                              entropy_of(add(eta, message)) / to_float(c.given.arity)) *
                             source.graph_degree();
    const auto add_bit = [&](const Pair<Float>& p, Float weight) {
      sums[thermal::entropy] = sums[thermal::entropy] + weight * entropy_of(p);
      sums[thermal::overlap] = sums[thermal::overlap] + weight * (p[0] - p[1]) * (p[0] - p[1]);
      sums[thermal::bit_error] = sums[thermal::bit_error] + weight * lesser(p[0], p[1]);
    };
    const Float weight = source.vertex_weight();
    add_bit(bit, weight);
    add_bit(received, Float(1.0F) - weight);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using code = kernels::Variants<kernels::CodeRule>;
}
