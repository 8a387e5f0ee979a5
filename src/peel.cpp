#include "cavity/errors.hpp"
#include "cavity/xorsat.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments, name_of(Xorsat{}));
  Report report(arguments, {"--dump"});
  if (arguments.text("--samples") && arguments.text("--replicas"))
    throw InputError("--replicas is another name for --samples; give one");
  PeelOptions options{
      .samples = arguments.small_integer(arguments.text("--replicas") ? "--replicas" : "--samples"),
      .keep_samples = arguments.text("--dump").has_value(),
      .run = read_run_options(arguments)};
  options.run.replicas.reset();
  report.watch(options.run);
  std::vector<Row> samples;
  const std::vector<Row> rows =
      report.solve(points, options.run, false, [&](std::span<const Point> left) {
        std::vector<Row> found;
        for (const Peeling& result : peel(left, options)) {
          found.push_back(to_row(result));
          append(samples, sample_rows(result));
        }
        return found;
      });
  return report.finish(rows, {samples}, [&] { return collapse_figure(rows); });
}

}  // namespace

Command peel_command() {
  return {
      "peel", "The cores of random hypergraphs, beside the finite-size prediction",
      "  cavity peel --arity 3 --equations 1000,4000 --alpha 0.78:0.86:9 --samples 1000\n"
      "  cavity peel --arity 3 --equations 1e4 --variables 12217 --samples 500 --dump cores.csv",
      join({parameter_options({"arity", "equations", "variables", "alpha"}),
            {{"--samples", "N", "Hypergraphs at each point (default: 100 to 100,000, by size)",
              "Options"},
             {"--dump", "FILE", "Write each sample's core and onset, as CSV", "Output"}},
            without(run_options(), {"--population"}),
            plot_options()}),
      run};
}

}  // namespace cavity::program
