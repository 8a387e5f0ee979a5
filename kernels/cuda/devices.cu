// Finding devices, and what they can hold and move.
#include <algorithm>
#include <chrono>

#include "kernels/cuda/runtime.hpp"

namespace cavity::kernels::cuda {
namespace {

/// Only looked up, to learn whether this build has code that the device can run.
__global__ void probe_kernel() {}

std::string describe(cudaError_t status) {
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) {
    return "no NVIDIA driver was found, or it is too old for CUDA " +
           std::to_string(CUDART_VERSION / 1000);
  }
  return cudaGetErrorString(status);
}

Device inspect(int index) {
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaGetDeviceProperties(&properties, index);
  if (status == cudaSuccess) status = cudaSetDevice(index);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe_kernel);
  return {index, properties.name, properties.totalGlobalMem,
          status == cudaSuccess ? "" : describe(status)};
}

}  // namespace

std::vector<Device> devices(std::optional<int> preferred) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    return {{0, "none", 0, describe(status == cudaSuccess ? cudaErrorNoDevice : status)}};
  }
  std::vector<Device> found;
  for (int index = 0; index < count; ++index) {
    found.push_back(inspect((preferred.value_or(0) + index) % count));
    if (preferred && found.back().obstacle.empty()) break;
  }
  return found;
}

std::size_t available_bytes(int device) {
  check(cudaSetDevice(device), "select the device");
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "read the free memory");
  // The rest is for the threads' local memory, the block index and Thrust.
  return free - free / 16;
}

double copy_bandwidth(int device) {
  const std::size_t bytes = std::min(std::size_t{1} << 30, available_bytes(device) / 4);
  const DeviceBuffer<std::byte> from(bytes);
  const DeviceBuffer<std::byte> to(bytes);
  check(cudaMemset(from.span().address, 1, bytes), "fill memory");
  const auto copy = [&](int repeats) {
    for (int i = 0; i < repeats; ++i) {
      check(cudaMemcpy(to.span().address, from.span().address, bytes, cudaMemcpyDeviceToDevice),
            "copy on the device");
    }
    check(cudaDeviceSynchronize(), "finish a copy");
  };
  constexpr int repeats = 20;
  copy(1);
  const auto begin = std::chrono::steady_clock::now();
  copy(repeats);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  return 2.0 * repeats * static_cast<double>(bytes) / elapsed.count();
}

}  // namespace cavity::kernels::cuda
