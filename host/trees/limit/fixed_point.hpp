// The recursion from the observer's start: at a finite depth, and in the limit.
#pragma once

#include <cstdint>
#include <optional>
#include "cavity/reconstruct.hpp"
#include "host/engine/runner.hpp"
#include "host/models/problem.hpp"
#include "host/trees/limit/relaxation.hpp"

namespace cavity {

struct FixedPoint {
  Status status = Status::ok;
  Method method = Method::iterated;
  /// Empty if it is not even known whether the limit is informed.
  Means means;
  bool informed = false;
  std::uint32_t generations = 0;
  std::uint32_t members = 0;
  int replicas = 0;
  /// The informed share of a start from which `generations` lead here.
  double start = 1;
  /// Of the smaller populations, if the means were extrapolated from two sizes.
  Means smaller{};
};

FixedPoint find_fixed_point(Session& session, const Problem& given);

inline constexpr std::uint32_t first_generations = 128;

/// The small runs with which that starts.
Relaxation run_pilot(Session& session, const Problem& problem,
                     std::uint32_t generations = first_generations);

/// The limit if plain iteration soon finds it, and else nothing. The frozen fraction may lag.
Means settled_fields(Session& session, const Problem& problem);

/// Whether the limit is informed, without measuring it.
Answer is_solvable(Session& session, const Problem& problem);

/// The key of the runs that are reported on.
Key main_run_key(const Problem& problem);

/// Throws InputError if it is out of range.
void check_depth(std::optional<int> depth);

FixedPoint run_to_depth(Session& session, const Problem& problem, std::uint32_t depth);

/// The means at each depth from `first` to `plan.generations`.
std::vector<Means> run_depths(Session& session, const Problem& problem, const FixedPoint& plan,
                              std::uint32_t first);

/// Runs the first replica of `found` again, and keeps its last generation.
Posteriors final_posteriors(Session& session, const Problem& problem, const FixedPoint& found);

}  // namespace cavity
