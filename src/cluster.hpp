// The processes that an MPI launcher has started. Without one there is just this one.
#pragma once

#include "cavity/run.hpp"

namespace cavity::program {

/// Throws InputError if the launcher is not that of the MPI that this was built with.
Cluster join_cluster();

/// Whether this process is the one to print its failure: the first, if all have one.
bool reports_failure();
/// If some processes failed and others run on, this ends them all.
void leave_cluster(int status);

}  // namespace cavity::program
