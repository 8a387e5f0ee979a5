// Glauber dynamics, written plainly.
#pragma once

#include "host/reference/specification.hpp"
#include "kernels/glauber/job.hpp"

namespace cavity::reference {

/// Of the job's network it reads only the dynamics. The job is not packed, and `rows` gives each
/// vertex's row in it. Returns the seconds that it took.
double sweep(const Specification& model, std::span<const std::uint32_t> rows,
             kernels::glauber::Job& job);

}  // namespace cavity::reference
