#include "src/report.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "cavity/errors.hpp"
#include "host/io/text.hpp"
#include "src/cluster.hpp"
#include "src/figures.hpp"
#include "src/formats.hpp"
#include "src/kept_rows.hpp"

namespace cavity::program {
namespace {

bool is_ok(const Row& row) {
  const auto status = std::ranges::find(row, "status", &Row::value_type::first);
  return status == row.end() || status->second == Cell(to_string(Status::ok));
}

/// The terminal's width; without one, COLUMNS or 80.
std::size_t table_width() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) return size.ws_col;
  const char* given = std::getenv("COLUMNS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  const double width = parse_number(given != nullptr ? given : "").value_or(0);
  return width >= 1 ? static_cast<std::size_t>(std::min(width, 1e6)) : 80;
}

}  // namespace

std::vector<Option> output_options() {
  const std::string group = "Output";
  return {{"--format", "NAME", "table (default), csv or json", group},
          {"--columns", "NAMES",
           "The columns to print, or all (a table leaves out empty ones and bookkeeping)", group},
          {"--output", "FILE", "Write the results here; .csv and .json imply their format", group},
          {"--force", "", "Replace files that exist", group},
          {"--quiet", "", "Nothing on standard error but errors", group}};
}

std::vector<Option> plot_options() {
  std::vector<Option> options = output_options();
  options.push_back({"--plot", "FILE", "Draw the results, as .svg or .png", "Output"});
  return options;
}

Report::Report(const Arguments& arguments, const std::vector<std::string>& side_options)
    : arguments_(arguments),
      file_(writable_file(arguments, "--output")),
      plot_(writable_file(arguments, "--plot")),
      format_(static_cast<Format>(arguments.choice("--format", {"table", "csv", "json"}))),
      quiet_(arguments.text("--quiet") || arguments.cluster.rank > 0),
      bar_(!quiet_) {
  for (const std::string& option : side_options)
    side_files_.push_back(writable_file(arguments, option));
  if (plot_) arguments.cluster.on_first([&] { check_plottable(*plot_); });
  if (!file_ || arguments.text("--format")) return;
  if (file_->ends_with(".csv")) format_ = Format::csv;
  if (file_->ends_with(".json")) format_ = Format::json;
}

void Report::watch(RunOptions& options, bool on_device) {
  options.checkpoint = arguments_.checkpoint;
  options.cluster = arguments_.cluster;
  options.notice = arguments_.notice();
  if (on_device) share_machine(options);
  if (on_device) device_ = select_device(options);
  seed_ = options.seed;
  options.cancelled = watch_for_stop(arguments_, began_);
  options.progress = [this](const Progress& progress) {
    save_finished_rows();
    bar_.show(progress);
  };
  std::error_code ignored;
  rewrites_ = file_ && !std::filesystem::is_other(*file_, ignored) &&
              !std::filesystem::equivalent(*file_, "/dev/stdout", ignored);
}

/// Takes in the rows that the checkpoint has, and returns the points that are left to compute.
std::vector<std::size_t> Report::recall(std::span<const Row> points, bool details) {
  std::string kept(points.size(), 'n');
  arguments_.cluster.on_first([&] {
    if (!arguments_.checkpoint || arguments_.reads_a_pipe) return;
    if (file_) adopt_rows(arguments_, points, *file_);
    for (std::size_t i = 0; i < points.size(); ++i) {
      std::optional<std::vector<Row>> rows = find_rows(*arguments_.checkpoint, points[i]);
      if (!rows) continue;
      finished_[i] = std::move(*rows);
      kept[i] = details ? 'n' : 'y';
    }
  });
  if (const Notice notice = arguments_.notice(); notice && !finished_.empty())
    notice(fmt::format("the checkpoint has the rows of {} of {} points", finished_.size(),
                       points.size()));
  kept = arguments_.cluster.exchange(kept).front();
  std::vector<std::size_t> left;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (kept[i] == 'n') left.push_back(i);
  }
  return left;
}

std::vector<Row> Report::solve(
    std::span<const Row> points, RunOptions& options, bool details,
    const std::function<std::vector<Row>(std::span<const std::size_t>)>& compute) {
  details = details || std::ranges::any_of(side_files_, &std::optional<std::string>::has_value);
  const std::vector<std::size_t> left = recall(points, details);
  const bool recalled = !finished_.empty();
  std::map<std::size_t, std::size_t> sizes;
  options.finished = [&](std::size_t index, const std::vector<Row>& rows) {
    if (std::ranges::any_of(rows, is_interrupted)) return;
    sizes[left[index]] = rows.size();
    if (arguments_.cluster.rank > 0 || !finished_.try_emplace(left[index], rows).second) return;
    if (arguments_.checkpoint && !arguments_.reads_a_pipe)
      keep_rows(*arguments_.checkpoint, points[left[index]], rows);
    save_finished_rows();
  };
  std::vector<Row> computed = left.empty() ? std::vector<Row>() : compute(left);
  options.finished = nullptr;
  if (!recalled) return computed;
  std::map<std::size_t, std::vector<Row>> by_point = finished_;
  std::span<const Row> rest = computed;
  for (const std::size_t point : left) {
    if (sizes.contains(point)) {
      rest = rest.subspan(std::min(sizes[point], rest.size()));
    } else if (!by_point.try_emplace(point, take_rows_of(points[point], rest)).second && details) {
      lacks_details_ = true;
    }
  }
  std::vector<Row> rows;
  for (auto& [point, own] : by_point) append(rows, std::move(own));
  rows.insert(rows.end(), rest.begin(), rest.end());
  return rows;
}

std::vector<Row> Report::solve(
    std::span<const Point> points, RunOptions& options, bool details,
    const std::function<std::vector<Row>(std::span<const Point>)>& compute) {
  std::vector<Row> names;
  for (const Point& point : points) names.push_back(to_row(point));
  return solve(names, options, details, [&](std::span<const std::size_t> left) {
    std::vector<Point> own;
    for (const std::size_t i : left) own.push_back(points[i]);
    return compute(own);
  });
}

/// The file is always whole, and in order. Rewriting it takes at most a tenth of the time.
void Report::save_finished_rows() {
  const Clock::time_point now = Clock::now();
  if (!rewrites_ || !file_ || finished_.size() == saved_points_ || now < next_save_ ||
      arguments_.cluster.rank > 0)
    return;
  std::vector<Row> rows;
  for (const auto& [point, own] : finished_) append(rows, own);
  save(arguments_, *file_, text_of(rows));
  saved_points_ = finished_.size();
  next_save_ = now + 10 * (Clock::now() - now);
}

std::string Report::text_of(std::span<const Row> rows, std::string* column_error) const {
  const std::optional<std::string> names = arguments_.text("--columns");
  std::vector<Row> chosen;
  try {
    if (names && names != "all") rows = chosen = with_columns(rows, split(*names, ","));
  } catch (const InputError& error) {
    // A slip must not cost the results, so they are written whole.
    if (column_error != nullptr) *column_error = error.what();
  }
  if (format_ == Format::csv) return to_csv(rows);
  if (format_ == Format::table) return to_table(rows, table_width(), names.has_value());
  return to_json({{"version", version()},
                  {"command", arguments_.command_line},
                  {"seed", seed_},
                  {"backend", device_ ? Cell(to_string(device_->backend)) : Cell()},
                  {"device", device_ ? Cell(device_->name) : Cell()},
                  {"seconds", seconds_since(began_)}},
                 rows);
}

std::string Report::footer() const {
  if (!device_ || quiet_ || format_ == Format::json) return "";
  const int size = arguments_.cluster.size;
  return fmt::format("backend {} ({}){}, seed {}, {:.1f} s\n", to_string(device_->backend),
                     device_->name, size > 1 ? fmt::format(" in {} processes", size) : "", seed_,
                     seconds_since(began_));
}

int Report::finish(std::span<const Row> rows, const std::vector<std::span<const Row>>& side_rows,
                   const std::function<Figure()>& figure) const {
  const int status = std::ranges::all_of(rows, is_ok) ? exit_status::ok : exit_status::row_not_ok;
  // A launcher ends every process once one has failed, and the first has yet to write.
  if (arguments_.cluster.rank > 0) return exit_status::ok;
  bar_.clear();
  if (is_relayed()) {
    std::cerr << footer();
    wait_for_relay();
  }
  std::string column_error;
  const std::string text = text_of(rows, &column_error);
  if (!file_ && !(std::cout << text << std::flush)) throw Error("cannot write to standard output");
  try {
    if (file_) save(arguments_, *file_, text);
  } catch (const Error&) {
    // Results that cannot go to their file are still shown.
    std::cout << text << std::flush;
    throw;
  }
  if (lacks_details_) {
    std::cerr << "cavity: the run was stopped, so only the rows were written\n";
    return exit_status::row_not_ok;
  }
  for (std::size_t i = 0; i < side_files_.size(); ++i) {
    if (const std::optional<std::string>& name = side_files_[i])
      save(arguments_, *name, to_csv(side_rows.at(i)));
  }
  if (plot_)
    save(arguments_, *plot_,
         render(figure ? figure() : scan_figure(rows), title_of(arguments_, rows), *plot_));
  if (!is_relayed()) std::cerr << footer();
  if (!column_error.empty()) throw InputError(column_error);
  return status;
}

}  // namespace cavity::program
