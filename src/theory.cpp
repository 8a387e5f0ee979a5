#include "cavity/theory.hpp"

#include <algorithm>

#include "cavity/bounds.hpp"
#include "cavity/errors.hpp"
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

/// The options of an Ising model that a closed form takes.
std::vector<Option> ising_options(const std::vector<std::string>& names) {
  std::vector<Option> options = point_options(Parameter::Use::instance);
  std::erase_if(options, [&](const Option& option) {
    return option.name != "--beta" && option.name != "--temperature" &&
           std::ranges::count(names, option.name) == 0;
  });
  return options;
}

std::vector<Point> ising_points(Arguments arguments) {
  arguments.given["model"] = "ising";
  return read_points(arguments, Parameter::Use::instance);
}

int run_curie_weiss(const Arguments& arguments) {
  const Report report(arguments, "--histogram");
  if (report.wants_side_file() && !arguments.text("--n")) throw InputError("--histogram needs --n");
  std::vector<Row> rows;
  std::vector<Row> histogram;
  for (const Point& point : ising_points(arguments)) {
    const CurieWeiss result = curie_weiss(point.model, point.ensemble);
    rows.push_back(to_row(result));
    if (report.wants_side_file())
      std::ranges::move(histogram_rows(result), std::back_inserter(histogram));
  }
  return report.finish(rows, histogram);
}

int run_tree(const Arguments& arguments, bool finite) {
  if (finite && !arguments.text("--tree-depth"))
    throw InputError("--tree-depth is needed: the generations below the root");
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : ising_points(arguments))
    rows.push_back(to_row(regular_tree(point.model, point.ensemble)));
  return report.finish(rows);
}

int run_annealed(const Arguments& arguments) {
  const std::vector<double> shares = parse_scan(arguments.text("--u").value_or("0:1:21"), "--u");
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : ising_points(arguments)) {
    for (const double u : shares) rows.push_back(to_row(annealed(point.model, point.ensemble, u)));
  }
  return report.finish(rows);
}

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

}  // namespace

std::vector<Command> theory_commands() {
  return {
      {"theory curie-weiss", "The Ising model on the complete graph, in the limit or at --n spins",
       "  cavity theory curie-weiss --beta 0.5:1.5:11\n"
       "  cavity theory curie-weiss --beta 1.5 --n 100 --histogram law.csv",
       join({ising_options({"--field", "--n"}),
             {{"--histogram", "FILE", "Write the law of the magnetization, as CSV", "Output"}},
             output_options()}),
       run_curie_weiss},
      {"theory finite-tree", "The Ising model on a regular tree with free leaves",
       "  cavity theory finite-tree --degree 3 --beta 0.4 --field 0.1 --tree-depth 1:5",
       join({ising_options({"--field", "--degree", "--children", "--tree-depth"}),
             output_options()}),
       [](const Arguments& arguments) { return run_tree(arguments, true); }},
      {"theory canopy", "The limit of that tree, in which most vertices are near the leaves",
       "  cavity theory canopy --degree 3 --beta 0.8 --field 0:0.2:5",
       join({ising_options({"--field", "--degree", "--children"}), output_options()}),
       [](const Arguments& arguments) { return run_tree(arguments, false); }},
      {"theory annealed",
       "The annealed free entropy of a regular graph at a given share of minus spins",
       "  cavity theory annealed --degree 3 --beta 0.8 --u 0:1:21",
       join({ising_options({"--degree", "--children"}),
             {{"--u", "NUMBERS", "The share of minus spins (default: 21 points from 0 to 1)",
               "Options"}},
             output_options()}),
       run_annealed},
      variational_command()};
}

}  // namespace cavity::program
