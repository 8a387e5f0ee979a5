// How large a population to use. No choice depends on the machine, so neither does a result.
// Users count posteriors; the solvers count members, which may be bundles of several.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "cavity/run.hpp"
#include "host/models/problem.hpp"

namespace cavity {

/// Rounds up. Chunks of the full size are faster, and are taken once that adds little.
inline std::int64_t whole_chunks(std::int64_t members) {
  constexpr std::int64_t large = kernels::largest_chunk;
  const std::int64_t chunk = members > 8 * large ? large : kernels::member_multiple;
  return std::max<std::int64_t>(1, (members + chunk - 1) / chunk) * chunk;
}

inline std::int64_t members_for(const Problem& problem, std::int64_t posteriors) {
  return whole_chunks((posteriors + problem.rule.parts - 1) / problem.rule.parts);
}

inline double dilution(const Problem& problem) {
  return problem.inputs.back().mean < problem.hints.rare_from ? 1 : problem.hints.rarity;
}

/// Without a redraw at each read, every member sums the same sampling noise over all its inputs.
/// Balancing takes most of it out of a bundle, but not what is due to rare members.
inline std::uint32_t fewest_members(const Problem& problem) {
  const double inputs = problem.inputs.back().mean;
  double wanted = std::max(128 * dilution(problem), problem.hints.members_per_input * inputs);
  if (problem.rule.parts > 1) wanted = std::min(8 * inputs * problem.facts.branching, 4096.0);
  if (problem.inputs.size() > 1 && !problem.observer.bayes()) wanted = 64 * inputs;
  return std::max(kernels::member_multiple, std::bit_floor(static_cast<std::uint32_t>(wanted)));
}

/// `usual` posteriors for a model that costs as much as 5 colors with 20 children, and fewer for a
/// costlier one.
inline std::uint32_t default_members(const Problem& problem, std::uint32_t usual,
                                     std::uint32_t least) {
  const double cost = make_task(problem, 1, {}, Key()).job.floats_per_update() *
                      std::log2(problem.rule.width + 1) * problem.hints.effort;
  const auto excess = static_cast<std::uint32_t>(std::clamp(cost / 200, 1.0, 1e9));
  // The parts of a bundle share their random numbers, so they count for less.
  const std::uint32_t worth = std::bit_floor(std::max(1U, problem.rule.parts / 2U));
  return std::max(fewest_members(problem), std::max(least, usual / std::bit_floor(excess)) / worth);
}

/// The user's population if there is one.
inline std::uint32_t chosen_members(const RunOptions& options, const Problem& problem,
                                    std::uint32_t otherwise) {
  return options.population ? static_cast<std::uint32_t>(members_for(problem, *options.population))
                            : otherwise;
}

/// Without the redraw, as in `reference`, a population shows false fixed points unless MΨ² ≥ 100.
inline std::uint32_t least_members(Backend backend, const Problem& problem, double order) {
  if (backend != Backend::reference || !problem.reconstruction()) return fewest_members(problem);
  return static_cast<std::uint32_t>(
      members_for(problem, static_cast<std::int64_t>(std::min(100 / (order * order), 1e7))));
}

/// A weak start must not lose its few informed members by chance. A start weaker than 1e-3 is
/// within the linear regime, where that changes nothing.
inline std::uint32_t members_for_start(double informed) {
  return informed > 0 ? std::bit_ceil(static_cast<std::uint32_t>(64 / std::max(informed, 1e-3)))
                      : 0;
}

/// Refuses before any work a population that cannot fit. Left to themselves, the solvers grow
/// theirs to about 2¹⁹.
inline void check_fits(const Executor& executor, const Problem& problem,
                       std::optional<std::int64_t> posteriors) {
  check_fits(executor, make_task(problem, 1, {}, Key()).job,
             posteriors ? members_for(problem, *posteriors)
                        : default_members(problem, 1U << 19, 1U << 17));
}

}  // namespace cavity
