// Where a command's results and progress go.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cavity/result.hpp"
#include "cavity/run.hpp"
#include "src/command.hpp"

namespace cavity::program {

std::vector<Option> output_options();

/// Throws InputError if the file cannot be written, or has data and there is no `--force`.
void check_writable(const Arguments& arguments, const std::string& option, const std::string& name);

inline void append(std::vector<Row>& rows, std::vector<Row> more) {
  rows.insert(rows.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

/// Made before the work starts, so that a file that cannot be written costs no result.
class Report {
 public:
  /// `side_options` name the command's options for more files, in CSV.
  explicit Report(const Arguments& arguments, const std::vector<std::string>& side_options = {});

  /// Notes the device that these options select, and has them show progress on a terminal.
  void watch(RunOptions& options);

  /// Writes everything, and returns the exit status that the rows call for.
  [[nodiscard]] int finish(std::span<const Row> rows,
                           const std::vector<std::span<const Row>>& side_rows = {}) const;

 private:
  enum class Format : std::uint8_t { table, csv, json };

  std::chrono::steady_clock::time_point begin_ = std::chrono::steady_clock::now();
  std::string command_line_;
  std::optional<std::string> file_;
  std::vector<std::optional<std::string>> side_files_;
  Format format_;
  bool quiet_;
  std::optional<Device> device_;
  std::uint64_t seed_ = 1;
};

}  // namespace cavity::program
