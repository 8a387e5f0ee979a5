// Glauber dynamics on CUDA: a thread per vertex and column. A job with small classes stays in one
// block for many sweeps. The others take a launch per class, for the whole batch.
#include <algorithm>
#include <chrono>

#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/pace.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/glauber/tally.hpp"
#include "kernels/lanes/random.hpp"

namespace cavity::kernels::glauber {
namespace {

using cuda::DeviceSpan;

constexpr std::uint32_t block_size = 256;
/// The mean words in a class, up to which a job has one block.
constexpr std::size_t resident_size = 8 * block_size;
/// The host looks for a stop at least once in this many sweeps.
constexpr std::uint32_t sweeps_between_looks = 256;

struct Column : ScalarLanes {
  Address address;
  std::uint32_t index;

  template <class T>
  CAVITY_INLINE T load(const T* row) const {
    return row[index];
  }
  CAVITY_INLINE Int load_partner(const Int* row) const { return row[index ^ 1]; }
  template <class T>
  CAVITY_INLINE void store(T* row, T value) const {
    row[index] = value;
  }
  [[nodiscard]] CAVITY_INLINE std::array<Int, 4> words(std::uint32_t vertex, int block) const {
    const Words drawn = random_words(address, block * max_columns + index, vertex);
    return {static_cast<Int>(drawn[0]), static_cast<Int>(drawn[1]), static_cast<Int>(drawn[2]),
            static_cast<Int>(drawn[3])};
  }
};

/// One of the threads that share a job. Their count is a multiple of the columns.
class Worker {
 public:
  __device__ Worker(DeviceSpan<View> views, std::uint32_t blocks_per_job)
      : view(views[blockIdx.x / blocks_per_job]),
        index_(blockIdx.x % blocks_per_job * block_size + threadIdx.x),
        count_(blocks_per_job * block_size) {}

  template <Move Kind>
  __device__ void update(std::uint32_t sweep, std::uint32_t color) const {
    const Column at = column(sweep);
    const std::uint32_t end = view.classes[color + 1];
    for (std::uint32_t vertex = view.classes[color] + index_ / view.columns; vertex < end;
         vertex += count_ / view.columns)
      update_vertex<Kind>(view, at, vertex);
  }

  __device__ void tally(std::uint32_t sweep) const {
    const Column at = column(sweep);
    for (std::uint32_t i = index_ / view.columns; i < view.pieces * view.model.fields();
         i += count_ / view.columns)
      PieceTally<Column>(view, at, sweep, i % view.pieces).sum(static_cast<int>(i / view.pieces));
  }

  __device__ void record(std::uint32_t sweep) const {
    for (std::size_t i = index_; i < view.record_size(); i += count_)
      add_pieces(view, sweep, i, i + 1);
  }

  View view;

 private:
  [[nodiscard]] __device__ Column column(std::uint32_t sweep) const {
    return {{}, {view.key, Purpose::move, view.first_sweep + sweep}, index_ % view.columns};
  }

  std::uint32_t index_;
  std::uint32_t count_;
};

template <Move Kind>
__global__ void __launch_bounds__(block_size, 1)
    resident_kernel(DeviceSpan<View> views, std::uint32_t begin, std::uint32_t end) {
  const Worker worker(views, 1);
  for (std::uint32_t sweep = begin; sweep < lesser(end, worker.view.sweeps); ++sweep) {
    for (std::uint32_t color = 0; color < worker.view.class_count; ++color) {
      worker.update<Kind>(sweep, color);
      __syncthreads();
    }
    if (!worker.view.measuring) continue;
    worker.tally(sweep);
    __syncthreads();
    worker.record(sweep);
  }
}

template <Move Kind>
__global__ void __launch_bounds__(block_size, 1)
    class_kernel(DeviceSpan<View> views, std::uint32_t blocks_per_job, std::uint32_t sweep,
                 std::uint32_t color) {
  const Worker worker(views, blocks_per_job);
  if (sweep < worker.view.sweeps && color < worker.view.class_count)
    worker.update<Kind>(sweep, color);
}

__global__ void __launch_bounds__(block_size, 1)
    tally_kernel(DeviceSpan<View> views, std::uint32_t blocks_per_job, std::uint32_t sweep) {
  const Worker worker(views, blocks_per_job);
  if (sweep < worker.view.sweeps && worker.view.measuring) worker.tally(sweep);
}

__global__ void __launch_bounds__(block_size)
    record_kernel(DeviceSpan<View> views, std::uint32_t blocks_per_job, std::uint32_t sweep) {
  const Worker worker(views, blocks_per_job);
  if (sweep < worker.view.sweeps && worker.view.measuring) worker.record(sweep);
}

std::uint32_t blocks_for(std::size_t threads) {
  return static_cast<std::uint32_t>((threads + block_size - 1) / block_size);
}

/// The jobs of a batch that make one kind of move.
template <Move Kind>
class Group {
 public:
  Group(std::span<Job* const> jobs, std::span<const View> views, cuda::DeviceMemory& memory) {
    std::vector<View> small;
    std::vector<View> large;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const View& view = views[i];
      if (move_of(view.model) != Kind) continue;
      const bool resident = jobs[i]->states.size() <= resident_size * view.class_count;
      (resident ? small : large).push_back(view);
      if (!resident) widen(view, jobs[i]->network->classes);
    }
    small_ = memory.span_of(small);
    large_ = memory.span_of(large);
  }

  void run(std::uint32_t begin, std::uint32_t end) const {
    if (small_.size > 0)
      cuda::launch(resident_kernel<Kind>, small_.size, block_size, 0, small_, begin, end);
    for (std::uint32_t sweep = begin; sweep < end; ++sweep) {
      for (std::uint32_t color = 0; color < class_blocks_.size(); ++color)
        launch(class_kernel<Kind>, class_blocks_[color], sweep, color);
      launch(tally_kernel, tally_blocks_, sweep);
      launch(record_kernel, record_blocks_, sweep);
    }
  }

 private:
  void widen(const View& view, const std::vector<std::uint32_t>& classes) {
    class_blocks_.resize(std::max<std::size_t>(class_blocks_.size(), view.class_count));
    for (std::uint32_t color = 0; color < view.class_count; ++color) {
      const std::uint32_t blocks = blocks_for(view.row(classes[color + 1] - classes[color]));
      class_blocks_[color] = std::clamp(blocks, class_blocks_[color], 1U << 16);
    }
    if (!view.measuring) return;
    tally_blocks_ =
        std::max(tally_blocks_, blocks_for(view.row(view.pieces) * view.model.fields()));
    record_blocks_ = std::max(record_blocks_, blocks_for(view.record_size()));
  }

  template <class Kernel, class... Arguments>
  void launch(Kernel kernel, std::uint32_t blocks_per_job, Arguments... arguments) const {
    if (blocks_per_job == 0) return;
    cuda::launch(kernel, large_.size * blocks_per_job, block_size, 0, large_, blocks_per_job,
                 arguments...);
  }

  DeviceSpan<View> small_;
  DeviceSpan<View> large_;
  std::vector<std::uint32_t> class_blocks_;
  std::uint32_t tally_blocks_ = 0;
  std::uint32_t record_blocks_ = 0;
};

}  // namespace

double run_on_cuda(std::span<Job* const> jobs, int device, const StopRequest& stop) {
  cuda::check(cudaSetDevice(device), "select the device");
  cuda::DeviceMemory memory;
  std::vector<View> views;
  std::uint32_t sweeps = 0;
  for (Job* job : jobs) {
    views.push_back(make_view(*job, memory));
    sweeps = std::max(sweeps, job->sweeps);
  }
  const Group<Move::packed> packed(jobs, views, memory);
  const Group<Move::heat_bath> heat_bath(jobs, views, memory);
  const Group<Move::metropolis> metropolis(jobs, views, memory);

  const auto began = std::chrono::steady_clock::now();
  cuda::Pace pace(sweeps_between_looks);
  for (std::uint32_t begin = 0, end = 0; begin < sweeps && !stop(); begin = end) {
    end = std::min(sweeps, begin + pace.steps());
    packed.run(begin, end);
    heat_bath.run(begin, end);
    metropolis.run(begin, end);
    cuda::check(cudaDeviceSynchronize(), "run the sweeps");
    pace.adapt();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    cuda::download(views[i].states, jobs[i]->states);
    cuda::download(views[i].records, jobs[i]->records);
  }
  return elapsed.count();
}

}  // namespace cavity::kernels::glauber
