#include "cavity/reconstruct.hpp"

#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  Report report(arguments, "--history");
  ReconstructOptions options{.depth = arguments.small_integer("--depth"),
                             .root = read_root(arguments),
                             .history = report.wants_side_file(),
                             .run = read_run_options(arguments)};
  report.watch(options.run);
  std::vector<Row> rows;
  std::vector<Row> history;
  for (const Reconstruction& result : reconstruct(points, options)) {
    rows.push_back(to_row(result));
    for (Row& row : history_rows(result)) history.push_back(std::move(row));
  }
  return report.finish(rows, history);
}

}  // namespace

Command reconstruct_command() {
  return {"reconstruct", "Measure what the leaves of a tree know about its root (1RSB at m = 1)",
          "  cavity reconstruct potts --q 5 --children 2 --eps 0.20:0.24:9 --format csv\n"
          "  cavity reconstruct coloring --q 4 --poisson 9.7\n"
          "  cavity reconstruct potts --q 3 --degrees 2:0.5,3:0.5 --beta 2 --depth 10",
          join({point_options(),
                {{"--depth", "N", "Stop at this depth (default: the limit of infinite depth)",
                  "Options"},
                 {"--history", "FILE", "Write the observables at each depth, as CSV", "Output"}},
                run_options(),
                output_options()}),
          run};
}

}  // namespace cavity::program
