// A folder in which finished work is kept, so that a run can resume. See docs/long-runs.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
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
  /// One spelling for all the texts that mean the same for a setting, its absence among them.
  using Meaning =
      std::function<std::string(const std::string& name, const std::optional<std::string>& text)>;

  /// Makes the folder, or reads it. Throws InputError if it is damaged, in use, of a later format
  /// or no checkpoint at all. All processes of a cluster must call this together.
  explicit Checkpoint(const std::filesystem::path& folder, const Settings& settings = {},
                      const Cluster& cluster = {}, const Meaning& meaning = {});
  ~Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;

  /// As the run that began the work spelled them.
  [[nodiscard]] const Settings& settings() const;
  /// The first setting that differs, in words; empty if none does.
  static std::string difference(const Settings& first, const Settings& second,
                                const Meaning& meaning);

  /// Records that this version of the library, or of a rule, is at work here. If only another has
  /// been, none of that one's work will be found, and `notice` is told so.
  void claim(const std::string& code, std::uint64_t digest, const Notice& notice);

  /// Of files that a run writes, by their `fingerprint`. It may replace those when it resumes.
  void will_write(std::uint64_t fingerprint);
  [[nodiscard]] bool has_written(std::uint64_t fingerprint) const;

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
