#include "cavity/bounds.hpp"
#include "cavity/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run_variational(Arguments arguments) {
  arguments.given.try_emplace("model", arguments.text("--matrix") ? "channel" : "potts");
  const std::vector<Point> points = read_points(arguments);
  const std::optional<std::string> text = arguments.text("--mu");
  const std::vector<double> mu = text ? parse_scan(*text, "--mu") : std::vector<double>();
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : points) {
    for (const TrialComplexity& trial : variational_curve(point.model, point.ensemble, mu)) {
      rows.push_back(to_row(trial));
    }
  }
  return report.finish(rows);
}

}  // namespace

Command variational_command() {
  return {"theory variational", "The complexity of the trial laws behind the variational bound",
          "  cavity theory variational potts --q 4 --children 9 --eps 0.995\n"
          "  cavity theory variational coloring --q 6 --children 18,19 --mu 0:0.3:31",
          join({point_options(),
                {{"--mu", "NUMBERS",
                  "The weight off the likeliest state (default: 21 points from 0 to 1 - 1/q)",
                  "Options"}},
                output_options()}),
          run_variational};
}

}  // namespace cavity::program
