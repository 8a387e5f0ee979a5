// Runs a grid with one fiber per thread. Blocks and threads take turns in a shuffled order, so
// code that leans on an order, or on a barrier that is not there, gives a wrong answer.
#include <algorithm>
#include <array>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "kernels/cpu/flush_denormals.hpp"
#include "tests/simt/machine.hpp"

namespace {
constexpr std::size_t shared_guard_bytes = 256;
constexpr unsigned warp_size = 32;
}  // namespace

// NOLINTBEGIN: CUDA's built-in variables, and the kernels' `extern __shared__` array.
dim3 threadIdx;
dim3 blockIdx;
dim3 blockDim;
namespace cavity::kernels::cuda {
double block_memory[(simt::max_shared_bytes + shared_guard_bytes) / sizeof(double)];
}
// NOLINTEND

namespace simt {
namespace {

namespace context = boost::context;

enum class Status : std::uint8_t { ready, at_barrier, at_shuffle, done };

struct Thread {
  context::fiber fiber;
  Status status = Status::done;
  int line = 0;  ///< of the barrier or shuffle that it waits at
  double offered = 0;
  double received = 0;
  unsigned delta = 0;
};

class Scheduler {
 public:
  cudaError_t run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& body) {
    body_ = &body;
    blockDim = config.blockDim;
    while (threads_.size() < config.blockDim.x) add_thread();
    order_.resize(config.blockDim.x);
    std::iota(order_.begin(), order_.end(), 0U);
    std::vector<unsigned> blocks(config.gridDim.x);
    std::iota(blocks.begin(), blocks.end(), 0U);
    std::ranges::shuffle(blocks, random_);
    auto* shared = reinterpret_cast<unsigned char*>(cavity::kernels::cuda::block_memory);
    const std::span guard(shared + config.dynamicSmemBytes, shared_guard_bytes);

    for (const unsigned block : blocks) {
      blockIdx.x = block;
      std::memset(shared, 0xff, config.dynamicSmemBytes + shared_guard_bytes);
      if (!run_block()) {
        threads_.clear();
        return fail(cudaErrorLaunchFailure, "threads diverged at a barrier or a shuffle");
      }
      if (std::ranges::count(guard, 0xff) != shared_guard_bytes) {
        return fail(cudaErrorLaunchFailure, "a kernel wrote past its shared memory");
      }
    }
    if (!guard_zones_intact()) return fail(cudaErrorLaunchFailure, "a kernel wrote out of bounds");
    return cudaSuccess;
  }

  Thread& current() { return threads_[threadIdx.x]; }

  void wait(Status status, int line) {
    current().status = status;
    current().line = line;
    home_ = std::move(home_).resume();
  }

 private:
  void add_thread() {
    // Stacks of unequal size keep the threads' frames from sharing cache sets.
    const std::size_t stack_bytes = (std::size_t{64} << 10) + 576 * threads_.size() % 4096;
    // A fiber keeps the floating-point mode that it was created in.
    const cavity::kernels::cpu::FlushDenormals flush;
    threads_.emplace_back().fiber =
        context::fiber(std::allocator_arg, context::fixedsize_stack(stack_bytes),
                       [this](context::fiber&& home) -> context::fiber {
                         home_ = std::move(home);
                         for (;;) {
                           (*body_)();
                           wait(Status::done, 0);
                         }
                       });
  }

  /// True if all of `group` wait at the same place for `status`.
  static bool all_at(std::span<const Thread> group, Status status) {
    return std::ranges::all_of(group, [&](const Thread& thread) {
      return thread.status == status && thread.line == group.front().line;
    });
  }

  void resume(unsigned index) {
    threadIdx.x = index;
    threads_[index].fiber = std::move(threads_[index].fiber).resume();
  }

  /// Completes a shuffle if the whole warp has reached it, and runs the warp on.
  bool exchange(unsigned first) {
    const std::span warp = std::span(threads_).subspan(first, warp_size);
    if (!all_at(warp, Status::at_shuffle)) return false;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const unsigned source = lane + warp[lane].delta;
      warp[lane].received = warp[source < warp_size ? source : lane].offered;
    }
    const auto flip = static_cast<unsigned>(random_() % warp_size);
    for (unsigned lane = 0; lane < warp_size; ++lane) resume(first + (lane ^ flip));
    return true;
  }

  bool run_block() {
    const cavity::kernels::cpu::FlushDenormals flush;
    const std::span block = std::span(threads_).first(order_.size());
    std::ranges::shuffle(order_, random_);
    do {
      for (const unsigned index : order_) resume(index);
      for (const unsigned first : order_) {
        if (first % warp_size != 0 || first + warp_size > order_.size()) continue;
        while (exchange(first)) {
        }
      }
    } while (all_at(block, Status::at_barrier));
    return all_at(block, Status::done);
  }

  std::vector<Thread> threads_;
  std::vector<unsigned> order_;
  context::fiber home_;
  const std::function<void()>* body_ = nullptr;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): failures must repeat
};

Scheduler& scheduler() {
  static Scheduler instance;
  return instance;
}

}  // namespace

cudaError_t run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  return scheduler().run_grid(config, thread);
}

}  // namespace simt

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): CUDA's names
void __syncthreads(int line) { simt::scheduler().wait(simt::Status::at_barrier, line); }

double __shfl_down_sync(unsigned mask, double value, unsigned delta, int line) {
  auto& scheduler = simt::scheduler();
  scheduler.current().offered = value;
  scheduler.current().delta = delta;
  // The harness knows full warps only. Another mask never completes, and fails the launch.
  scheduler.wait(mask == 0xffffffffU ? simt::Status::at_shuffle : simt::Status::ready, line);
  return scheduler.current().received;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
