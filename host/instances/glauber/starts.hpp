// The replicas' first states.
#pragma once

#include "host/instances/glauber/lattice.hpp"
#include "host/numerics/key.hpp"

namespace cavity {

/// Whether `SampleStart::automatic` orders this replica. A pair starts alike.
inline bool starts_ordered(std::size_t replica) { return replica / 2 % 2 == 1; }

/// Fills the states of a job that has its network, key and columns.
void start_replicas(const Specification& model, const Lattice& lattice,
                    const SampleOptions& options, kernels::glauber::Job& job);

}  // namespace cavity
