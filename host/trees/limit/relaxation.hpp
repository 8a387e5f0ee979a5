// Runs the plain recursion on small replicas until it is clear where it goes, if that is soon.
#pragma once

#include <cstdint>
#include <vector>

#include "host/engine/runner.hpp"
#include "host/models/problem.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {

/// Enough for the scatter between replicas to be an error bar.
inline constexpr int usual_replicas = 16;

struct Relaxation {
  enum class Verdict : std::uint8_t {
    settled,   ///< stationary over the second half of the run
    vanished,  ///< the order parameter fell to 0, too fast for noise to have caused it
    slow,      ///< neither: a fixed point and a long plateau cannot be told apart
  };
  Verdict verdict = Verdict::slow;
  Verdict frozen = Verdict::slow;  ///< the same, of the frozen fraction
  std::uint32_t generations = 0;
  std::uint32_t members = 0;
  Means means;  ///< over the second half
};

Relaxation relax(Session& session, const Problem& problem, std::uint32_t members,
                 std::uint32_t most_generations = 1024);

/// The frozen fraction has its own dynamics, and its own plateau near rigidity. Goes on from a run
/// that left it unclear, with larger and longer ones.
Relaxation relax_frozen(Session& session, const Problem& problem, Relaxation run);

/// Independent runs from the observer's start.
std::vector<Task> replica_tasks(const Problem& problem, int replicas, std::uint32_t members,
                                const kernels::Schedule& schedule, Key key);

}  // namespace cavity
