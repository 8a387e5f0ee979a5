// The replica-symmetric solution at one point.
#pragma once

#include "host/models/description.hpp"
#include "host/trees/limit/fixed_point.hpp"

namespace cavity {

/// The larger of the two growths.
Estimate stability_of(const Means& means);

/// Whether a thermodynamic identity fails, or messages have run away.
bool is_inconsistent(const Means& means);

/// The point without what only reconstruction has.
Point unobserved(Point point);

/// Where members carry their priors, measures those: how they pass on a faint signal, and which of
/// two solutions they are. False if they have no fixed point. Other problems are left alone.
bool calibrate(Session& session, const Point& point, Problem& problem);

}  // namespace cavity
