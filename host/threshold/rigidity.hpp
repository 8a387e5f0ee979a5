// Where a frozen fraction appears.
#pragma once

#include "host/threshold/crossing.hpp"
#include "host/threshold/variation.hpp"

namespace cavity {

/// The value comes from the exact recursion of the frozen fraction; only the fields are sampled.
Crossing rigidity_crossing(Session& session, const Variation& variation);

}  // namespace cavity
