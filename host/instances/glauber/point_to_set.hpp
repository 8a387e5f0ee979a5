// Reconstruction on a graph: Definition 5.1 of Dembo and Montanari, averaged over the root.
#pragma once

#include <map>

#include "cavity/reconstruct.hpp"
#include "host/instances/glauber/chains.hpp"

namespace cavity {

/// As many random vertices as there is time for. Throws InputError if their balls are too large.
std::vector<std::uint32_t> choose_roots(const Chains& chains, int radius);

/// The tree's values by depth, for each point's row and each degree law. Instances often share
/// them.
using KnownTrees = std::map<std::pair<std::size_t, DegreeLaw>, std::vector<Observables>>;

/// From the replicas' last states, beside the tree's prediction.
std::vector<PointToSet> point_to_set(const Chains& chains, std::span<const std::uint32_t> roots,
                                     const SampleOptions& options, KnownTrees& known);

}  // namespace cavity
