// The recursion on a tree of finite depth.
#pragma once

#include "host/models/problem.hpp"
#include "host/trees/limit/fixed_point.hpp"

namespace cavity {

/// Throws InputError if it is out of range.
void check_depth(std::optional<int> depth);

FixedPoint run_to_depth(Session& session, const Problem& problem, std::uint32_t depth);

/// The means at each depth from `first` to `plan.generations`.
std::vector<Means> run_depths(Session& session, const Problem& problem, const FixedPoint& plan,
                              std::uint32_t first);

}  // namespace cavity
