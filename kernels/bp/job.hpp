// Belief propagation as the host describes it to a driver.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "kernels/bp/network.hpp"
#include "kernels/lanes/backend.hpp"

namespace cavity::kernels::bp {

/// The arrays of a `View` that no message set changes.
struct Network {
  std::vector<Group> groups;
  std::vector<Hub> hubs;
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> links;
  std::vector<double> weights;
  std::vector<double> own;
  std::vector<double> tables;
  std::vector<double> shares;
  int states = 0;
  // Values per set.
  std::size_t message_size = 0;
  std::size_t work_size = 0;
};

/// The driver runs every set to its end, and leaves the results in `messages` and `runs`.
template <class Real>
struct Job {
  const Network* network = nullptr;
  std::vector<Run> runs;  ///< a power of two of them
  std::vector<Real> settings;
  std::vector<Real> messages;

  [[nodiscard]] int set_bits() const { return std::countr_zero(runs.size()); }
};

/// A lane adds at most this many nodes to its tally, which keeps its sums exact.
inline constexpr std::uint32_t piece_tiles = 64;

/// The job's pieces, with its variables or vertices first.
inline std::vector<Piece> cut_pieces(const Network& network, std::uint32_t job, int set_bits) {
  std::vector<Piece> pieces;
  for (std::uint32_t index = 0; index < network.groups.size(); ++index) {
    const Group& group = network.groups[index];
    const auto size = static_cast<std::uint32_t>(
        std::clamp<std::size_t>(1024 / (group.rows() + 1), 8, piece_tiles));
    const std::uint32_t tiles = std::max(1U, size >> set_bits);
    for (std::uint32_t first = 0; first < group.tiles(); first += tiles) {
      pieces.push_back({job, index, first, std::min(tiles, group.tiles() - first),
                        static_cast<std::uint32_t>(pieces.size())});
    }
  }
  return pieces;
}

/// `memory` has `share(vector)` for the job's own arrays, `copy(vector)` and `zeros<T>(count)`.
template <class Real, class Memory>
View<Real> make_view(Job<Real>& job, std::size_t pieces, Memory& memory) {
  const Network& network = *job.network;
  const auto reals = [&](const std::vector<double>& values) -> const Real* {
    return values.empty() ? nullptr : memory.copy(std::vector<Real>(values.begin(), values.end()));
  };
  const int bits = job.set_bits();
  return {.groups = memory.share(network.groups),
          .hubs = memory.share(network.hubs),
          .sources = memory.share(network.sources),
          .links = memory.share(network.links),
          .weights = reals(network.weights),
          .own = reals(network.own),
          .tables = reals(network.tables),
          .shares = reals(network.shares),
          .set_bits = bits,
          .states = network.states,
          .settings = memory.share(job.settings),
          .buffers = {memory.copy(job.messages), memory.copy(job.messages)},
          .work = memory.template zeros<Real>(network.work_size << bits),
          .marginals = memory.template zeros<Real>(network.shares.size() * network.states << bits),
          .marginal_tiles = network.shares.size() / tile_nodes,
          .tallies = memory.template zeros<Tally>(pieces << bits),
          .pieces = static_cast<std::uint32_t>(pieces),
          .runs = memory.share(job.runs),
          .sweeps = 0,
          .finished = false};
}

/// One piece on SIMD lanes. The build defines this once for each instruction set.
struct CpuKernels {
  void (*single)(const View<float>& view, const Piece& piece);
  void (*twice)(const View<double>& view, const Piece& piece);
};
template <InstructionSet Set>
const CpuKernels* cpu_kernels();

// The results depend neither on the batch nor on `threads` or `set`. After a stop, runs that have
// not ended are still `running`. Both return the seconds that the sweeps took.
template <class Real>
double run_on_cpu(std::span<Job<Real>> jobs, int threads, InstructionSet set,
                  const StopRequest& stop);
template <class Real>
double run_on_cuda(std::span<Job<Real>> jobs, int device, const StopRequest& stop);
template <class Real>
bool self_check(std::span<Job<Real>> jobs, SelfCheck& check);

}  // namespace cavity::kernels::bp
