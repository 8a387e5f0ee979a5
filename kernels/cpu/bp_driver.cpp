// Belief propagation on CPU threads. They share a large job, and take a small one each.
#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include "kernels/bp/control.hpp"
#include "kernels/bp/job.hpp"
#include "kernels/bp/vertices.hpp"
#include "kernels/cpu/flush_denormals.hpp"
#include "kernels/cpu/machine.hpp"

namespace cavity::kernels::bp {
namespace {

/// A sweep over fewer values is too short to share.
constexpr std::size_t shared_size = std::size_t{1} << 17;

class HostMemory {
 public:
  template <class Vector>
  static auto share(Vector& values) {
    return values.data();
  }
  template <class T>
  T* zeros(std::size_t count) {
    blocks_.push_back(cpu::allocate(std::max<std::size_t>(1, count) * sizeof(T)));
    auto* block = reinterpret_cast<T*>(blocks_.back().get());
    std::uninitialized_value_construct_n(block, count);
    return block;
  }
  template <class T>
  T* copy(const std::vector<T>& values) {
    T* block = zeros<T>(values.size());
    std::ranges::copy(values, block);
    return block;
  }

 private:
  std::vector<cpu::Memory> blocks_;
};

const CpuKernels& kernels_for([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return *cpu_kernels<InstructionSet::avx512>();
  if (set == InstructionSet::avx2) return *cpu_kernels<InstructionSet::avx2>();
#endif
  return *cpu_kernels<InstructionSet::baseline>();
}

template <class Work>
void for_each(std::size_t first, std::size_t last, int threads, const Work& work) {
  if (threads == 1 || last - first < 2) {
    for (std::size_t i = first; i < last; ++i) work(i);
    return;
  }
#pragma omp parallel num_threads(threads)
  {
    const cpu::FlushDenormals flush;
#pragma omp for schedule(guided)
    for (std::size_t i = first; i < last; ++i) work(i);
  }
}

template <class Real>
void control(View<Real>& view, int threads) {
  const std::size_t sets = view.sets();
  std::vector<std::int64_t> shares(view.shares == nullptr ? 0 : view.states * sets);
  for_each(0, shares.size(), threads, [&](std::size_t i) {
    shares[i] = sum_marginals(view, static_cast<int>(i / sets), static_cast<int>(i % sets), 0, 1);
  });
  for (int set = 0; set < view.sets(); ++set) {
    if (!shares.empty()) move_field(view, set, &shares[set], sets);
    Tally tally;
    for (std::size_t piece = 0; piece < view.pieces; ++piece)
      tally.add(view.tallies[piece * sets + set]);
    steer(view, set, tally);
  }
  end_sweep(view);
}

template <class Real>
double run_job(Job<Real>& job, int threads, const CpuKernels& kernels, const StopRequest& stop) {
  const Network& network = *job.network;
  const std::vector<Piece> pieces = cut_pieces(network, 0, job.set_bits());
  const auto first_factor = static_cast<std::size_t>(std::ranges::count_if(
      pieces, [&](const Piece& piece) { return !network.groups[piece.group].is_factor(); }));
  HostMemory memory;
  View<Real> view = make_view(job, pieces.size(), memory);
  // The buffers are aligned copies, so the original need not take up memory meanwhile.
  const std::size_t size = std::exchange(job.messages, {}).size();
  const auto sweep = [&](std::size_t i) {
    if constexpr (std::is_same_v<Real, float>)
      kernels.single(view, pieces[i]);
    else
      kernels.twice(view, pieces[i]);
  };
  const auto add_up = [&](std::size_t i) {
    const Hub& hub = network.hubs[i];
    for (int x = 0; x < hub.width; ++x) {
      for (int set = 0; set < view.sets(); ++set)
        finish_hub(view, hub, x, set, sum_hub<hub_strands>(view, hub, x, set, 0, 1));
    }
  };

  const cpu::FlushDenormals flush;
  const auto begin = std::chrono::steady_clock::now();
  while (!view.finished && !stop()) {
    for_each(0, network.hubs.size(), threads, add_up);
    for_each(0, first_factor, threads, sweep);
    for_each(first_factor, pieces.size(), threads, sweep);
    control(view, threads);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  job.messages.assign(view.buffers[view.sweeps % 2], view.buffers[view.sweeps % 2] + size);
  return elapsed.count();
}

}  // namespace

template <class Real>
double run_on_cpu(std::span<Job<Real>> jobs, int threads, InstructionSet set,
                  const StopRequest& stop) {
  const CpuKernels& kernels = kernels_for(set);
  double seconds = 0;
  std::vector<Job<Real>*> small;
  for (Job<Real>& job : jobs) {
    if (job.messages.size() < shared_size) {
      small.push_back(&job);
    } else {
      seconds += run_job(job, threads, kernels, stop);
    }
  }
  const int team = static_cast<int>(std::clamp<std::size_t>(small.size(), 1, threads));
  std::exception_ptr failure;
#pragma omp parallel for num_threads(team) schedule(dynamic) reduction(+ : seconds)
  for (Job<Real>* job : small) {
    try {
      seconds += run_job(*job, 1, kernels, stop) / team;
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return seconds;
}

template double run_on_cpu(std::span<Job<float>>, int, InstructionSet, const StopRequest&);
template double run_on_cpu(std::span<Job<double>>, int, InstructionSet, const StopRequest&);

}  // namespace cavity::kernels::bp
