// Where and how a computation runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cavity {

enum class Backend : std::uint8_t { automatic, cuda, cpu, reference };
std::string to_string(Backend backend);

struct Progress {
  std::size_t rows_done = 0;
  std::size_t rows = 0;
  double updates = 0;
};

/// Results depend on the seed, the population and the replicas. `cpu` and `cuda` give the same.
struct RunOptions {
  Backend backend = Backend::automatic;
  std::optional<int> threads{};
  std::uint64_t seed = 1;
  /// Members of one population, rounded up to a multiple of 256. Chosen if left out.
  std::optional<std::int64_t> population{};
  std::optional<int> replicas{};
  /// Bytes that resident populations may take; by default, what the host or the device has.
  std::optional<std::size_t> memory{};
  /// Called on the caller's thread after each batch.
  std::function<void(const Progress&)> progress{};
  /// Polled from any thread. Once it returns true, unfinished rows come back `interrupted`.
  std::function<bool()> cancelled{};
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

std::string version();

}  // namespace cavity
