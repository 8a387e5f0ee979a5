// Runs populations on one backend, in as many waves as its memory needs.
#pragma once

#include "host/engine/executor.hpp"
#include "kernels/population/job.hpp"

namespace cavity {

/// A plain implementation of a rule, which runs the same jobs.
using ReferenceRun =
    std::function<kernels::Trace(const kernels::Job&, const kernels::StopRequest&)>;

/// Pure: its trace depends on nothing else.
struct Task {
  kernels::Job job;
  ReferenceRun reference;
};

/// Throws InputError, with the size needed, if the job cannot fit with so many members.
void check_fits(const Executor& executor, kernels::Job job, std::int64_t members);

/// Traces come back in the order of the tasks. After a stop some are not finished. A `pause` is a
/// stop that cuts short only what can go on from a snapshot.
std::vector<kernels::Trace> run_tasks(Executor& executor, std::span<const Task* const> tasks,
                                      const kernels::StopRequest& stop = kernels::never_stop,
                                      const kernels::StopRequest& pause = kernels::never_stop);

}  // namespace cavity
