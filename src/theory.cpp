#include "cavity/theory.hpp"

#include <cmath>

#include "cavity/bounds.hpp"
#include "cavity/errors.hpp"
#include "cavity/xorsat.hpp"
#include "host/io/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run_variational(const Arguments& arguments) {
  const std::vector<Point> points =
      read_points(arguments, first_model_for(arguments, Calculation::reconstruction));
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
std::vector<Option> ising_options(const std::vector<std::string_view>& names) {
  return join({parameter_options({"beta", "temperature"}), parameter_options(names)});
}

int run_curie_weiss(const Arguments& arguments) {
  const Report report(arguments, {"--histogram"});
  if (arguments.text("--histogram").has_value() && !arguments.text("--n"))
    throw InputError("--histogram needs --n");
  std::vector<Row> rows;
  std::vector<Row> histogram;
  const std::vector<Point> points = read_points(arguments, name_of(Ising{}));
  const bool with_law = arguments.text("--histogram") ||
                        (arguments.text("--plot") && points.size() == 1 && arguments.text("--n"));
  for (const Point& point : points) {
    const CurieWeiss result = curie_weiss(point.model, point.ensemble);
    rows.push_back(to_row(result));
    if (with_law) append(histogram, histogram_rows(result));
  }
  return report.finish(rows, {histogram},
                       [&] { return with_law ? histogram_figure(histogram) : scan_figure(rows); });
}

int run_tree(const Arguments& arguments, bool finite) {
  if (finite && !arguments.text("--tree-depth"))
    throw InputError("--tree-depth is needed: the generations below the root");
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : read_points(arguments, name_of(Ising{})))
    rows.push_back(to_row(regular_tree(point.model, point.ensemble)));
  return report.finish(rows);
}

int run_annealed(const Arguments& arguments) {
  const std::vector<double> shares = parse_scan(arguments.text("--u").value_or("0:1:21"), "--u");
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : read_points(arguments, name_of(Ising{}))) {
    for (const double u : shares) rows.push_back(to_row(annealed(point.model, point.ensemble, u)));
  }
  return report.finish(rows);
}

int arity_of(const Point& point) {
  if (!point.get("arity")) throw InputError("--arity is needed: the variables in an equation");
  const double arity = point.get("arity").value_or(0);
  if (arity < 3 || arity > 64 || arity != std::floor(arity))
    throw InputError("--arity must be an integer from 3 to 64 here");
  return static_cast<int>(arity);
}

int run_xorsat(const Arguments& arguments) {
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : read_points(arguments, name_of(Xorsat{}))) {
    const int arity = arity_of(point);
    const std::optional<double> alpha = point.get("alpha");
    rows.push_back(to_row(xorsat_constants(arity),
                          alpha ? std::optional(xorsat_core(arity, *alpha)) : std::nullopt));
  }
  return report.finish(rows);
}

int run_peeling(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("--theta");
  const std::vector<double> times = text ? parse_scan(*text, "--theta") : std::vector<double>();
  const Report report(arguments);
  std::vector<Row> rows;
  for (const Point& point : read_points(arguments, name_of(Xorsat{}))) {
    for (const PeelingState& state : peeling_trajectory(arity_of(point), point.get("alpha"), times))
      rows.push_back(to_row(state));
  }
  return report.finish(rows);
}

Command variational_command() {
  return {"theory variational", "The complexity of the trial laws behind the variational bound",
          "  cavity theory variational potts --q 4 --children 9 --eps 0.995\n"
          "  cavity theory variational coloring --q 6 --children 18,19 --mu 0:0.3:31",
          join({point_options(Calculation::bounds, {"couplings", "random-field"}),
                {{"--mu", "NUMBERS",
                  "The weight off the likeliest state (default: 21 points from 0 to 1 - 1/q)",
                  "Options"}},
                plot_options()}),
          run_variational};
}

}  // namespace

std::vector<Command> theory_commands() {
  return {
      {"theory curie-weiss", "The Ising model on the complete graph, in the limit or at --n spins",
       "  cavity theory curie-weiss --beta 0.5:1.5:11\n"
       "  cavity theory curie-weiss --beta 1.5 --n 100 --histogram law.csv",
       join({ising_options({"field", "n"}),
             {{"--histogram", "FILE", "Write the law of the magnetization, as CSV", "Output"}},
             plot_options()}),
       run_curie_weiss},
      {"theory finite-tree", "The Ising model on a regular tree with free leaves",
       "  cavity theory finite-tree --degree 3 --beta 0.4 --field 0.1 --tree-depth 1:5",
       join({ising_options({"field", "degree", "children", "tree-depth"}), plot_options()}),
       [](const Arguments& arguments) { return run_tree(arguments, true); }},
      {"theory canopy", "The limit of that tree, in which most vertices are near the leaves",
       "  cavity theory canopy --degree 3 --beta 0.8 --field 0:0.2:5",
       join({ising_options({"field", "degree", "children"}), plot_options()}),
       [](const Arguments& arguments) { return run_tree(arguments, false); }},
      {"theory annealed",
       "The annealed free entropy of a regular graph at a given share of minus spins",
       "  cavity theory annealed --degree 3 --beta 0.8 --u 0:1:21",
       join({ising_options({"degree", "children"}),
             {{"--u", "NUMBERS", "The share of minus spins (default: 21 points from 0 to 1)",
               "Options"}},
             plot_options()}),
       run_annealed},
      variational_command(),
      {"theory xorsat", "The thresholds, the core and the scaling constants of random XORSAT",
       "  cavity theory xorsat --arity 3:6\n"
       "  cavity theory xorsat --arity 3 --alpha 0.8:0.95:4",
       join({parameter_options({"arity", "alpha"}), plot_options()}), run_xorsat},
      {"theory peeling", "The mean and the covariance of the degrees as a hypergraph is peeled",
       "  cavity theory peeling --arity 3 --alpha 0.8",
       join({parameter_options({"arity", "alpha"}),
             {{"--theta", "NUMBERS",
               "The share of the equations that is peeled (default: 21 points, up to where it "
               "stops)",
               "Options"}},
             plot_options()}),
       run_peeling}};
}

}  // namespace cavity::program
