// The replica-symmetric recursions of the Ising, Potts and hard-core models.
#pragma once

#include "host/model/potts.hpp"

namespace cavity {

/// The control is the channel's strength.
Equilibrium spin_equilibrium(const PottsChannel& channel, const Setting& setting,
                             const Approach& approach);
Equilibrium hard_core_equilibrium(const Setting& setting, const Approach& approach);

}  // namespace cavity
