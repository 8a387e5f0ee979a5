// From an ensemble to the offspring law of its trees.
#pragma once

#include <string_view>

#include "cavity/model.hpp"
#include "kernels/population/job.hpp"

namespace cavity {

/// Throws InputError unless exactly one valid ensemble is given. A factor has `arity` vertices.
kernels::Inputs offspring_law(const Ensemble& ensemble, double arity = 2);

}  // namespace cavity
