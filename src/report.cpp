#include "src/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "cavity/errors.hpp"
#include "src/formats.hpp"

namespace cavity::program {
namespace {

namespace fs = std::filesystem;

constexpr const char* clear_line = "\r\x1b[K";

std::optional<std::string> writable_file(const Arguments& arguments, const std::string& option) {
  std::optional<std::string> name = arguments.text(option);
  if (name) check_writable(arguments, option, *name);
  return name;
}

bool write_file(const std::string& name, const std::string& text) {
  std::ofstream out(name, std::ios::binary);
  out << text;
  out.close();
  return !out.fail();
}

bool is_ok(const Row& row) {
  const auto status = std::ranges::find(row, "status", &Row::value_type::first);
  return status == row.end() || status->second == Cell(to_string(Status::ok));
}

}  // namespace

void check_writable(const Arguments& arguments, const std::string& option,
                    const std::string& name) {
  const fs::path path(name);
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  const bool has_data = fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) > 0;
  if (has_data && !arguments.text("--force")) {
    throw InputError(
        fmt::format("{}: {} exists. Give another name, or --force to replace it", option, name));
  }
  const fs::path target = exists ? path : (path.has_parent_path() ? path.parent_path() : ".") / "";
  if (!path.has_filename() || fs::is_directory(path, ignored) ||
      access(target.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: '{}' cannot be written", option, name));
  }
  const auto resolved = [](const std::string& text) {
    return fs::weakly_canonical(fs::absolute(text));
  };
  for (const std::string other :
       {"--output", "--history", "--branch", "--to", "--truth", "--marginals", "--factor-marginals",
        "--local-marginals", "--histogram", "--types", "--dump", "--solution", "--color",
        "--members"}) {
    const std::optional<std::string> taken = arguments.text(other);
    if (other != option && taken && !taken->empty() && resolved(*taken) == resolved(name)) {
      throw InputError(fmt::format("{} and {} name the same file", option, other));
    }
  }
}

std::vector<Option> output_options() {
  const std::string group = "Output";
  return {{"--format", "NAME", "table (default), csv or json", group},
          {"--output", "FILE", "Write the results here; .csv and .json imply their format", group},
          {"--force", "", "Replace files that exist", group},
          {"--quiet", "", "Nothing on standard error but errors", group}};
}

Report::Report(const Arguments& arguments, const std::vector<std::string>& side_options)
    : command_line_(arguments.command_line),
      file_(writable_file(arguments, "--output")),
      format_(static_cast<Format>(arguments.choice("--format", {"table", "csv", "json"}))),
      quiet_(arguments.text("--quiet").has_value()) {
  for (const std::string& option : side_options)
    side_files_.push_back(writable_file(arguments, option));
  if (!file_ || arguments.text("--format")) return;
  if (file_->ends_with(".csv")) format_ = Format::csv;
  if (file_->ends_with(".json")) format_ = Format::json;
}

void Report::watch(RunOptions& options) {
  device_ = select_device(options);
  seed_ = options.seed;
  if (quiet_ || isatty(STDERR_FILENO) == 0) return;
  options.progress = [](const Progress& progress) {
    std::cerr << clear_line;
    if (progress.rows_done == progress.rows) return;
    std::cerr << fmt::format("{} of {} points done, {:.3g} updates\r", progress.rows_done,
                             progress.rows, progress.updates);
  };
}

int Report::finish(std::span<const Row> rows,
                   const std::vector<std::span<const Row>>& side_rows) const {
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - begin_;
  const Cell backend = device_ ? Cell(to_string(device_->backend)) : Cell();
  std::string text;
  if (format_ == Format::json) {
    text = to_json({{"version", version()},
                    {"command", command_line_},
                    {"seed", seed_},
                    {"backend", backend},
                    {"device", device_ ? Cell(device_->name) : Cell()},
                    {"seconds", seconds.count()}},
                   rows);
  } else {
    text = format_ == Format::csv ? to_csv(rows) : to_table(rows);
  }

  // Results that cannot go to their file are still shown.
  const bool saved = file_ && write_file(*file_, text);
  if (!saved && !(std::cout << text << std::flush)) throw Error("cannot write to standard output");
  for (std::size_t i = 0; i < side_files_.size(); ++i) {
    const std::optional<std::string>& name = side_files_[i];
    if (name && !write_file(*name, to_csv(side_rows.at(i))))
      throw Error(fmt::format("could not write {}", *name));
  }
  if (file_ && !saved) throw Error(fmt::format("could not write {}", *file_));
  if (device_ && !quiet_ && format_ != Format::json) {
    std::cerr << fmt::format("backend {} ({}), seed {}, {:.1f} s\n", to_string(device_->backend),
                             device_->name, seed_, seconds.count());
  }
  return std::ranges::all_of(rows, is_ok) ? exit_status::ok : exit_status::row_not_ok;
}

}  // namespace cavity::program
