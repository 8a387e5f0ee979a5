// Belief propagation on CUDA: a thread per node and message set, and a block per piece or hub.
// Each update rule has its own kernel, so that a light one is not held to the registers of a heavy
// one. A launch serves the whole batch, and no kernel uses an atomic.
#include <algorithm>
#include <chrono>
#include <vector>

#include "kernels/bp/control.hpp"
#include "kernels/bp/dispatch.hpp"
#include "kernels/bp/job.hpp"
#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/pace.hpp"

namespace cavity::kernels::bp {
namespace {

using cuda::DeviceSpan;

/// A multiple of the number of sets, so that a thread keeps its set.
constexpr std::uint32_t block_size = hub_strands;
/// The host looks whether all jobs have ended at least once in this many sweeps.
constexpr std::uint32_t sweeps_between_looks = 16;

struct HubOfJob {
  std::uint32_t job;
  std::uint32_t hub;
};

/// The whole block must call this. Thread s gets the sum over the threads of set s.
template <class T, class Add>
__device__ T reduce_by_set(T value, std::uint32_t sets, const Add& add) {
  static_assert(sizeof(T) <= sizeof(Tally));
  auto* values = reinterpret_cast<T*>(cuda::block_memory);
  values[threadIdx.x] = value;
  __syncthreads();
  for (std::uint32_t half = block_size / 2; half >= sets; half /= 2) {
    if (threadIdx.x < half) {
      add(value, values[threadIdx.x + half]);
      values[threadIdx.x] = value;
    }
    __syncthreads();
  }
  return value;
}

__device__ Tally reduce_tallies(const Tally& tally, std::uint32_t sets) {
  return reduce_by_set(tally, sets, [](Tally& sum, const Tally& more) { sum.add(more); });
}

template <class Real>
__global__ void __launch_bounds__(block_size)
    hub_kernel(DeviceSpan<View<Real>> views, DeviceSpan<HubOfJob> hubs) {
  const View<Real>& view = views[hubs[blockIdx.x].job];
  if (view.finished) return;
  const Hub& hub = view.hubs[hubs[blockIdx.x].hub];
  const std::uint32_t sets = view.sets();
  const auto set = static_cast<int>(threadIdx.x % sets);
  for (int x = 0; x < hub.width; ++x) {
    const HubSum total =
        reduce_by_set(sum_hub<max_sets>(view, hub, x, set, threadIdx.x / sets, block_size / sets),
                      sets, [](HubSum& sum, const HubSum& more) { sum.add(more); });
    if (threadIdx.x < sets) finish_hub(view, hub, x, set, total);
  }
}

template <class Real, class Rule>
__global__ void __launch_bounds__(block_size, 1)
    sweep_kernel(DeviceSpan<View<Real>> views, DeviceSpan<Piece> pieces) {
  const Piece piece = pieces[blockIdx.x];
  const View<Real>& view = views[piece.job];
  if (view.finished) return;
  const Group& group = view.groups[piece.group];
  const std::uint32_t tile_items = tile_nodes << view.set_bits;
  LaneTally<Real> own{};
  for (std::uint32_t i = threadIdx.x; i < piece.tiles * tile_items; i += block_size) {
    const std::uint32_t tile = piece.first_tile + i / tile_items;
    if (tile * tile_nodes + (i % tile_items >> view.set_bits) >= group.count) break;
    Cursor<OneLane<Real>> at(view, group, tile, {i % tile_items, view.set_bits});
    Rule::update(at);
    at.finish(own);
  }
  const std::uint32_t sets = view.sets();
  const Tally tally =
      reduce_tallies({own.change, own.visible, static_cast<std::int64_t>(own.agreement),
                      static_cast<std::int64_t>(own.last_squares)},
                     sets);
  if (threadIdx.x < sets) view.tallies[std::size_t{piece.tally} * sets + threadIdx.x] = tally;
}

/// A block per job. `shares` has room for each job's states and sets.
template <class Real>
__global__ void __launch_bounds__(block_size)
    control_kernel(DeviceSpan<View<Real>> views, DeviceSpan<std::int64_t*> shares) {
  View<Real>& view = views[blockIdx.x];
  if (view.finished) return;
  const std::uint32_t sets = view.sets();
  const auto set = static_cast<int>(threadIdx.x % sets);
  if (view.shares != nullptr) {
    std::int64_t* own = shares[blockIdx.x] + set;
    for (int y = 0; y < view.states; ++y) {
      const std::int64_t sum =
          reduce_by_set(sum_marginals(view, y, set, threadIdx.x / sets, block_size / sets), sets,
                        [](std::int64_t& total, std::int64_t more) { total += more; });
      if (threadIdx.x < sets) own[y * sets] = sum;
    }
    if (threadIdx.x < sets) move_field(view, set, own, sets);
  }
  Tally tally;
  for (std::size_t i = threadIdx.x; i < std::size_t{view.pieces} * sets; i += block_size)
    tally.add(view.tallies[i]);
  tally = reduce_tallies(tally, sets);
  if (threadIdx.x < sets) steer(view, set, tally);
  __syncthreads();
  if (threadIdx.x == 0) end_sweep(view);
}

/// The pieces of a batch that have one rule.
template <class Real>
struct Pass {
  void (*kernel)(DeviceSpan<View<Real>>, DeviceSpan<Piece>);
  std::vector<Piece> pieces{};
  DeviceSpan<Piece> on_device{};
};

/// Factors come last, since they read what the variables have just written.
template <class Real>
void add_piece(std::vector<Pass<Real>>& passes, const Group& group, const Piece& piece) {
  decltype(Pass<Real>::kernel) kernel = nullptr;
  with_rule(group, [&]<class Rule>(Rule) { kernel = sweep_kernel<Real, Rule>; });
  auto pass = std::ranges::find(passes, kernel, &Pass<Real>::kernel);
  if (pass == passes.end())
    pass = passes.insert(group.is_factor() ? passes.end() : passes.begin(), {kernel});
  pass->pieces.push_back(piece);
}

template <class... Arguments>
void launch_any(void (*kernel)(Arguments...), std::size_t blocks, Arguments... arguments) {
  if (blocks > 0)
    cuda::launch(kernel, blocks, block_size, block_size * sizeof(Tally), arguments...);
}

}  // namespace

template <class Real>
double run_on_cuda(std::span<Job<Real>> jobs, int device, const StopRequest& stop) {
  cuda::check(cudaSetDevice(device), "select the device");
  cuda::DeviceMemory memory;
  std::vector<View<Real>> views;
  std::vector<std::int64_t*> shares;
  std::vector<HubOfJob> hubs;
  std::vector<Pass<Real>> passes;
  for (std::uint32_t index = 0; index < jobs.size(); ++index) {
    const Network& network = *jobs[index].network;
    const std::vector<Piece> pieces = cut_pieces(network, index, jobs[index].set_bits());
    for (const Piece& piece : pieces) add_piece(passes, network.groups[piece.group], piece);
    for (std::uint32_t hub = 0; hub < network.hubs.size(); ++hub) hubs.push_back({index, hub});
    views.push_back(make_view(jobs[index], pieces.size(), memory));
    shares.push_back(memory.zeros<std::int64_t>(
        network.shares.empty() ? 0 : std::size_t{max_sets} * network.states));
  }
  const DeviceSpan<View<Real>> on_device = memory.span_of(views);
  const DeviceSpan<std::int64_t*> share_sums = memory.span_of(shares);
  const DeviceSpan<HubOfJob> all_hubs = memory.span_of(hubs);
  for (Pass<Real>& pass : passes) pass.on_device = memory.span_of(pass.pieces);

  const auto begin = std::chrono::steady_clock::now();
  cuda::Pace pace(sweeps_between_looks);
  while (!std::ranges::all_of(views, &View<Real>::finished) && !stop()) {
    for (std::uint32_t sweep = 0; sweep < pace.steps(); ++sweep) {
      launch_any(hub_kernel<Real>, hubs.size(), on_device, all_hubs);
      for (const Pass<Real>& pass : passes)
        launch_any(pass.kernel, pass.pieces.size(), on_device, pass.on_device);
      launch_any(control_kernel<Real>, views.size(), on_device, share_sums);
    }
    cuda::download(on_device, std::span(views));
    pace.adapt();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    Job<Real>& job = jobs[i];
    cuda::download(views[i].buffers[views[i].sweeps % 2], job.messages);
    cuda::download(views[i].settings, job.settings);
    cuda::download(views[i].runs, job.runs);
  }
  return elapsed.count();
}

template double run_on_cuda(std::span<Job<float>>, int, const StopRequest&);
template double run_on_cuda(std::span<Job<double>>, int, const StopRequest&);

}  // namespace cavity::kernels::bp
