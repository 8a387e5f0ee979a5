// Stands in for cuda/kernels.hpp in a build without nvcc.
#pragma once

#include "kernels/driver/compiled_rule.hpp"

template <class List>
const cavity::kernels::CudaKernels* cavity::kernels::cuda_kernels() {
  return nullptr;
}
