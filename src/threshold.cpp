#include "cavity/threshold.hpp"

#include <array>

#include "cavity/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

std::vector<Kind> read_kinds(const Arguments& arguments) {
  constexpr std::array meanings{Kind::reconstruction, Kind::reconstruction, Kind::condensation,
                                Kind::kesten_stigum, Kind::rigidity};
  const std::string text = arguments.text("--kind").value_or("reconstruction");
  std::vector<Kind> kinds;
  for (const std::string_view word : split(text, ",")) {
    kinds.push_back(meanings.at(
        choose("--kind", word,
               {"reconstruction", "clustering", "condensation", "kesten-stigum", "rigidity"})));
  }
  return kinds;
}

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  ThresholdOptions options{.kinds = read_kinds(arguments),
                           .vary = arguments.text("--vary").value_or(""),
                           .tolerance = arguments.number("--tol"),
                           .root = read_root(arguments),
                           .run = read_run_options(arguments)};
  Report report(arguments, "--branch");
  report.watch(options.run);
  std::vector<Row> rows;
  std::vector<Row> branches;
  std::vector<Row> last;
  for (const Threshold& result : find_thresholds(points, options)) {
    rows.push_back(to_row(result));
    // The transitions of one point lie on one branch.
    std::vector<Row> branch = branch_rows(result);
    if (branch.empty() || branch == last) continue;
    branches.insert(branches.end(), branch.begin(), branch.end());
    last = std::move(branch);
  }
  return report.finish(rows, branches);
}

}  // namespace

Command threshold_command() {
  const std::string group = "Options";
  return {
      "threshold", "Find where a transition is, with an error bar",
      "  cavity threshold coloring --q 4 --vary poisson\n"
      "  cavity threshold potts --q 5,7,10,15 --children 2\n"
      "  cavity threshold potts --q 4 --children 9 --antiferro --tol 5e-6\n"
      "  cavity threshold coloring --q 3:6 --vary degree --kind clustering,condensation\n"
      "  cavity threshold nae --arity 5 --kind clustering,rigidity\n"
      "  cavity threshold channel --matrix channel.csv --children 3",
      join({point_options(),
            {{"--kind", "KINDS",
              "reconstruction (default; also clustering), condensation, kesten-stigum, rigidity",
              group},
             vary_option(),
             root_option(),
             {"--tol", "NUMBER", "The wanted standard error (default: 1e-4 of the value)", group},
             {"--branch", "FILE", "Write the traced curve of fixed points, as CSV", "Output"}},
            run_options(),
            output_options()}),
      run};
}

}  // namespace cavity::program
