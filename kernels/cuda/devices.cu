// Finding devices, and what they can hold and move.
#include <algorithm>
#include <chrono>
#include <cstdint>

#include "kernels/cpu/machine.hpp"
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

Device inspect(int index, int count) {
  cudaDeviceProp properties{};
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaGetDeviceProperties(&properties, index);
  if (status == cudaSuccess) status = cudaSetDevice(index);
  if (status == cudaSuccess) status = cudaFuncGetAttributes(&attributes, probe_kernel);
  Device device{index,
                properties.name,
                properties.totalGlobalMem,
                status == cudaSuccess ? "" : describe(status),
                std::string(properties.uuid.bytes, sizeof properties.uuid.bytes),
                count};
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion ||
      status == cudaErrorInvalidDeviceFunction) {
    device.obstacle += ". Build with -DCMAKE_CUDA_ARCHITECTURES=" +
                       std::to_string(10 * properties.major + properties.minor) +
                       " and a CUDA toolkit that has it";
  }
  return device;
}

}  // namespace

std::vector<Device> devices(std::optional<int> preferred) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    // A driver that shows no card may have been told so, as by CUDA_VISIBLE_DEVICES.
    const bool hidden = status == cudaSuccess || status == cudaErrorNoDevice;
    int driver = 0;
    cudaDriverGetVersion(&driver);
    return {{0, "none", 0, describe(hidden ? cudaErrorNoDevice : status), "",
             !hidden && (driver > 0 || cpu::has_nvidia_card()) ? 1 : 0}};
  }
  std::vector<Device> found;
  for (int index = 0; index < count; ++index) {
    found.push_back(inspect((preferred.value_or(0) + index) % count, count));
    if (preferred && found.back().obstacle.empty()) break;
  }
  return found;
}

std::size_t available_bytes(int device) {
  check(cudaSetDevice(device), "select the device");
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "read the free memory");
  // The rest is for the threads' local memory, the block index and the pool's rounding.
  return free - free / 16;
}

std::shared_ptr<void> keep_pool(int device) {
  cudaMemPool_t pool = nullptr;
  check(cudaDeviceGetDefaultMemPool(&pool, device), "find the device's memory pool");
  std::uint64_t all = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all),
        "keep the device's memory pool");
  return {pool, [pool](void*) {
            // Only what the host has seen freed can go back.
            cudaDeviceSynchronize();
            cudaMemPoolTrimTo(pool, 0);
          }};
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
