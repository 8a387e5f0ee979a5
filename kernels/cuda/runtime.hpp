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

/// Its memory comes from the device's pool, in the order of the default stream. See `keep_pool`.
template <class T>
class DeviceBuffer {
 public:
  /// The contents are undefined.
  explicit DeviceBuffer(std::size_t size) : span_{nullptr, size} {
    void* address = nullptr;
    check(cudaMallocAsync(&address, size * sizeof(T), nullptr),
          ("allocate " + std::to_string(size * sizeof(T)) + " bytes").c_str());
    span_.address = static_cast<T*>(address);
  }
  explicit DeviceBuffer(std::span<const T> contents) : DeviceBuffer(contents.size()) {
    check(cudaMemcpy(span_.address, contents.data(), contents.size_bytes(), cudaMemcpyHostToDevice),
          "copy to the device");
  }
  // A failure here is a kernel's, and the next checked call reports it.
  ~DeviceBuffer() { cudaFreeAsync(span_.address, nullptr); }
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;

  [[nodiscard]] DeviceSpan<T> span() const { return span_; }

 private:
  DeviceSpan<T> span_;
};

/// Launches on different streams overlap. Each waits for the default stream, and that for each.
class Stream {
 public:
  Stream() { check(cudaStreamCreate(&stream_), "make a stream"); }
  ~Stream() { cudaStreamDestroy(stream_); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

struct Grid {
  std::size_t blocks;
  unsigned threads;
  std::size_t shared_bytes;
  cudaStream_t stream = nullptr;
};

/// What a block can have on every card from Turing on.
inline constexpr std::size_t most_shared_bytes = std::size_t{64} << 10;

/// A kernel must ask for more than 48 KiB.
template <class Kernel>
void allow_shared_memory(Kernel* kernel, std::size_t bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)),
        "give a kernel its shared memory");
}

template <class... Arguments>
void launch(void (*kernel)(Arguments...), const Grid& grid, Arguments... arguments) {
  if (grid.blocks > 0x7fffffff) throw Failure("a CUDA grid cannot have more than 2^31 - 1 blocks");
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(grid.blocks));
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = grid.stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// On the default stream.
template <class... Arguments>
void launch(void (*kernel)(Arguments...), std::size_t blocks, unsigned threads,
            std::size_t shared_bytes, Arguments... arguments) {
  launch(kernel, {blocks, threads, shared_bytes}, arguments...);
}

}  // namespace cavity::kernels::cuda
