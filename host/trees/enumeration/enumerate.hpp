// The exact law of the root's posterior at a small depth.
#pragma once

#include <vector>

#include "cavity/reconstruct.hpp"
#include "host/models/problem.hpp"

namespace cavity {

/// The observables at each depth from 1 on. The complexity is left out where it alone would be too
/// much work. Throws InputError if the law has too many values.
std::vector<Observables> enumerate_depths(const Problem& problem, int depth);

}  // namespace cavity
