// What happens between generations: record the sums, move the knob, refresh the rule's constants.
#pragma once

#include "kernels/lanes/math.hpp"
#include "kernels/population/member.hpp"
#include "kernels/population/plan.hpp"

namespace cavity::kernels {

// At a fold these put both poles of the loop near 0.8, so it settles in a few dozen generations.
inline constexpr double proportional_gain = 0.4;
inline constexpr double integral_gain = 0.05;
/// The integral waits for the starting law to lose its shape.
inline constexpr std::uint32_t integral_delay = 8;

/// Adds this generation's `means` to its record, then steers for the next one.
CAVITY_INLINE void record_and_steer(Population& p, std::uint32_t generation, const double* means) {
  const Steering& s = p.steering;
  const Schedule& schedule = p.schedule;
  const bool steered = s.knob != Knob::none;
  const double miss = steered ? means[0] / s.target - 1 : 0;

  if (generation >= schedule.warmup) {
    const std::size_t block = (generation - schedule.warmup) / schedule.block_length;
    double* record = in_main_memory(p.records) + block * (column::order + p.observables);
    const double share = 1.0 / schedule.block_length;
    record[column::knob] += share * p.knob;
    record[column::squared_miss] += share * miss * miss;
    if (steered && (p.knob <= s.low || p.knob >= s.high)) record[column::clamped] += share;
    const int count = schedule.measures(generation) ? p.observables : p.cheap_observables;
    CAVITY_KEEP_LOOP
    for (int i = 0; i < count; ++i) {
      const double repeats = i < p.cheap_observables ? 1 : schedule.measure_every;
      const int moved = i < p.cheap_observables ? p.observables - p.cheap_observables : -p.feedback;
      record[column::order + i + (i < p.cheap_observables - p.feedback ? 0 : moved)] +=
          share * repeats * means[i];
    }
  }

  if (!steered) return;
  const double push = bounded(miss, -0.5, 0.5) * s.gain * (p.integral - s.origin);
  if (generation >= integral_delay) {
    p.integral = bounded(p.integral - integral_gain * push, s.low, s.high);
  }
  p.knob = bounded(p.integral - proportional_gain * push, s.low, s.high);
}

/// Brings the constants up to date with the knob. `means` is null before the first step.
template <class Rule>
CAVITY_INLINE void refresh_constants(Population& p, const double* means) {
  auto& constants = *static_cast<typename Rule::Constants*>(in_main_memory(p.constants));
  if constexpr (Bundled<Rule>) {
    if (means != nullptr) Rule::balance(constants, p.moments, 1.0 * p.members * p.shape.parts);
  }
  if (means == nullptr && p.first_step > 0) {
    // They come from a snapshot, at another address.
    if constexpr (Bundled<Rule>) Rule::relocate(constants);
  } else if (means == nullptr || p.steering.knob == Knob::rule) {
    Rule::prepare(*static_cast<const typename Rule::Parameters*>(in_main_memory(p.parameters)),
                  p.steering.knob == Knob::rule ? p.knob : p.control, constants);
  }
  if constexpr (requires { Rule::correct(constants, means); }) {
    if (means != nullptr) Rule::correct(constants, means);
  }
  if (p.steering.knob == Knob::selection) p.selection_chance = to_chance(greater(p.knob, -p.knob));
}

/// All of `team` must call this. It closes the generation whose `means` these are, if one has just
/// ended, and plans step `next`.
template <class Rule, class Team>
CAVITY_INLINE void advance_to(Population& p, std::uint32_t next, const double* means,
                              const Team& team) {
  if (team.rank() == 0) {
    if (means != nullptr) record_and_steer(p, p.generation(next - 1), means);
    if (means != nullptr || next == p.first_step) refresh_constants<Rule>(p, means);
  }
  team.wait();
  if (next < p.steps()) plan_step<Rule>(p, next, team);
}

}  // namespace cavity::kernels
