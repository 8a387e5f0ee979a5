#include "cavity/sample.hpp"

#include <cmath>

#include "cavity/errors.hpp"
#include "host/io/text.hpp"
#include "src/instances.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

std::vector<int> read_radii(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.text("--point-to-set");
  if (!text) return {};
  std::vector<int> radii;
  for (const double radius : parse_scan(*text, "--point-to-set")) {
    if (radius != std::floor(radius) || std::abs(radius) > 1e9)
      throw InputError("--point-to-set takes whole radii, as in 1:6");
    radii.push_back(static_cast<int>(radius));
  }
  return radii;
}

int run(const Arguments& arguments) {
  Report report(arguments, {"--histogram", "--types"});
  InstanceRequest request = read_instance_request(arguments);
  const bool alone = request.points.size() == 1 && request.on.instances == 1;
  SampleOptions options{
      .on = std::move(request.on),
      .dynamics =
          static_cast<Dynamics>(arguments.choice("--dynamics", {"heat-bath", "metropolis"})),
      .start = static_cast<SampleStart>(
          arguments.choice("--start", {"auto", "random", "ordered", "planted"})),
      .global_flip = arguments.text("--global-flip").has_value(),
      .sweeps = arguments.small_integer("--sweeps"),
      .warmup = arguments.small_integer("--warmup"),
      .keep_histogram = arguments.text("--histogram") || (arguments.text("--plot") && alone),
      .keep_types = arguments.text("--types").has_value(),
      .radii = read_radii(arguments),
      .run = read_run_options(arguments)};
  report.watch(options.run);
  std::vector<Row> histogram;
  std::vector<Row> types;
  const std::vector<Row> rows = report.solve(
      request.points, options.run, options.keep_histogram, [&](std::span<const Point> left) {
        std::vector<Row> found;
        for (const Sampling& result : sample(left, options)) {
          append(found, to_rows(result));
          append(histogram, histogram_rows(result));
          append(types, type_rows(result));
        }
        return found;
      });
  return report.finish(rows, {histogram, types}, [&] {
    if (!options.radii.empty()) return point_to_set_figure(rows);
    return options.keep_histogram ? histogram_figure(histogram) : scan_figure(rows);
  });
}

}  // namespace

Command sample_command() {
  const std::string group = "Options";
  return {
      "sample", "Glauber dynamics of many replicas on one instance",
      "  cavity sample ising --beta 0.4 --field 0.1 --degree 3 --n 1e4\n"
      "  cavity sample ising --beta 1.2 --complete --n 50 --histogram law.csv\n"
      "  cavity sample ising --beta 0.7 --degree 3 --n 1e4 --point-to-set 1:6\n"
      "  cavity sample coloring --q 5 --poisson 6 --n 1000 --dynamics metropolis",
      without(
          join(
              {instance_options(Calculation::sampling),
               {{"--dynamics", "NAME", "heat-bath (default) or metropolis", group, "heat-bath"},
                {"--start", "NAME",
                 "random, ordered or planted (default: half random, half ordered)", group, "auto"},
                {"--global-flip", "", "Flip or shift all states at random after each sweep", group},
                {"--sweeps", "N", "Measured sweeps (default: doubled until equilibrated)", group},
                {"--warmup", "N", "Sweeps before those (default: as many)", group, "",
                 [](const Arguments& arguments, const std::string& text) {
                   return text.empty() ? arguments.text("--sweeps").value_or("") : text;
                 }},
                {"--point-to-set", "RADII",
                 "A row for each radius: what the vertices that far away know of one", group},
                {"--histogram", "FILE", "Write the law of the magnetization, as CSV", "Output"},
                {"--types", "FILE", "Write the two-replica type of each pair, as CSV", "Output"}},
               run_options(),
               plot_options()}),
          {"--factors", "--evidence", "--marginals", "--factor-marginals", "--local",
           "--local-marginals", "--population", "--zero-sums"}),
      run};
}

}  // namespace cavity::program
