// Runs the plain recursion on small replicas until it is clear where it goes, if that is soon.
#pragma once

#include <cstdint>
#include <vector>

#include "host/engine/runner.hpp"
#include "host/models/problem.hpp"
#include "host/numerics/decision.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {

/// What the replicas' histories show of one observable.
struct Course {
  enum class Verdict : std::uint8_t {
    settled,    ///< stationary over the second half of the run
    vanished,   ///< it fell to 0, which is a fixed point
    slow,       ///< neither: a fixed point and a long plateau cannot be told apart
    scattered,  ///< the replicas went their own ways, so noise decided where they are
  };
  Verdict verdict = Verdict::slow;
  /// If they scattered, that was on the way from the first of these values to the second.
  double start = 0;
  double parting = 0;

  [[nodiscard]] bool clear() const { return verdict <= Verdict::vanished; }
};

struct Relaxation {
  Course order;
  Course frozen;
  std::uint32_t generations = 0;
  std::uint32_t members = 0;
  Means means;  ///< over the second half
};

/// One run of `usual_replicas`.
Relaxation relax(Session& session, const Problem& problem, std::uint32_t members,
                 std::uint32_t generations);

/// Goes on from a run that left a course unclear: with longer runs if it is slow, and larger ones
/// if they scatter. It stops before one that has more than `effort` times the updates of `run`.
Relaxation persist(Session& session, const Problem& problem, Relaxation run,
                   Course Relaxation::* course, double effort, std::uint32_t most_generations);

/// Whether replicas whose order has this standard deviation are not rough.
bool are_together(const Problem& problem, double order, double spread, std::uint32_t members);

/// Independent runs from the observer's start.
std::vector<Task> replica_tasks(const Problem& problem, int replicas, std::uint32_t members,
                                const kernels::Schedule& schedule, Key key);

}  // namespace cavity
