// Where a command's results and progress go.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/figures.hpp"
#include "src/files.hpp"
#include "src/progress.hpp"

namespace cavity::program {

std::vector<Option> output_options();
/// Those, and `--plot`.
std::vector<Option> plot_options();

inline void append(std::vector<Row>& rows, std::vector<Row> more) {
  rows.insert(rows.end(), std::move_iterator(more.begin()), std::move_iterator(more.end()));
}

/// Made before the work starts, so that a file that cannot be written costs no result.
class Report {
 public:
  /// `side_options` name the command's options for more files, in CSV.
  explicit Report(const Arguments& arguments, const std::vector<std::string>& side_options = {});

  /// Has these options show progress, and stop on request.
  /// With `on_device`, the report names the device that they select.
  void watch(RunOptions& options, bool on_device = true);

  /// The rows of all the points, in order. `compute` is given those that the checkpoint has no
  /// rows for, and runs with `options`. With `details`, or a side file, it is given all of them,
  /// since more than their rows is wanted. Call `watch` first.
  std::vector<Row> solve(std::span<const Point> points, RunOptions& options, bool details,
                         const std::function<std::vector<Row>(std::span<const Point>)>& compute);
  /// The same for points that are known by some of their columns, and given by their indices.
  std::vector<Row> solve(
      std::span<const Row> points, RunOptions& options, bool details,
      const std::function<std::vector<Row>(std::span<const std::size_t>)>& compute);

  /// Whether a stop came while the details of stored rows were computed again. Files of those
  /// details are then left as they are.
  [[nodiscard]] bool lacks_details() const { return lacks_details_; }

  /// Writes everything, and returns the exit status that the rows call for. By default, `--plot`
  /// shows the rows as a scan.
  [[nodiscard]] int finish(std::span<const Row> rows,
                           const std::vector<std::span<const Row>>& side_rows = {},
                           const std::function<Figure()>& figure = {}) const;

 private:
  enum class Format : std::uint8_t { table, csv, json };

  [[nodiscard]] std::string text_of(std::span<const Row> rows,
                                    std::string* column_error = nullptr) const;
  [[nodiscard]] std::string footer() const;
  std::vector<std::size_t> recall(std::span<const Row> points, bool details);
  void save_finished_rows();

  Clock::time_point began_ = Clock::now();
  Arguments arguments_;
  std::optional<std::string> file_;
  std::optional<std::string> plot_;
  std::vector<std::optional<std::string>> side_files_;
  Format format_;
  bool quiet_;
  ProgressBar bar_;
  std::optional<Device> device_;
  std::uint64_t seed_ = 1;

  std::map<std::size_t, std::vector<Row>> finished_;
  /// A pipe or a device would get every version of the output.
  bool rewrites_ = false;
  bool lacks_details_ = false;
  std::size_t saved_points_ = 0;
  Clock::time_point next_save_{};
};

}  // namespace cavity::program
