// As on a card, a launch only joins a queue. It runs when the host waits for it, or when the queue
// is full, and only then does a fault in it come to light. All streams share the one queue.
#include <deque>
#include <map>
#include <thread>

#include "tests/simt/machine.hpp"

namespace simt {
namespace {

constexpr std::size_t queue_length = 1024;

struct Launch {
  cudaLaunchConfig_t config;
  std::function<void()> thread;
};

std::deque<Launch>& queue() {
  static std::deque<Launch> instance;
  return instance;
}

std::map<AnyKernel, std::size_t>& allowed_shared_bytes() {
  static std::map<AnyKernel, std::size_t> instance;
  return instance;
}

/// A fault drops the rest of the queue.
cudaError_t run_until(long completed) {
  cudaError_t status = cudaSuccess;
  while (!queue().empty() && (machine().completed < completed || status != cudaSuccess)) {
    if (status == cudaSuccess) status = run_grid(queue().front().config, queue().front().thread);
    std::this_thread::sleep_for(machine().delay);
    queue().pop_front();
    ++machine().completed;
  }
  return status;
}

}  // namespace

cudaError_t allow_shared_memory(AnyKernel kernel, std::size_t bytes) {
  if (bytes > max_shared_bytes) return fail(cudaErrorInvalidValue, "too much shared memory");
  allowed_shared_bytes()[kernel] = bytes;
  return cudaSuccess;
}

cudaError_t enqueue(AnyKernel kernel, const cudaLaunchConfig_t& config,
                    std::function<void()> thread) {
  const std::size_t allowed =
      allowed_shared_bytes().try_emplace(kernel, usual_shared_bytes).first->second;
  if (config.gridDim.x == 0 || config.gridDim.x > max_blocks || config.blockDim.x == 0 ||
      config.blockDim.x > max_threads || config.dynamicSmemBytes > allowed) {
    return fail(cudaErrorInvalidConfiguration, "the launch exceeds the hardware's limits");
  }
  if (config.gridDim.y * config.gridDim.z * config.blockDim.y * config.blockDim.z != 1) {
    return fail(cudaErrorInvalidConfiguration, "the harness runs one-dimensional grids");
  }
  ++machine().launches;
  if (!queue().empty() && queue().back().config.stream != config.stream)
    ++machine().stream_switches;
  queue().push_back({config, std::move(thread)});
  return run_until(machine().launches - static_cast<long>(queue_length));
}

}  // namespace simt

using simt::machine;

cudaError_t cudaDeviceSynchronize() {
  ++machine().synchronizations;
  return simt::run_until(machine().launches);
}

struct CUstream_st {};  // NOLINT(readability-identifier-naming): CUDA's name

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  *event = new long(0);
  return cudaSuccess;
}

// NOLINTNEXTLINE(readability-non-const-parameter): CUDA's signature
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) {
  *event = machine().launches;
  return cudaSuccess;
}

// NOLINTNEXTLINE(readability-non-const-parameter): CUDA's signature
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (*event == machine().launches) ++machine().synchronizations;
  return simt::run_until(*event);
}
