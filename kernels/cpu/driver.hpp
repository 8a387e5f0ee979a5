// Runs population jobs on CPU threads.
#pragma once

#include <span>
#include <vector>

#include "kernels/driver/job.hpp"

namespace cavity::kernels::cpu {

/// Threads take a small population each and share a large one, so at most `threads` are resident.
/// The traces do not depend on `threads` or `set`. After a stop they are incomplete.
std::vector<Trace> run(std::span<const Job* const> jobs, int threads, InstructionSet set,
                       const StopRequest& stop);

}  // namespace cavity::kernels::cpu
