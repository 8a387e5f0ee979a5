// A miscompiled kernel or a failing card must not give a plausible wrong answer. So each kind of
// job is first run in small on the GPU and on the CPU.
#pragma once

#include "kernels/bp/job.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/peel/job.hpp"

namespace cavity {

bool agrees_with_cpu(const kernels::Job& job, int device, int threads);
template <class Real>
bool agrees_with_cpu(const kernels::bp::Job<Real>& job, int device, int threads);
bool agrees_with_cpu(const kernels::glauber::Job& job, int device, int threads);
bool agrees_with_cpu(const kernels::peel::Job& job, int device, int threads);

}  // namespace cavity
