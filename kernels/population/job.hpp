// One run of one population, as the host describes it to a driver, and what comes back.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/population.hpp"

namespace cavity::kernels {

/// A compiled rule with the values of its parameters.
struct BoundRule : Shape {
  const CompiledRule* compiled = nullptr;
  std::vector<unsigned char> parameters;
  /// Bytes after the constants, for the rule's own use. They start as zeros.
  std::size_t workspace = 0;

  /// The column of a record that holds this observable, if the rule has one of that name.
  [[nodiscard]] std::optional<int> column_named(std::string_view name) const {
    const auto found = std::ranges::find(compiled->names, name);
    if (found == compiled->names.end()) return std::nullopt;
    return column::order + static_cast<int>(found - compiled->names.begin());
  }
};

/// `table` is stored right after the parameters.
template <class Parameters, class... Rules>
BoundRule bind_rule(Variants<Rules...> /*list*/, const Parameters& parameters,
                    std::span<const double> table = {}) {
  const std::array widths{Rules::accepted_width(parameters)...};
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (widths[i] == 0) continue;
    BoundRule bound{{.width = widths[i]},
                    &compiled_rules<Variants<Rules...>>()[i],
                    std::vector<unsigned char>(sizeof parameters + table.size_bytes())};
    // A checkpoint finds a job by these bytes.
    Parameters clean = parameters;
#if __has_builtin(__builtin_clear_padding) && !defined(__CUDACC__)
    __builtin_clear_padding(&clean);
#endif
    std::memcpy(bound.parameters.data(), &clean, sizeof clean);
    std::ranges::copy(std::as_bytes(table),
                      reinterpret_cast<std::byte*>(bound.parameters.data()) + sizeof parameters);
    if constexpr (requires { parameters.shape(); }) {
      static_cast<Shape&>(bound) = parameters.shape();
      bound.workspace = parameters.workspace();
    }
    return bound;
  }
  throw std::logic_error("no variant of the rule accepts these parameters");
}

/// How many inputs a member reads.
struct Inputs {
  /// P(inputs ≤ j), without the final 1. Unused if `poisson`.
  std::vector<double> cumulative;
  bool poisson = false;
  double mean = 0;
  /// Mean degree of the graph whose cavity trees have this offspring law.
  double graph_degree = 0;
};

/// A job between two steps. It can go on from here on either backend.
struct Snapshot {
  std::uint32_t step = 0;
  double knob = 0;
  double integral = 0;
  double seconds = 0;
  std::vector<unsigned char> memory;  ///< the head, and then the body
};

/// The members that a job ended with. They stay where they were computed until a driver elsewhere
/// asks for them.
struct State {
  std::size_t bytes = 0;
  std::function<void(void* to)> copy_to_host;
  std::optional<int> device{};
  const void* address = nullptr;  ///< on that device

  static std::shared_ptr<const State> on_host(std::vector<unsigned char> contents) {
    const std::size_t size = contents.size();
    return std::make_shared<State>(State{size, [kept = std::move(contents)](void* to) {
                                           std::memcpy(to, kept.data(), kept.size());
                                         }});
  }
  [[nodiscard]] std::vector<unsigned char> contents() const {
    std::vector<unsigned char> copy(bytes);
    copy_to_host(copy.data());
    return copy;
  }
};

/// Pure: the trace depends on these fields alone.
struct Job {
  BoundRule rule;
  double control = 0;          ///< the rule's steerable parameter, where it is not being steered
  std::vector<Inputs> inputs;  ///< one per stage
  std::uint32_t members = member_multiple;  ///< or a multiple of that
  std::uint64_t key = 0;
  double informed = 1;  ///< share of the starting members that know their state
  Steering steering;
  Schedule schedule;
  bool keep_members = false;
  bool keep_state = false;
  /// From a job of the same rule's shape and size. It takes the place of the rule's own start.
  std::shared_ptr<const State> start{};
  // These two change no result. A pausable job leaves a snapshot if it is stopped.
  bool pausable = false;
  std::shared_ptr<const Snapshot> resume{};

  [[nodiscard]] std::uint32_t first_step() const { return resume ? resume->step : 0; }

  /// Floats read and written in one update of one part.
  [[nodiscard]] double floats_per_update() const {
    double members_moved = 0;
    for (const Inputs& stage : inputs) members_moved += stage.mean * rule.reads + 1;
    return members_moved * rule.width;
  }
  [[nodiscard]] double updates() const {
    return 1.0 * members * rule.parts * schedule.generations();
  }
  [[nodiscard]] double work() const { return floats_per_update() * updates(); }
};

struct Trace {
  int columns = 0;
  std::vector<double> records;  ///< [block][column]
  std::vector<float> members;   ///< [component][member], if kept
  double seconds = 0;           ///< this job's share of the time spent on updates
  bool finished = false;
  std::shared_ptr<const Snapshot> snapshot{};
  std::shared_ptr<const State> state{};  ///< if kept

  [[nodiscard]] std::size_t blocks() const { return records.size() / columns; }
  [[nodiscard]] double at(std::size_t block, int column) const {
    return records[block * columns + column];
  }
  /// The mean over the blocks [first, last).
  [[nodiscard]] double mean(int column, std::size_t first, std::size_t last) const {
    double sum = 0;
    for (std::size_t block = first; block < last; ++block) sum += at(block, column);
    return sum / static_cast<double>(last - first);
  }
  [[nodiscard]] double mean(int column) const { return mean(column, 0, blocks()); }
};

// The traces do not depend on the backend, the batch, `threads` or `set`. After a stop they are
// incomplete.

/// Threads take a small population each and share a large one, so at most `threads` are resident.
std::vector<Trace> run_on_cpu(std::span<const Job* const> jobs, int threads, InstructionSet set,
                              const StopRequest& stop);
/// Runs one wave: any jobs that fit in the device together. Those of one rule share a launch for
/// each step, small ones a launch for many steps, and these launches overlap.
std::vector<Trace> run_on_cuda(std::span<const Job* const> jobs, int device,
                               const StopRequest& stop);
bool self_check(std::span<const Job* const> jobs, SelfCheck& check);

}  // namespace cavity::kernels
