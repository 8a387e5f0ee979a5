// Runs populations through the ledger. With a checkpoint they pause now and then, so that the
// finished ones reach the journal and the long ones leave a snapshot.
#pragma once

#include "host/engine/ledger/ledger.hpp"
#include "host/engine/tasks.hpp"

namespace cavity {

/// In the order of the tasks. Empty after a stop, on every process.
std::vector<kernels::Trace> run_resumably(Executor& executor, const RunOptions& options,
                                          std::span<const Task* const> tasks,
                                          const kernels::StopRequest& stop);

}  // namespace cavity
