// Checked CUDA calls, device memory and the one place that launches kernels.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <span>
#include <string>

#include "kernels/cuda/devices.hpp"

namespace cavity::kernels::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, or Thrust would report it again as its own.
  throw Failure(std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(status));
}

/// Device memory has its own span, which host code cannot index.
template <class T>
struct DeviceSpan {
  T* address = nullptr;
  std::size_t size = 0;

  __device__ T& operator[](std::size_t i) const { return address[i]; }
};

template <class T>
void download(DeviceSpan<T> from, std::span<T> to) {
  check(cudaMemcpy(to.data(), from.address, from.size * sizeof(T), cudaMemcpyDeviceToHost),
        "copy results from the device");
}

template <class T>
class DeviceBuffer {
 public:
  /// The contents are undefined.
  explicit DeviceBuffer(std::size_t size) : span_{nullptr, size} {
    void* address = nullptr;
    check(cudaMalloc(&address, size * sizeof(T)),
          ("allocate " + std::to_string(size * sizeof(T)) + " bytes").c_str());
    span_.address = static_cast<T*>(address);
  }
  explicit DeviceBuffer(std::span<const T> contents) : DeviceBuffer(contents.size()) {
    check(cudaMemcpy(span_.address, contents.data(), contents.size_bytes(), cudaMemcpyHostToDevice),
          "copy to the device");
  }
  // A failure here is a kernel's, and the next checked call reports it.
  ~DeviceBuffer() { cudaFree(span_.address); }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  [[nodiscard]] DeviceSpan<T> span() const { return span_; }

 private:
  DeviceSpan<T> span_;
};

template <class... Arguments>
void launch(void (*kernel)(Arguments...), std::size_t blocks, unsigned threads,
            std::size_t shared_bytes, Arguments... arguments) {
  if (blocks > 0x7fffffff) throw Failure("a CUDA grid cannot have more than 2^31 - 1 blocks");
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(threads);
  config.dynamicSmemBytes = shared_bytes;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

}  // namespace cavity::kernels::cuda
