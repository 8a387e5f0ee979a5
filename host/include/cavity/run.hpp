// Where and how a computation runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cavity/files.hpp"
#include "cavity/result.hpp"

namespace cavity {

enum class Backend : std::uint8_t { automatic, cuda, cpu, reference };
std::string to_string(Backend backend);

struct Progress {
  // In points of the grid.
  std::size_t rows_done = 0;
  std::size_t rows = 0;
  /// Of the work, so far as it can be foreseen.
  double share = 0;
  std::optional<double> seconds_left{};
  /// Of the first point that is still running, if it has one yet.
  std::optional<Estimate> estimate{};
};

/// Processes that make the same calls, share the work, and each get all the results.
struct Cluster {
  int rank = 0;
  int size = 1;
  // Among those on this machine, which divide its GPUs, cores and memory.
  int local_rank = 0;
  int local_size = 1;
  /// Gives every process's bytes by rank, as MPI_Allgatherv does. Called on the caller's thread.
  std::function<std::vector<std::string>(const std::string&)> exchange =
      [](const std::string& own) { return std::vector{own}; };

  /// This process's part of the cores, and of its card's memory, as `share_machine` finds them.
  /// Without these, it takes an even part of all that it can see.
  std::optional<int> threads{};
  std::optional<std::size_t> card_bytes{};

  /// Every process takes the step and waits for the others. If it fails in one, it throws in all.
  void together(const std::function<void()>& step) const;
  /// The same, but the others only wait for the first.
  void on_first(const std::function<void()>& step) const;
};

class Checkpoint;

/// Results depend on the seed, the population and the replicas. `cpu` and `cuda` give the same.
struct RunOptions {
  Backend backend = Backend::automatic;
  std::optional<int> threads{};
  std::uint64_t seed = 1;
  /// Members of one population, rounded up to a multiple of 256, or of 1024 above 8192. Chosen if
  /// left out.
  std::optional<std::int64_t> population{};
  std::optional<int> replicas{};
  /// If false, the solvers on trees measure what they could know from closed forms, as a check.
  bool shortcuts = true;
  /// Bytes that resident populations may take; by default, what the host or the device has.
  std::optional<std::size_t> memory{};
  /// Called on the caller's thread, after each batch and during a long one.
  std::function<void(const Progress&)> progress{};
  /// Polled from any thread. Once it returns true, unfinished rows come back `interrupted`,
  /// with their best estimate so far.
  std::function<bool()> cancelled{};
  /// Called on the caller's thread with the rows of each point as it completes, in any order.
  std::function<void(std::size_t point, const std::vector<Row>& rows)> finished{};
  /// Is told why a card is not used, and when a checkpoint's work must be done again.
  Notice notice{};
  std::shared_ptr<Checkpoint> checkpoint{};
  Cluster cluster{};
};

struct Device {
  Backend backend = Backend::cpu;
  std::string name;
  std::size_t memory_bytes = 0;
  std::string obstacle;  ///< why it cannot be used; empty if it can
};

/// Every CUDA device, or the reason that there is none, then `cpu` and `reference`.
std::vector<Device> devices();

/// The device that these options select. Throws DeviceError if they ask for one that is missing.
Device select_device(const RunOptions& options);

/// Has the processes of `options.cluster` find out which cores and cards they have in common, and
/// divide them. All must call this together, before any work.
void share_machine(RunOptions& options);

std::string version();
/// A hash of the sources and the compiler. Two builds with the same one give the same numbers.
std::string build_id();

}  // namespace cavity
