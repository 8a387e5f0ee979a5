// How large a population to use. No choice depends on the machine, so neither does a result.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "cavity/run.hpp"
#include "host/population/problem.hpp"

namespace cavity {

inline std::int64_t whole_chunks(std::int64_t members) {
  constexpr std::int64_t chunk = kernels::chunk_size;
  return std::max<std::int64_t>(1, (members + chunk - 1) / chunk) * chunk;
}

/// `usual` for a model as cheap as 5 colors with 20 children, and less for a dearer one.
inline std::uint32_t default_members(const Problem& problem, std::uint32_t usual,
                                     std::uint32_t least) {
  const double cost =
      make_task(problem, 1, {}, Key()).job.floats_per_update() * std::log2(problem.rule.width + 1);
  const auto excess = static_cast<std::uint32_t>(std::max(1.0, cost / 200));
  return std::max(least, usual / std::bit_floor(excess));
}

/// The user's population if there is one.
inline std::uint32_t chosen_members(const RunOptions& options, std::uint32_t otherwise) {
  return options.population ? static_cast<std::uint32_t>(whole_chunks(*options.population))
                            : otherwise;
}

/// Without the redraw, as in `reference`, a population shows false fixed points unless MΨ² ≥ 100.
inline std::uint32_t least_members(Backend backend, double order) {
  if (backend != Backend::reference) return kernels::chunk_size;
  return static_cast<std::uint32_t>(
      whole_chunks(static_cast<std::int64_t>(std::min(100 / (order * order), 1e7))));
}

}  // namespace cavity
