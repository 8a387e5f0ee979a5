#include "cavity/symmetric.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  RunOptions options = read_run_options(arguments);
  Report report(arguments);
  report.watch(options);
  return report.finish(report.solve(points, options, false, [&](std::span<const Point> left) {
    std::vector<Row> rows;
    for (const SurveySolution& result : survey_propagation(left, options))
      rows.push_back(to_row(result));
    return rows;
  }));
}

}  // namespace

Command survey_command() {
  return {"survey", "Count the clusters of solutions by survey propagation",
          "  cavity survey ksat --arity 3 --alpha 3.9:4.4:6\n"
          "  cavity survey coloring --q 4 --degree 9,10",
          join({point_options(Calculation::survey, {"beta", "temperature"}), run_options(),
                plot_options()}),
          run};
}

}  // namespace cavity::program
