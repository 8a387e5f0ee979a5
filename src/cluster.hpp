// The processes that an MPI launcher has started. Without one there is just this one.
#pragma once

#include "cavity/run.hpp"

namespace cavity::program {

/// Throws InputError if the launcher is not that of the MPI that this was built with.
Cluster join_cluster();
/// Throws InputError if this is one of several tasks of an `srun` without PMI.
void refuse_lone_tasks(const Cluster& cluster);

/// Whether a PMIx launcher passes this process's output on. Open MPI 5's holds back a part of a
/// line, and puts it before whatever it reads next, even from the other stream. So standard error
/// must be done with, and `wait_for_relay` called, before results are printed.
bool is_relayed();
void wait_for_relay();

/// Whether this process is the one to print its failure: the first, if all have one.
bool reports_failure();
/// If some processes failed and others run on, this ends them all.
void leave_cluster(int status);

}  // namespace cavity::program
