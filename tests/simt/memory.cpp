// The harness's device: poisoned allocations between guard zones, and copies that check their ends.
#include <algorithm>
#include <cstring>
#include <map>
#include <span>
#include <vector>

#include "tests/simt/machine.hpp"

namespace simt {
namespace {

constexpr std::size_t guard_bytes = 1024;
/// As a float or a double, this is NaN.
constexpr std::byte poison{0xff};

struct State {
  std::map<const std::byte*, std::vector<std::byte>, std::less<>> allocations;
  std::size_t used = 0;
  bool keeps_pool = false;
  std::string error_text;
};

State& state() {
  static State instance;
  return instance;
}

bool on_device(const void* address, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  const auto after = state().allocations.upper_bound(first);
  if (after == state().allocations.begin()) return false;
  const auto& [start, block] = *std::prev(after);
  return std::less_equal{}(first + bytes, start + (block.size() - 2 * guard_bytes));
}

}  // namespace

Machine& machine() {
  static Machine instance;
  return instance;
}

cudaError_t fail(cudaError_t status, const std::string& why) {
  state().error_text = why;
  return status;
}

cudaError_t kernel_status() {
  return machine().refuses_kernels ? fail(cudaErrorUnsupportedPtxVersion, "the PTX is too new")
                                   : cudaSuccess;
}

bool guard_zones_intact() {
  static const std::vector<std::byte> clean(guard_bytes, poison);
  return std::ranges::all_of(state().allocations, [](const auto& allocation) {
    const std::span<const std::byte> block = allocation.second;
    return std::memcmp(block.data(), clean.data(), guard_bytes) == 0 &&
           std::memcmp(block.last(guard_bytes).data(), clean.data(), guard_bytes) == 0;
  });
}

}  // namespace simt

using simt::fail;
using simt::machine;
using simt::state;

cudaError_t cudaGetDeviceCount(int* count) {
  if (!machine().has_driver) return fail(cudaErrorInsufficientDriver, "no driver");
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  *properties = {"SIMT harness", machine().memory_bytes, {"the only one"}, 8, 6};
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  return device == 0 ? cudaSuccess : fail(cudaErrorInvalidValue, "no such device");
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *total = machine().memory_bytes;
  *free = *total - std::max(state().used, machine().pooled_bytes);
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** address, std::size_t bytes, cudaStream_t /*stream*/) {
  if (bytes > machine().memory_bytes - state().used) {
    return fail(cudaErrorMemoryAllocation, "out of memory");
  }
  std::vector<std::byte> block(bytes + 2 * simt::guard_bytes, simt::poison);
  std::byte* start = &block[simt::guard_bytes];
  state().allocations.emplace(start, std::move(block));
  state().used += bytes;
  machine().peak_bytes = std::max(machine().peak_bytes, state().used);
  if (state().used > machine().pooled_bytes) {
    machine().pooled_bytes = state().used;
    ++machine().pool_growths;
  }
  *address = start;
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t /*stream*/) {
  const cudaError_t status = cudaDeviceSynchronize();
  const auto found = state().allocations.find(static_cast<std::byte*>(address));
  if (found == state().allocations.end()) return fail(cudaErrorInvalidValue, "not an allocation");
  state().used -= found->second.size() - 2 * simt::guard_bytes;
  state().allocations.erase(found);
  if (!state().keeps_pool) machine().pooled_bytes = state().used;
  return status;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  *pool = &state();
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*attribute*/,
                                    void* value) {
  state().keeps_pool = *static_cast<std::uint64_t*>(value) > 0;
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t /*pool*/, std::size_t bytes) {
  machine().pooled_bytes = std::max(bytes, state().used);
  return cudaSuccess;
}

cudaError_t cudaMemset(void* address, int value, std::size_t bytes) {
  if (!simt::on_device(address, bytes)) return fail(cudaErrorInvalidValue, "not device memory");
  const cudaError_t status = cudaDeviceSynchronize();
  std::memset(address, value, bytes);
  return status;
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  if (simt::on_device(to, bytes) != (kind != cudaMemcpyDeviceToHost) ||
      simt::on_device(from, bytes) != (kind != cudaMemcpyHostToDevice)) {
    return fail(cudaErrorInvalidValue, "a copy has an end on the wrong side, or overruns");
  }
  const cudaError_t status = cudaDeviceSynchronize();
  std::memcpy(to, from, bytes);
  if (machine().corrupts_downloads && kind == cudaMemcpyDeviceToHost) std::memset(to, 0, bytes / 2);
  return status;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = machine().has_driver ? CUDART_VERSION : 0;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t /*status*/) { return state().error_text.c_str(); }
