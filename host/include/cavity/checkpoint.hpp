// A folder in which finished work is kept, so that a run can resume. See docs/long-runs.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cavity/run.hpp"

namespace cavity {

/// Put one in `RunOptions::checkpoint`. Work is found by a hash of all that it depends on, so any
/// calls may share a checkpoint, one after another.
class Checkpoint {
 public:
  /// What the run is, by name. A folder that has work under other settings is refused.
  using Settings = std::map<std::string, std::string>;

  /// Makes the folder, or reads it. Throws InputError if it is damaged, in use, of a later format
  /// or no checkpoint at all. All processes of a cluster must call this together.
  explicit Checkpoint(const std::filesystem::path& folder, const Settings& settings = {},
                      const Cluster& cluster = {});
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  // Writing throws Error if the disk is full, and leaves the checkpoint as it was.
  [[nodiscard]] std::optional<std::string> find(std::uint64_t key) const;
  /// For good. This also drops the key's snapshot.
  void add(std::uint64_t key, std::string_view bytes);
  /// Of unfinished work. It replaces an earlier one.
  void put_snapshot(std::uint64_t key, std::string_view bytes);
  [[nodiscard]] std::optional<std::string> find_snapshot(std::uint64_t key) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cavity
