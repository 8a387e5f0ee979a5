// Rules that have nothing to do with colors, and whose answers are known in closed form.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/lanes/math.hpp"
#include "kernels/population/compiled_rule.hpp"

namespace cavity::toys {

using kernels::greater;
using kernels::lesser;
using kernels::select;

enum class Toy : std::uint8_t { quorum, parity, centered, signs, siblings };

struct ToyParameters {
  Toy toy;
  int quorum;
};

/// A member is one number, and the order parameter is its mean.
template <Toy Which>
struct ScalarRule {
  using Parameters = ToyParameters;
  struct Constants {
    float quorum;
    std::int32_t chance;
    float shift;
  };
  template <class Float>
  using One = std::array<Float, 1>;

  static constexpr int capacity = 1;
  static constexpr int stages = Which == Toy::parity ? 2 : 1;
  static constexpr int observables = 1;
  static constexpr int cheap_observables = 1;
  static constexpr int member_draws = 1;
  static constexpr int input_draws = 0;
  static constexpr int measure_draws = 0;

  static int accepted_width(const Parameters& given) { return given.toy == Which ? 1 : 0; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return 1; }
  CAVITY_INLINE static void prepare(const Parameters& given, double chance, Constants& c) {
    c = {kernels::to_float(given.quorum), kernels::to_chance(chance), 0};
  }
  CAVITY_INLINE static float neutral(const Constants& /*c*/, int stage, int /*component*/) {
    return stage + 1 < stages ? 1.0F : 0.0F;
  }
  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask informed, One<Float>& member) {
    member[0] = select(informed, Float(1.0F), Float(0.0F));
  }
  template <class Float>
  CAVITY_INLINE static Float order(const Constants& /*c*/, const One<Float>& member) {
    return member[0];
  }
  template <class Source>
  CAVITY_INLINE static auto sum_of_inputs(Source& source) {
    typename Source::Float sum = 0.0F;
    for (int i = 0; i < source.inputs(); ++i) {
      One<typename Source::Float> input;
      source.read(i, input);
      sum = sum + input[0];
    }
    return sum;
  }
};

/// On if a quorum of the inputs is; with fewer but some, on by chance. With a quorum of 2 and no
/// chance, this is the recursion of a graph's 3-core.
struct QuorumRule : ScalarRule<Toy::quorum> {
  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, One<Float>& member,
                                   One<Float>& sums) {
    const Float on = sum_of_inputs(source);
    const Float needed =
        select(kernels::happens(source.draw(), c.chance), Float(1.0F), Float(c.quorum));
    sums[0] = member[0] = select(on < needed, Float(0.0F), Float(1.0F));
  }
};

/// XORSAT at m = 1: a check is known if all its inputs are, and a variable if any check is.
struct ParityRule : ScalarRule<Toy::parity> {
  template <class Source, class Float>
  CAVITY_INLINE static void first_stage(const Constants& /*c*/, Source& source, One<Float>& member,
                                        One<Float>& /*sums*/) {
    member[0] =
        greater(sum_of_inputs(source) - kernels::to_float(source.inputs() - 1), Float(0.0F));
  }
  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& /*c*/, Source& source, One<Float>& member,
                                   One<Float>& sums) {
    sums[0] = member[0] = lesser(sum_of_inputs(source), Float(1.0F));
  }
};

/// Uniform noise plus the one input, from which the last generation's mean is taken away.
struct CenteredRule : ScalarRule<Toy::centered> {
  CAVITY_INLINE static void correct(Constants& c, const double* means) {
    c.shift = static_cast<float>(means[0]);
  }
  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, One<Float>& member,
                                   One<Float>& sums) {
    sums[0] = member[0] = sum_of_inputs(source) - c.shift + kernels::uniform(source.draw());
  }
};

/// Each input becomes a random sign. The sums are products of two signs, which have mean 0 and
/// variance 1: of two siblings, of two linear words, and of two bits of one word.
struct SignsRule : ScalarRule<Toy::signs> {
  static constexpr bool staged = true;
  static constexpr bool sends = true;
  static constexpr int observables = 3;
  static constexpr int cheap_observables = 3;
  static constexpr int member_draws = 3;

  template <class Float, class Mask>
  CAVITY_INLINE static Float sign(Mask positive) {
    return select(positive, Float(1.0F), Float(-1.0F));
  }
  template <class Int, class Float>
  CAVITY_INLINE static Int send(const Constants& /*c*/, Int word, One<Float>& member) {
    member[0] = sign<Float>(kernels::heads(word));
    return 0;
  }
  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& /*c*/, Source& source, One<Float>& member,
                                   std::array<Float, 3>& sums) {
    member[0] = 1.0F;
    source.each_input([&](const auto& input) {
      One<Float> message;
      input.read(message);
      member[0] = member[0] * message[0];
    });
    sums = {member[0],
            sign<Float>(kernels::heads(source.linear_word(0))) *
                sign<Float>(kernels::heads(source.linear_word(1))),
            sign<Float>(kernels::coin(source, 2, 0)) * sign<Float>(kernels::coin(source, 2, 16))};
  }
};

/// A member is +1 if it has more inputs than the quorum, and −1 if not. The sum is the product of
/// its first `quorum` inputs.
struct SiblingsRule : ScalarRule<Toy::siblings> {
  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, One<Float>& member,
                                   One<Float>& sums) {
    const auto quorum = static_cast<int>(c.quorum);
    sums[0] = 1.0F;
    for (int i = 0; i < quorum; ++i) {
      source.read(i, member);
      sums[0] = sums[0] * member[0];
    }
    member[0] = -1.0F;
    if (source.inputs() > quorum) member[0] = select(source.lacks(quorum), member[0], Float(1.0F));
  }
};

}  // namespace cavity::toys

namespace cavity::rules {
using toys = kernels::Variants<cavity::toys::QuorumRule, cavity::toys::ParityRule,
                               cavity::toys::CenteredRule, cavity::toys::SignsRule,
                               cavity::toys::SiblingsRule>;
}
