// Exact recursions: of the whole law of a posterior, and of the set of states that it allows.
#pragma once

#include <cstdint>
#include <vector>
#include "cavity/reconstruct.hpp"
#include "host/models/problem.hpp"

namespace cavity {

/// The observables at each depth from 1 on. The complexity is left out where it alone would be too
/// much work. Throws InputError if the law has too many values.
std::vector<Observables> enumerate_depths(const Problem& problem, int depth);

struct Freezing {
  enum class Verdict : std::uint8_t { thaws, persists, undecided };
  Verdict verdict = Verdict::thaws;
  double frozen = 0;  ///< the limit, at the observer's root
};

/// Throws InputError for a channel with too many sets of states.
Freezing evolve_supports(const Problem& problem);

}  // namespace cavity
