#include "cavity/bounds.hpp"

#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  const Report report(arguments);
  std::vector<Row> rows;
  rows.reserve(points.size());
  for (const Point& point : points) {
    rows.push_back(
        to_row(bounds(point.model, point.ensemble, arguments.text("--vary").value_or(""))));
  }
  return report.finish(rows);
}

}  // namespace

Command bounds_command() {
  return {"bounds", "Closed-form and variational bounds on a threshold, and which are proved",
          "  cavity bounds potts --q 4 --children 9:12 --antiferro\n"
          "  cavity bounds coloring --q 3:6\n"
          "  cavity bounds channel --matrix channel.csv --poisson 4",
          join({point_options(Calculation::bounds, {"couplings", "random-field"}),
                {vary_option()},
                plot_options()}),
          run};
}

}  // namespace cavity::program
