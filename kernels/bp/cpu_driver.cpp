// Belief propagation on CPU threads.
#include <algorithm>
#include <chrono>
#include <utility>

#include "kernels/bp/control.hpp"
#include "kernels/bp/job.hpp"
#include "kernels/bp/vertices.hpp"
#include "kernels/cpu/team.hpp"

namespace cavity::kernels::bp {
namespace {

/// A sweep over fewer values is too short to share.
constexpr std::size_t shared_size = std::size_t{1} << 17;

template <class Real>
void control(View<Real>& view, int threads) {
  const std::size_t sets = view.sets();
  std::vector<std::int64_t> shares(view.shares == nullptr ? 0 : view.states * sets);
  cpu::for_each(0, shares.size(), threads, [&](std::size_t i) {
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
  cpu::HostMemory memory;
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
    cpu::for_each(0, network.hubs.size(), threads, add_up);
    cpu::for_each(0, first_factor, threads, sweep);
    cpu::for_each(first_factor, pieces.size(), threads, sweep);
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
  const CpuKernels& kernels = *cpu::for_set(set, [](auto own) { return cpu_kernels<own()>(); });
  return cpu::run_jobs(
      jobs.size(), threads, [&](std::size_t i) { return jobs[i].messages.size() >= shared_size; },
      [&](std::size_t i, int team) { return run_job(jobs[i], team, kernels, stop); });
}

template double run_on_cpu(std::span<Job<float>>, int, InstructionSet, const StopRequest&);
template double run_on_cpu(std::span<Job<double>>, int, InstructionSet, const StopRequest&);

template <class Real>
bool self_check(std::span<Job<Real>> jobs, SelfCheck& check) {
  if (!check.is_first_use("bp " + std::to_string(sizeof(Real)))) return true;
  std::array copies{jobs.front(), jobs.front()};
  for (auto& copy : copies) {
    for (Run& run : copy.runs) run.most_sweeps = 2;
  }
  auto& [found, expected] = copies;
  run_on_cuda<Real>({&found, 1}, check.device, never_stop);
  run_on_cpu<Real>({&expected, 1}, check.threads, check.set, never_stop);
  // The padding of a tile may differ, so only what some node reads is compared.
  for (const std::size_t source : found.network->sources) {
    const std::size_t at = source * found.runs.size();
    if (!SelfCheck::close(found.messages[at], expected.messages[at], 1e-4)) return false;
  }
  return SelfCheck::close(found.runs.front().residual, expected.runs.front().residual, 1e-4);
}

template bool self_check(std::span<Job<float>>, SelfCheck&);
template bool self_check(std::span<Job<double>>, SelfCheck&);

}  // namespace cavity::kernels::bp
