// Stands in for cuda_kernels.hpp in a build without nvcc.
#pragma once

#include "kernels/population/compiled_rule.hpp"

template <class List>
const cavity::kernels::CudaKernels* cavity::kernels::cuda_kernels() {
  return nullptr;
}
