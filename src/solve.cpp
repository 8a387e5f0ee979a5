#include <iostream>

#include "cavity/errors.hpp"
#include "cavity/xorsat.hpp"
#include "src/instances.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments, name_of(Xorsat{}));
  const std::optional<std::string> file = arguments.text("file");
  const bool sized = !points.front().model.values.empty() || !points.front().ensemble.empty();
  if (file.has_value() == sized)
    throw InputError(
        "give either a file, or --arity and two of --equations, --variables and --alpha");
  if (arguments.text("--seed") && arguments.text("--graph-seed"))
    throw InputError("--seed is another name for --graph-seed here; give one");
  const std::uint64_t seed =
      read_seed(arguments, arguments.text("--seed") ? "--seed" : "--graph-seed");
  const std::optional<std::string> target = arguments.text("--solution");
  if (target && points.size() > 1) throw InputError("--solution is of one system, so scan nothing");
  if (target) check_writable(arguments, "--solution", *target);
  const Report report(arguments);

  std::vector<Row> rows;
  for (const Point& point : points) {
    const Instance instance =
        file ? read_instance(*file, read_read_options(arguments)) : generate_system(point, seed);
    const LinearSolution found = solve_linear(instance);
    Row& row = rows.emplace_back(to_row(found));
    if (const std::optional<double> arity = point.get("arity"))
      row.emplace(row.begin(), "arity", static_cast<std::int64_t>(*arity));
    if (target && found.satisfiable) write_states(*target, instance, found.values);
    if (target && !found.satisfiable) std::cerr << "There is no solution to write.\n";
  }
  return report.finish(rows);
}

}  // namespace

Command solve_command() {
  return {"solve", "The rank and a solution of a linear system over GF(2)",
          "  cavity solve --arity 3 --equations 1e4 --alpha 0.9 --solution values.csv\n"
          "  cavity solve --arity 6 --degree 3 --variables 1008\n"
          "  cavity solve system.cnf",
          join({{{"file", "FILE", "XOR lines of DIMACS CNF, or alist", "Positionals"},
                 file_format_option(),
                 {"--graph-seed", "N", "Of a generated system (default: 1)", "Instance"},
                 {"--seed", "N", "The same", "Instance"},
                 {"--solution", "FILE", "Write one solution, as CSV", "Output"}},
                parameter_options({"arity", "equations", "variables", "alpha", "degree"}),
                output_options()}),
          run};
}

}  // namespace cavity::program
