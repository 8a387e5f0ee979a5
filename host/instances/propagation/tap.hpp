// The TAP equations, (3.19) of Dembo and Montanari, with K = βJ:
//
//     atanh m_i = B_i + Σ_j K_ij m_j − m_i Σ_j K_ij² (1 − m_j²)
#pragma once

#include "host/instances/propagation/batch.hpp"

namespace cavity {

/// On the host, in doubles. Throws InputError for any model but Ising's.
void solve_tap(const MessageSet& set, const BpOptions& options, const Finish& finish);

}  // namespace cavity
