// Where a thread is in its block, and how to keep nvcc from spending registers and instructions on
// rearranging that.
#pragma once

#include <cuda_runtime.h>

#include "kernels/lanes/random.hpp"

namespace cavity::kernels::cuda {

/// The same value, of which the compiler then knows nothing. So it neither moves what depends on it
/// out of a loop, where that would hold a register, nor takes its terms apart again.
template <class Word>
CAVITY_DEVICE Word opaque(Word value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

/// `in_main_memory` is forgotten for some pointers that are moved out of a loop. This is not, but
/// it must itself stand outside the loop.
template <class T>
CAVITY_DEVICE T* always_in_main_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  std::size_t address = __cvta_generic_to_global(pointer);
  asm("" : "+l"(address));
  pointer = static_cast<T*>(__cvta_global_to_generic(address));
#endif
  return pointer;
}

CAVITY_DEVICE std::uint32_t own_thread() { return opaque(threadIdx.x); }
CAVITY_DEVICE std::uint32_t own_lane() { return own_thread() % tile_size; }
CAVITY_DEVICE int own_warp() { return static_cast<int>(own_thread() / tile_size); }

}  // namespace cavity::kernels::cuda
