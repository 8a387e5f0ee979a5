// The part of CUDA that the kernels and their drivers use, on the SIMT harness. With this folder
// first on the include path, a C++ compiler builds the real CUDA sources unchanged.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <utility>

// NOLINTBEGIN: CUDA chose these names and forms.
#if __has_include(<vector_types.h>)
// Thrust needs the toolkit's vector types. For a C++ compiler this also defines the qualifiers
// away.
#include <vector_types.h>
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
};
#endif
#undef __launch_bounds__
#define __launch_bounds__(...)
#define CUDART_VERSION 13000

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInsufficientDriver = 35,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorNoDevice = 100,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorUnsupportedPtxVersion = 222,
  cudaErrorLaunchFailure = 719,
};
enum cudaMemcpyKind {
  cudaMemcpyHostToDevice = 1,
  cudaMemcpyDeviceToHost = 2,
  cudaMemcpyDeviceToDevice = 3,
};

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
using cudaStream_t = struct CUstream_st*;
using cudaMemPool_t = void*;

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
};
struct cudaDeviceProp {
  char name[256];
  std::size_t totalGlobalMem;
  struct {
    char bytes[16];
  } uuid;
  int major, minor;
};
struct cudaFuncAttributes {};
/// The number of launches before it.
using cudaEvent_t = long*;
#define cudaEventDisableTiming 2

extern dim3 threadIdx;
extern dim3 blockIdx;
extern dim3 blockDim;

void __syncthreads(int line = __builtin_LINE());
double __shfl_down_sync(unsigned mask, double value, unsigned delta, int line = __builtin_LINE());

// A fiber is never interrupted and has no cache, so these need no lock.
inline void __threadfence() {}
template <class T>
T __ldcg(const T* address) {
  return *address;
}
template <class T>
T atomicExch(T* address, T value) {
  return std::exchange(*address, value);
}
template <class T>
T atomicAdd(T* address, T value) {
  // A caller's own 64-bit type need not be CUDA's.
  T old;
  std::memcpy(&old, address, sizeof(T));
  value += old;
  std::memcpy(address, &value, sizeof(T));
  return old;
}

cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMallocAsync(void** address, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void* address, cudaStream_t stream);
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, std::size_t bytes);
cudaError_t cudaStreamCreate(cudaStream_t* stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaMemset(void* address, int value, std::size_t bytes);
cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t status);

namespace simt {
using AnyKernel = void (*)();
cudaError_t enqueue(AnyKernel kernel, const cudaLaunchConfig_t& config,
                    std::function<void()> thread);
cudaError_t allow_shared_memory(AnyKernel kernel, std::size_t bytes);
cudaError_t kernel_status();
}  // namespace simt

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes*, Kernel*) {
  return simt::kernel_status();
}

template <class Kernel>
cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute, int bytes) {
  return simt::allow_shared_memory(reinterpret_cast<simt::AnyKernel>(kernel), bytes);
}

template <class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Arguments...),
                               Arguments... arguments) {
  return simt::enqueue(reinterpret_cast<simt::AnyKernel>(kernel), *config,
                       [=] { kernel(arguments...); });
}
// NOLINTEND
