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

/// Made before the work starts, so that a file that cannot be written costs no result.
class Report {
 public:
  /// `side_option` names the command's option for a second file, in CSV.
  explicit Report(const Arguments& arguments, const std::string& side_option = "");

  /// Notes the device that these options select, and has them show progress on a terminal.
  void watch(RunOptions& options);

  [[nodiscard]] bool wants_side_file() const { return side_file_.has_value(); }

  /// Writes everything, and returns the exit status that the rows call for.
  [[nodiscard]] int finish(std::span<const Row> rows, std::span<const Row> side_rows = {}) const;

 private:
  enum class Format : std::uint8_t { table, csv, json };

  std::chrono::steady_clock::time_point begin_ = std::chrono::steady_clock::now();
  std::string command_line_;
  std::optional<std::string> file_;
  std::optional<std::string> side_file_;
  Format format_;
  bool quiet_;
  std::optional<Device> device_;
  std::uint64_t seed_ = 1;
};

}  // namespace cavity::program
