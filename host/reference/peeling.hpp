// Peeling, written plainly.
#pragma once

#include "kernels/peel/job.hpp"

namespace cavity::reference {

std::vector<kernels::peel::Outcome> peel(const kernels::peel::Job& job);

}  // namespace cavity::reference
