// Peeling on CUDA: a block per sample, which removes all the leaves of a round at once. The order
// of its integer atomics changes no result.
#include <algorithm>

#include "kernels/cuda/memory.hpp"
#include "kernels/peel/job.hpp"

namespace cavity::kernels::peel {
namespace {

using cuda::DeviceSpan;

constexpr std::uint32_t block_size = 128;
/// Enough to fill any card. Each block then takes several samples in turn.
constexpr std::uint32_t most_blocks = 2048;

class Block {
 public:
  __device__ explicit Block(const Work& work)
      : work_(work), counters_(reinterpret_cast<std::uint32_t*>(cuda::block_memory)) {
    if (threadIdx.x == 0) counters_[0] = counters_[1] = 0;
  }

  template <class Visit>
  __device__ static void each(std::uint32_t begin, std::uint32_t end, const Visit& visit) {
    for (std::uint32_t i = begin + threadIdx.x; i < end; i += block_size) visit(i);
    __syncthreads();
  }
  /// Once for a sample.
  template <class Test>
  __device__ std::uint32_t count(std::uint32_t end, const Test& test) {
    std::uint32_t sum = 0;
    for (std::uint32_t i = threadIdx.x; i < end; i += block_size) sum += test(i) ? 1 : 0;
    atomicAdd(&counters_[1], sum);
    __syncthreads();
    return counters_[1];
  }
  __device__ static std::uint64_t add(std::uint64_t& cell, std::uint64_t step) {
    using Wide = unsigned long long;  // the type that CUDA's atomics take
    return atomicAdd(reinterpret_cast<Wide*>(&cell), Wide{step}) + step;
  }

  __device__ void queue_if(bool wanted, std::uint32_t equation) {
    if (wanted && atomicExch(&work_.removed[equation], 1U) == 0)
      work_.queue[atomicAdd(&counters_[0], 1U)] = equation;
  }
  /// No thread may queue more before all have looked.
  [[nodiscard]] __device__ std::uint32_t queued() const {
    const std::uint32_t count = counters_[0];
    __syncthreads();
    return count;
  }

 private:
  Work work_;
  std::uint32_t* counters_;
};

__device__ void draw_equation(const Shape& shape, std::uint32_t sample, std::uint32_t equation,
                              std::uint32_t* sockets) {
  const bool wide = shape.words_per_socket() == 2;
  for (std::uint32_t j = 0, block = 0; j < shape.arity; ++block) {
    const Words words = random_words({shape.key, Purpose::sockets, sample}, equation, block);
    CAVITY_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (j == shape.arity || (wide && i % 2 == 1)) continue;
      sockets[j++] = shape.variable(words[i], wide ? words[i | 1] : 0);
    }
  }
}

__global__ void __launch_bounds__(block_size)
    peel_kernel(Job job, DeviceSpan<std::uint64_t> memory, DeviceSpan<Outcome> outcomes) {
  const Work work = work_at(job.shape, &memory[blockIdx.x * work_size(job.shape)]);
  for (std::uint32_t i = blockIdx.x; i < job.samples; i += job.at_once) {
    Block block(work);
    Block::each(0, job.shape.drawn(), [&](std::uint32_t equation) {
      draw_equation(job.shape, job.first_sample + i, equation,
                    work.sockets + std::size_t{equation} * job.shape.arity);
    });
    const Outcome outcome = Peeler<Block>(job.shape, work, block).run();
    Block::each(0, 1, [&](std::uint32_t) { outcomes[i] = outcome; });
  }
}

}  // namespace

std::vector<Outcome> run_on_cuda(const Job& job, int device) {
  cuda::check(cudaSetDevice(device), "select the device");
  Job launched = job;
  launched.at_once = std::min({job.at_once, job.samples, most_blocks});
  const cuda::DeviceBuffer<std::uint64_t> memory(launched.at_once * work_size(job.shape));
  const cuda::DeviceBuffer<Outcome> found(job.samples);
  cuda::launch(peel_kernel, launched.at_once, block_size, 2 * sizeof(std::uint32_t), launched,
               memory.span(), found.span());
  std::vector<Outcome> outcomes(job.samples);
  cuda::download(found.span(), std::span(outcomes));
  return outcomes;
}

}  // namespace cavity::kernels::peel
