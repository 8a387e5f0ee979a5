// Where a frozen fraction appears.
#pragma once

#include "host/trees/threshold/crossing.hpp"
#include "host/trees/threshold/variation.hpp"

namespace cavity {

/// The value comes from the exact recursion of the frozen fraction; only the means are sampled.
Crossing rigidity_crossing(Session& session, const Variation& variation);

}  // namespace cavity
