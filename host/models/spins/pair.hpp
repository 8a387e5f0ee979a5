// The recursions that the Ising, Potts and hard-core models share.
#pragma once

#include "host/models/spins/one_number.hpp"
#include "host/models/spins/potts.hpp"
#include "kernels/population/rules/carried_pair.hpp"

namespace cavity {

/// The control is the channel's strength.
Equilibrium spin_equilibrium(const PottsChannel& channel, const Setting& setting,
                             const Approach& approach);

/// h at a leaf that is held in state 0. It outweighs any coupling, but no zero.
inline constexpr double fixed_leaf = kernels::endless / 10;

void damp(kernels::PairParameters& given, const OneNumber& regular, double slope, double children);
Problem pair_problem(const kernels::PairParameters& given, double strength, const Setting& setting);
/// Reconstruction on an irregular tree.
Problem carried_problem(const kernels::CarriedPairParameters& given, double control,
                        const Setting& setting);

}  // namespace cavity
