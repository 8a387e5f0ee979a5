// As on a card, a launch only joins a queue. It runs when the host waits for it, or when the queue
// is full, and only then does a fault in it come to light.
#include <deque>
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

cudaError_t enqueue(const cudaLaunchConfig_t& config, std::function<void()> thread) {
  if (config.gridDim.x == 0 || config.gridDim.x > max_blocks || config.blockDim.x == 0 ||
      config.blockDim.x > max_threads || config.dynamicSmemBytes > max_shared_bytes) {
    return fail(cudaErrorInvalidConfiguration, "the launch exceeds the hardware's limits");
  }
  if (config.gridDim.y * config.gridDim.z * config.blockDim.y * config.blockDim.z != 1) {
    return fail(cudaErrorInvalidConfiguration, "the harness runs one-dimensional grids");
  }
  ++machine().launches;
  queue().push_back({config, std::move(thread)});
  return run_until(machine().launches - static_cast<long>(queue_length));
}

}  // namespace simt

using simt::machine;

cudaError_t cudaDeviceSynchronize() {
  ++machine().synchronizations;
  return simt::run_until(machine().launches);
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

cudaError_t cudaEventRecord(cudaEvent_t event) {
  *event = machine().launches;
  return cudaSuccess;
}

// NOLINTNEXTLINE(readability-non-const-parameter): CUDA's signature
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (*event == machine().launches) ++machine().synchronizations;
  return simt::run_until(*event);
}
