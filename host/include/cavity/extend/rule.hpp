// All that a user's rule includes. See docs/own-rule.md.
#pragma once

#include <array>

#include "kernels/lanes/math.hpp"
#include "kernels/population/compiled_rule.hpp"

namespace cavity::extend {

using kernels::both;
using kernels::greater;
using kernels::lesser;
using kernels::logarithm;
using kernels::select;
using kernels::uniform;

/// The inputs of a member that is one number.
template <class Source>
struct Numbers {
  using Float = typename Source::Float;
  Source& source;

  /// Padding included: an input that a member lacks reads as 0.
  [[nodiscard]] CAVITY_INLINE int count() const { return source.inputs(); }
  CAVITY_INLINE Float operator[](int input) const {
    std::array<Float, 1> member;
    source.read(input, member);
    return member[0];
  }
  /// Uniform on (0, 1). There are three for the member and one for each input.
  CAVITY_INLINE Float chance() { return uniform(source.draw()); }
};

/// The rule whose member is one number: 1 if informed, 0 if not, and its mean the order parameter.
/// `Recursion` is a plain struct of parameters, with `next(control, inputs)`.
template <class Recursion>
struct ScalarRule {
  using Parameters = Recursion;
  struct Constants {
    Recursion recursion;
    float control;
  };

  static constexpr int capacity = 1;
  static constexpr int stages = 1;
  static constexpr int observables = 1;
  static constexpr int cheap_observables = 1;
  static constexpr int member_draws = 3;
  static constexpr int input_draws = 1;
  static constexpr int measure_draws = 0;

  static int accepted_width(const Parameters& /*given*/) { return 1; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return 1; }
  CAVITY_INLINE static void prepare(const Parameters& given, double control, Constants& c) {
    c = {given, static_cast<float>(control)};
  }
  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 0;
  }
  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask informed,
                                  std::array<Float, 1>& member) {
    member[0] = select(informed, Float(1.0F), Float(0.0F));
  }
  template <class Float>
  CAVITY_INLINE static Float order(const Constants& /*c*/, const std::array<Float, 1>& member) {
    return member[0];
  }
  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, std::array<Float, 1>& member,
                                   std::array<Float, 1>& sums) {
    Numbers<Source> inputs{source};
    sums[0] = member[0] = c.recursion.next(c.control, inputs);
  }
};

template <class Recursion>
using Scalar = kernels::Variants<ScalarRule<Recursion>>;

}  // namespace cavity::extend
