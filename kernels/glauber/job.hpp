// Glauber dynamics as the host describes it to a driver.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/glauber/view.hpp"
#include "kernels/lanes/backend.hpp"

namespace cavity::kernels::glauber {

/// The arrays of a `View` that no replica changes.
struct Network {
  Model model;
  std::vector<std::uint32_t> classes;
  std::vector<std::uint32_t> first;
  std::vector<std::uint32_t> neighbors;
  std::vector<float> couplings;
  std::vector<float> fields;
  std::vector<std::uint32_t> tables;
  std::vector<std::int32_t> chances;

  [[nodiscard]] std::uint32_t vertices() const { return classes.back(); }
};

/// A driver runs `sweeps` more sweeps, and leaves the results in `states` and `records`.
struct Job {
  const Network* network = nullptr;
  std::uint64_t key = 0;
  std::uint32_t columns = 0;
  std::vector<std::int32_t> states;
  std::uint32_t first_sweep = 0;
  std::uint32_t sweeps = 0;
  // Both are empty unless these sweeps are measured.
  std::vector<std::int32_t> shifts;
  std::vector<double> records;

  [[nodiscard]] std::uint32_t replicas() const { return network->model.replicas(columns); }

  [[nodiscard]] int state(std::size_t vertex, std::uint32_t replica) const {
    const std::int32_t word = states[vertex * columns + (replica & (columns - 1))];
    return network->model.packed ? word >> (replica >> std::countr_zero(columns)) & 1 : word;
  }
  /// Where it is still 0.
  void set_state(std::size_t vertex, std::uint32_t replica, int state) {
    states[vertex * columns + (replica & (columns - 1))] |=
        state << (replica >> std::countr_zero(columns));
  }
};

/// `memory` has `share(vector)` for the job's own arrays, and `zeros<T>(count)`.
template <class Memory>
View make_view(Job& job, Memory& memory) {
  const Network& network = *job.network;
  const std::uint32_t length = std::max(120U, network.vertices() / 1024 + 1);
  const std::uint32_t pieces = (network.vertices() + length - 1) / length;
  const std::size_t record = std::size_t{job.replicas()} * network.model.fields();
  return {.model = network.model,
          .vertices = network.vertices(),
          .class_count = static_cast<std::uint32_t>(network.classes.size() - 1),
          .classes = memory.share(network.classes),
          .first = memory.share(network.first),
          .neighbors = memory.share(network.neighbors),
          .couplings = network.couplings.empty() ? nullptr : memory.share(network.couplings),
          .fields = memory.share(network.fields),
          .tables = memory.share(network.tables),
          .chances = memory.share(network.chances),
          .key = job.key,
          .first_sweep = job.first_sweep,
          .sweeps = job.sweeps,
          .columns = job.columns,
          .states = memory.share(job.states),
          .measuring = !job.records.empty(),
          .piece_length = length,
          .pieces = pieces,
          .shifts = memory.share(job.shifts),
          .moves = memory.template zeros<std::int32_t>(job.records.empty() ? 0 : job.states.size()),
          .tallies = memory.template zeros<float>(job.records.empty() ? 0 : pieces * record),
          .records = memory.share(job.records)};
}

/// The build defines these once for each instruction set.
struct CpuKernels {
  std::uint32_t lanes;
  /// The vertices [begin, end), which are of one class.
  void (*update)(const View& view, std::uint32_t sweep, std::uint32_t begin, std::uint32_t end);
  void (*tally)(const View& view, std::uint32_t sweep, std::uint32_t piece);
};
template <InstructionSet Set>
const CpuKernels* cpu_kernels();

// The results depend neither on the batch nor on `threads` or `set`. After a stop they are
// incomplete. Both return the seconds that the sweeps took.
double run_on_cpu(std::span<Job* const> jobs, int threads, InstructionSet set,
                  const StopRequest& stop);
double run_on_cuda(std::span<Job* const> jobs, int device, const StopRequest& stop);
bool self_check(std::span<Job* const> jobs, SelfCheck& check);

}  // namespace cavity::kernels::glauber
