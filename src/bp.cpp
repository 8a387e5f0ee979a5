#include "cavity/errors.hpp"
#include "src/instances.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  if (arguments.text("--population"))
    throw InputError("--population does not apply to bp; --replicas gives more starts");
  Report report(arguments);
  InstanceRequest request = read_instance_request(arguments);
  BpOptions options{.on = std::move(request.on),
                    .start = static_cast<Start>(arguments.choice(
                        "--start", {"auto", "uniform", "random", "positive", "planted"})),
                    .precision = static_cast<Precision>(
                        arguments.choice("--precision", {"auto", "float", "double"})),
                    .damping = arguments.number("--damping"),
                    .tolerance = arguments.number("--tol"),
                    .max_iterations = arguments.small_integer("--max-iterations"),
                    .tap = arguments.text("--tap").has_value(),
                    .run = read_run_options(arguments)};
  report.watch(options.run, !options.tap);
  const bool details =
      options.on.keep_marginals || options.on.keep_factor_marginals || !options.on.local.empty();
  std::vector<Inference> results;
  const std::vector<Row> rows =
      report.solve(request.points, options.run, details, [&](std::span<const Point> left) {
        return to_rows(results = belief_propagation(left, options));
      });
  return report_inferences(arguments, report, rows, results);
}

}  // namespace

Command bp_command() {
  const std::string group = "Options";
  return {
      "bp", "Belief propagation and the Bethe free entropy on one instance",
      "  cavity bp ising --beta 0.4 --field 0.1 --degree 3 --n 1e5\n"
      "  cavity bp sbm --q 2 --cin 7 --cout 1 --n 1e5\n"
      "  cavity bp potts --q 3 --beta 1:2:5 --graph network.csv --replicas 8\n"
      "  cavity bp --factors model.uai --evidence model.evid --marginals marginals.csv\n"
      "  cavity bp ising --beta 0.8 --field 0.3 --complete --n 1000 --couplings gaussian --tap",
      join(
          {instance_options(),
           {{"--start", "NAME",
             "uniform, random, positive or planted (default: positive for a ferromagnet, else "
             "random)",
             group, "auto"},
            {"--damping", "NUMBER",
             "The share of each old message that is kept (default: it adapts)", group},
            {"--precision", "NAME", "float or double (default: float where it gives five digits)",
             group, "auto"},
            {"--tol", "NUMBER", "The residual to stop at (default: just above rounding)", group},
            {"--max-iterations", "N",
             "Give up after this many sweeps (default: 10,000; fewer for a large instance)", group},
            {"--tap", "", "Solve the TAP equations instead", group}},
           run_options(),
           plot_options()}),
      run};
}

}  // namespace cavity::program
