// The part of one member's update that is the same on every backend.
#pragma once

#include <array>

#include "kernels/lanes/math.hpp"
#include "kernels/population/population.hpp"

namespace cavity::kernels {

/// A bundled rule's member has several parts, which it reads and writes one at a time.
template <class Rule>
concept Bundled = requires { Rule::bundled; };

/// A constant unless the rule is bundled, so that the others pay nothing for it.
template <class Rule>
CAVITY_INLINE int fan_of(const Population& p) {
  return Bundled<Rule> ? p.shape.fan : 1;
}

/// How many of a rule's last sums are taken in every generation, for its `correct`.
template <class Rule>
CAVITY_INLINE constexpr int feedback_of() {
  if constexpr (requires { Rule::feedback; }) {
    return Rule::feedback;
  } else {
    return 0;
  }
}

/// One part of a member.
template <class Rule, class Lanes>
using Member = std::array<typename Lanes::Float, Rule::capacity>;

template <class Rule, class Lanes>
using Sums = std::array<typename Lanes::Float, Rule::observables>;

/// The knob that every model has. With chance |κ| the new member competes with the one it would
/// overwrite, and the more ordered stays if κ > 0, the less ordered if κ < 0. The larger and the
/// smaller of two samples average to the law itself, so the effect is odd in κ: there is no kink
/// at 0, and a κ that fluctuates about 0 leaves the fixed point where it is.
template <class Rule, class Lanes>
CAVITY_INLINE void apply_selection(const Population& p, const typename Rule::Constants& constants,
                                   typename Lanes::Int word, const Member<Rule, Lanes>& old,
                                   Member<Rule, Lanes>& member) {
  using Float = typename Lanes::Float;
  const Float lead = Rule::order(constants, old) - Rule::order(constants, member);
  const auto keep_old =
      both(happens(word, p.selection_chance), lead * (p.knob > 0 ? 1.0F : -1.0F) > Float(0.0F));
  CAVITY_UNROLL
  for (int x = 0; x < Rule::width(constants); ++x) member[x] = select(keep_old, old[x], member[x]);
}

/// Runs the stage that `step` belongs to, and writes the member.
template <class Rule, class Source>
CAVITY_INLINE void run_stage(const typename Rule::Constants& constants, std::uint32_t step,
                             Source& source, Sums<Rule, Source>& sums) {
  CAVITY_UNROLL
  for (int i = 0; i < Rule::observables; ++i) sums[i] = 0.0F;
  if constexpr (Bundled<Rule>) {
    Rule::update(constants, source, sums);
  } else {
    Member<Rule, Source> member;
    if (Rule::stages == 1 || step % 2 == 1) {
      Rule::update(constants, source, member, sums);
    } else if constexpr (Rule::stages == 2) {
      Rule::first_stage(constants, source, member, sums);
    }
    source.write(0, member);
  }
  // A driver takes the first so many sums, so the feedback goes next to the cheap ones.
  if constexpr (constexpr int feedback = feedback_of<Rule>(); feedback > 0) {
    const Sums<Rule, Source> given = sums;
    constexpr int cheap = Rule::cheap_observables;
    CAVITY_UNROLL
    for (int i = cheap; i < Rule::observables; ++i) {
      sums[i] =
          given[i < cheap + feedback ? Rule::observables - feedback + i - cheap : i - feedback];
    }
  }
}

template <class Rule, class Lanes>
CAVITY_INLINE void start_part(const typename Rule::Constants& constants,
                              typename Lanes::Mask informed, int part,
                              Member<Rule, Lanes>& member) {
  if constexpr (Bundled<Rule>) {
    Rule::start(constants, informed, part, member);
  } else {
    Rule::start(constants, informed, member);
  }
}

/// Pads the members of a tile that have fewer inputs than others in it.
template <class Rule, class Lanes>
CAVITY_INLINE void pad_input(const typename Rule::Constants& constants, std::uint32_t step,
                             typename Lanes::Mask absent, Member<Rule, Lanes>& input) {
  using Float = typename Lanes::Float;
  const int stage = static_cast<int>(step % Rule::stages);
  CAVITY_UNROLL
  for (int x = 0; x < Rule::width(constants); ++x) {
    input[x] = select(absent, Float(Rule::neutral(constants, stage, x)), input[x]);
  }
}

}  // namespace cavity::kernels
