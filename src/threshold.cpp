#include "cavity/threshold.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/io/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

/// In the order of `Kind`, and then another name for the first.
std::vector<std::string> kind_names() {
  std::vector<std::string> names;
  for (int kind = 0; kind <= static_cast<int>(Kind::decoding); ++kind)
    names.push_back(to_string(static_cast<Kind>(kind)));
  names.emplace_back("clustering");
  return names;
}

std::vector<Kind> read_kinds(const std::string& text) {
  const std::vector<std::string> names = kind_names();
  std::vector<Kind> kinds;
  for (const std::string_view word : split(text, ",")) {
    kinds.push_back(static_cast<Kind>(choose("--kind", word, names) % (names.size() - 1)));
  }
  return kinds;
}

std::string spell_kinds(const Arguments& arguments, const std::string& text) {
  if (text.empty()) return to_string(default_kind(named_model(arguments)));
  std::vector<std::string> names;
  for (const Kind kind : read_kinds(text)) names.push_back(to_string(kind));
  return fmt::to_string(fmt::join(names, ","));
}

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  const std::optional<std::string> kinds = arguments.text("--kind");
  ThresholdOptions options{.kinds = kinds ? read_kinds(*kinds) : std::vector<Kind>(),
                           .vary = arguments.text("--vary").value_or(""),
                           .tolerance = arguments.number("--tol"),
                           .root = read_root(arguments),
                           .run = read_run_options(arguments)};
  Report report(arguments, {"--branch"});
  report.watch(options.run);
  std::vector<Row> branches;
  // A plot shows the branches, unless it has a number to draw the thresholds against.
  const auto same_numbers = [&](const Point& point) {
    return std::ranges::all_of(parameters(point.model), [&](const Parameter& one) {
      return one.type > Parameter::Type::real || point.get(one.name) == points[0].get(one.name);
    });
  };
  const bool details = arguments.text("--plot") && std::ranges::all_of(points, same_numbers);
  const std::vector<Row> rows =
      report.solve(points, options.run, details, [&](std::span<const Point> left) {
        std::vector<Row> found;
        std::vector<Row> last;
        for (const Threshold& result : find_thresholds(left, options)) {
          found.push_back(to_row(result));
          // The transitions of one point lie on one branch.
          std::vector<Row> branch = branch_rows(result);
          if (branch.empty() || branch == last) continue;
          branches.insert(branches.end(), branch.begin(), branch.end());
          last = std::move(branch);
        }
        return found;
      });
  return report.finish(rows, {branches}, [&] { return threshold_figure(rows, branches); });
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
      "  cavity threshold ksat --arity 4 --kind clustering,condensation,satisfiability --tol 0.01\n"
      "  cavity threshold potts --q 10 --degree 3 --vary beta --kind spinodal,coexistence\n"
      "  cavity threshold ising --couplings pm --field 0.2 --poisson 3 --kind spin-glass\n"
      "  cavity threshold ldpc --degree 3 --arity 6 --medium bec,bsc,awgn\n"
      "  cavity threshold channel --matrix channel.csv --children 3",
      join({point_options(Calculation::threshold),
            {{"--kind", "KINDS",
              fmt::format("One or more of {} (default: reconstruction, or clustering)",
                          fmt::join(kind_names(), ", ")),
              group, "", spell_kinds},
             vary_option(),
             root_option(),
             {"--tol", "NUMBER",
              "The wanted standard error (default: 1e-4 of the value; of a field 1e-3, of a "
              "fugacity 5e-3)",
              group},
             {"--branch", "FILE", "Write the traced curve of fixed points, as CSV", "Output"}},
            run_options(),
            plot_options()}),
      run};
}

}  // namespace cavity::program
