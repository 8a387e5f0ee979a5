#include "cavity/reconstruct.hpp"

#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

/// One file for one point. In a scan, pop.npy becomes pop.1.npy, pop.2.npy and so on, by row.
std::vector<std::string> dump_files(const Arguments& arguments, std::size_t rows) {
  constexpr std::size_t most_files = 256;
  const std::optional<std::string> name = arguments.text("--dump");
  if (!name) return {};
  if (rows > most_files) {
    throw InputError(
        fmt::format("--dump takes a scan of at most {} points, not {}", most_files, rows));
  }
  const std::filesystem::path path(*name);
  std::vector<std::string> files;
  for (std::size_t row = 1; row <= rows; ++row) {
    const std::string ending = fmt::format("{}{}", row, path.extension().string());
    files.push_back(rows == 1 ? *name
                              : std::filesystem::path(path).replace_extension(ending).string());
    check_writable(arguments, "--dump", files.back());
  }
  return files;
}

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  Report report(arguments, {"--history"});
  const std::vector<std::string> dumps = dump_files(arguments, points.size());
  ReconstructOptions options{
      .depth = arguments.small_integer("--depth"),
      .root = read_root(arguments),
      .history = arguments.text("--history") || (arguments.text("--plot") && points.size() == 1),
      .enumerate = arguments.text("--enumerate").has_value(),
      .keep_posteriors = !dumps.empty(),
      .run = read_run_options(arguments)};
  report.watch(options.run, !options.enumerate);
  std::vector<Row> history;
  std::vector<Reconstruction> results;
  const bool details = options.history || options.keep_posteriors;
  const std::vector<Row> rows =
      report.solve(points, options.run, details, [&](std::span<const Point> left) {
        std::vector<Row> found;
        results = reconstruct(left, options);
        for (const Reconstruction& result : results) {
          found.push_back(to_row(result));
          append(history, history_rows(result));
        }
        return found;
      });
  const int status = report.finish(rows, {history}, [&] {
    return options.history ? scan_figure(history, "generation") : scan_figure(rows);
  });
  for (std::size_t row = 0; row < dumps.size(); ++row) {
    if (results[row].status == Status::interrupted) continue;
    save(arguments, dumps[row],
         [&](const auto& draft) { write_npy(draft, results[row].posteriors); });
  }
  return status;
}

}  // namespace

Command reconstruct_command() {
  return {"reconstruct", "Measure what the leaves of a tree know about its root (1RSB at m = 1)",
          "  cavity reconstruct potts --q 5 --children 2 --eps 0.20:0.24:9 --format csv\n"
          "  cavity reconstruct coloring --q 4 --poisson 9.7\n"
          "  cavity reconstruct potts --q 3 --degrees 2:0.5,3:0.5 --beta 2 --depth 10\n"
          "  cavity reconstruct sbm --q 5 --cin 0 --cout 17.5 --init 1,0.01\n"
          "  cavity reconstruct channel --matrix channel.csv --children 2 --depth 3 --enumerate",
          join({point_options(Calculation::reconstruction, {"couplings", "random-field"}),
                {{"--depth", "N", "Stop at this depth (default: the limit of infinite depth)",
                  "Options"},
                 {"--enumerate", "", "Compute a small --depth exactly", "Options"},
                 root_option(),
                 {"--history", "FILE", "Write the observables at each depth, as CSV", "Output"},
                 {"--dump", "FILE", "Write the final population, as a NumPy .npy file", "Output"}},
                run_options(),
                plot_options()}),
          run};
}

}  // namespace cavity::program
