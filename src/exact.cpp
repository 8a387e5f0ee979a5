#include "src/instances.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  Report report(arguments);
  const InstanceRequest request = read_instance_request(arguments);
  RunOptions options;
  report.watch(options, false);
  const std::vector<Inference> results = exact(request.points, request.on, options);
  return report_inferences(arguments, report, to_rows(results), results);
}

}  // namespace

Command exact_command() {
  return {"exact", "Exact log Z and marginals of an instance of small width",
          "  cavity exact ising --beta 0.44 --grid 12\n"
          "  cavity exact --factors formula.cnf --marginals marginals.csv",
          join({instance_options(), plot_options()}), run};
}

}  // namespace cavity::program
