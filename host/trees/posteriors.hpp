// The final population, as users get it.
#pragma once

#include "host/models/problem.hpp"
#include "host/trees/limit/fixed_point.hpp"

namespace cavity {

/// Runs the first replica of `found` again, and keeps its last generation.
Posteriors final_posteriors(Session& session, const Problem& problem, const FixedPoint& found);

}  // namespace cavity
