// How large a population to start with. No choice depends on the machine, so neither does a result.
// Users count posteriors; the solvers count members, which may be bundles of several.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "cavity/run.hpp"
#include "host/models/problem.hpp"

namespace cavity {

/// The solvers grow a population by this factor at a time, which halves its noise.
inline constexpr std::uint32_t growth_step = 4;
/// And to this size at most, which takes 32 MB for each float of a member.
inline constexpr std::uint32_t most_members = 1U << 22;
/// The largest mean square by which a population's order may fluctuate, on its own scale, for the
/// bias to be close to a multiple of 1/M. A population that fluctuates more is "rough".
inline constexpr double roughest = 0.015;
/// So much of a correction in 1/M counts as error, since the bias is not exactly ∝ 1/M.
inline constexpr double bias_doubt = 1.0 / 3;
/// Differences below this are the rounding of float32.
inline constexpr double resolution = 3e-7;

/// Rounds up. Chunks of the full size are faster, and are taken once that adds little.
inline std::int64_t whole_chunks(std::int64_t members) {
  constexpr std::int64_t large = kernels::largest_chunk;
  const std::int64_t chunk = members > 8 * large ? large : kernels::member_multiple;
  return std::max<std::int64_t>(1, (members + chunk - 1) / chunk) * chunk;
}

/// The same for a size that a solver has chosen.
inline std::uint32_t at_least(double members) {
  return static_cast<std::uint32_t>(
      whole_chunks(static_cast<std::int64_t>(std::min<double>(members, most_members))));
}

inline std::int64_t members_for(const Problem& problem, std::int64_t posteriors) {
  return whole_chunks((posteriors + problem.rule.parts - 1) / problem.rule.parts);
}

/// With fewer members than one of them has inputs, an event that decides each of them can be
/// missing from every replica, and no scatter would show that.
inline std::uint32_t fewest_members(const Problem& problem) {
  return at_least(problem.inputs.back().mean * problem.facts.branching);
}

inline double floats_per_member(const Problem& problem) {
  return make_task(problem, 1, {}, Key()).job.floats_per_update() * problem.rule.parts;
}

/// `usual` posteriors for a model that costs as much as 5 colors with 20 children, and fewer for a
/// costlier one.
inline std::uint32_t default_members(const Problem& problem, std::uint32_t usual,
                                     std::uint32_t least) {
  const double cost = floats_per_member(problem) / problem.rule.parts *
                      std::log2(problem.rule.width + 1) * problem.facts.arithmetic;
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
  const bool redraws = backend != Backend::reference || !problem.reconstruction();
  return redraws ? fewest_members(problem) : at_least(100 / (order * order));
}

/// The size at which a share of the members is not rough.
inline std::uint32_t members_to_hold(double share) {
  return at_least(share > 0 ? 1 / roughest / share : 0);
}

/// Refuses before any work a population that cannot fit. Left to themselves, the solvers seldom
/// grow theirs past 2¹⁹.
inline void check_fits(const Executor& executor, const Problem& problem,
                       std::optional<std::int64_t> posteriors) {
  check_fits(executor, make_task(problem, 1, {}, Key()).job,
             posteriors ? members_for(problem, *posteriors)
                        : default_members(problem, 1U << 19, 1U << 17));
}

}  // namespace cavity
