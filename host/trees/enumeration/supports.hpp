// The frozen fraction. Which states are possible at a vertex depends only on which are possible at
// its children, so the law of those sets has a closed recursion with no sampling in it.
#pragma once

#include <cstdint>

#include "host/models/problem.hpp"

namespace cavity {

struct Freezing {
  enum class Verdict : std::uint8_t { thaws, persists, undecided };
  Verdict verdict = Verdict::thaws;
  double frozen = 0;  ///< the limit, at the observer's root
};

/// Throws InputError for a channel with too many sets of states.
Freezing evolve_supports(const Problem& problem);

}  // namespace cavity
