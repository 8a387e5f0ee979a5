// The replica-symmetric solution at one point.
#pragma once

#include "host/models/description.hpp"
#include "host/trees/limit/fixed_point.hpp"

namespace cavity {

/// The larger of the two growths.
Estimate stability_of(const Means& means);

/// Whether a thermodynamic identity fails, or messages have run away.
bool is_inconsistent(const Means& means);

/// Whether a large graph is in the solution whose spin-glass instability is sought.
std::optional<bool> is_equilibrium(Session& session, const Point& point);

/// The point without what only reconstruction has.
Point unobserved(Point point);

/// Measures what a problem cannot declare. For a user's rule, that is whether order 0 is a fixed
/// point. For carried priors, it is how they pass on a faint signal, and which of two solutions
/// they are; false if they have no fixed point.
bool calibrate(Session& session, const Point& point, Problem& problem);

}  // namespace cavity
