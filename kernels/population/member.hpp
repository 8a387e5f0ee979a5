// What the drivers need to know of a rule, and how they call it.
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

/// A staged rule takes its inputs by `each_input`, which on a GPU reads them from shared memory.
template <class Rule>
concept Staged = requires { requires Rule::staged; };

/// A staged rule may turn each input into a message once, for all that read it.
template <class Rule>
concept Sending = requires { requires Rule::sends; };

/// Whether the rule's members always have `capacity` floats, so that a rotation can be unrolled.
template <class Rule>
concept FixedWidth = !requires { requires Rule::narrowest < Rule::capacity; };

/// Whether `read_neighbor` may be called in a step that does not measure.
template <class Rule>
CAVITY_INLINE bool reads_neighbors(const typename Rule::Constants& constants) {
  if constexpr (requires { Rule::mixes(constants); }) {
    return Rule::mixes(constants);
  } else {
    return requires { Rule::mixes; };
  }
}

/// How a rule's chunks are cut up, so that a CUDA thread's members fit in its registers, and a
/// window in shared memory. The CPU follows suit, to get the same bits.
template <class Rule>
struct Tiling {
  /// The floats that one member's update holds while it reads its inputs.
  static constexpr int footprint = [] {
    if constexpr (requires { Rule::footprint; }) {
      return Rule::footprint;
    } else {
      return Rule::capacity;
    }
  }();
  static constexpr int band_tiles = [] {
    if (Bundled<Rule> || footprint > 16) return 1;
    return footprint > 8 ? 2 : 4;
  }();
  static constexpr int bands = [] {
    if (!Staged<Rule> || band_tiles > 1) return max_bands;
    return Rule::capacity > 48 ? max_bands / 2 : max_bands;
  }();
  static constexpr int chunk_size = bands * band_tiles * static_cast<int>(tile_size);
  /// Plain steps of a small rule are compiled apart, without what measuring needs.
  static constexpr bool has_plain_code = band_tiles > 1;
};

/// How many of the sums a step can take.
template <class Rule>
CAVITY_INLINE constexpr int sums_taken(bool plain) {
  return plain ? Rule::cheap_observables + feedback_of<Rule>() : Rule::observables;
}

template <class Rule>
CAVITY_INLINE const typename Rule::Constants& constants_of(const Population& p) {
  return *static_cast<const typename Rule::Constants*>(in_main_memory(p.constants));
}

/// The floats of a whole member. Only a bundled rule has to look that up.
template <class Rule>
CAVITY_INLINE int floats_of(const Population& p, const typename Rule::Constants& constants) {
  return Rule::width(constants) * (Bundled<Rule> ? p.shape.parts : 1);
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
  each_entry<Rule::capacity>(Rule::width(constants),
                             [&](int x) { member[x] = select(keep_old, old[x], member[x]); });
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

/// `number` is the member's own, in the population.
template <class Rule, class Lanes>
CAVITY_INLINE void start_part(const Population& p, typename Lanes::Int number, int part,
                              Member<Rule, Lanes>& member) {
  const auto& constants = constants_of<Rule>(p);
  const auto informed = happens(p.start_line.at(label_of(number)), p.informed_chance);
  if constexpr (Bundled<Rule>) {
    Rule::start(constants, informed, part, member);
  } else {
    Rule::start(constants, informed, member);
  }
}

}  // namespace cavity::kernels
