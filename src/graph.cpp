#include <iostream>

#include "cavity/errors.hpp"
#include "src/instances.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

std::vector<Option> target_options() {
  return {{"--to", "FILE", "Write the instance here; the ending gives the format", "Output"},
          {"--to-format", "NAME", "The format, as for --file-format", "Output"},
          {"--force", "", "Replace files that exist", "Output"},
          {"--quiet", "", "Nothing on standard error but errors", "Output"}};
}

std::vector<Option> source_options() {
  return {{"file", "FILE", "A graph or a factor graph", "Positionals"},
          file_format_option(),
          graph_columns_option(),
          {"--multigraph", "", "Keep self-loops and repeated edges", "Instance"}};
}

std::string read_target(const Arguments& arguments) {
  const std::optional<std::string> file = arguments.text("--to");
  if (!file) throw InputError("--to is needed: the file to write");
  check_writable(arguments, "--to", *file);
  return *file;
}

Instance read_source(const Arguments& arguments) {
  const std::optional<std::string> file = arguments.text("file");
  if (!file) throw InputError("name the file to read");
  return read_instance(*file, read_read_options(arguments));
}

int run_generate(const Arguments& arguments) {
  const std::vector<Point> points =
      read_points(arguments, arguments.text("--arity") ? name_of(Ksat{}) : name_of(Ising{}));
  if (points.size() > 1)
    throw InputError("--to takes one instance, so give one value for each option");
  if (arguments.text("--couplings") || arguments.text("--random-field")) {
    throw InputError(
        "random couplings and fields are not written; give them to the command that reads the "
        "file");
  }
  const std::string target = read_target(arguments);
  const std::optional<std::string> truth = arguments.text("--truth");
  if (truth) check_writable(arguments, "--truth", *truth);
  const Instance instance = generate(points.front(), read_seed(arguments, "--graph-seed"));
  if (truth && instance.planted.empty())
    throw InputError("--truth needs planted states; give sbm or --planted");
  write_instance(target, instance, read_file_format(arguments, "--to-format"));
  if (truth) write_truth(*truth, instance);
  return exit_status::ok;
}

int run_info(const Arguments& arguments) {
  const Report report(arguments);
  const std::optional<int> least_degree = arguments.small_integer("--core");
  const std::optional<std::string> members = arguments.text("--members");
  const std::optional<std::string> colors = arguments.text("--color");
  if ((members || colors) && !least_degree) throw InputError("--members and --color need --core");
  if (members) check_writable(arguments, "--members", *members);
  if (colors) check_writable(arguments, "--color", *colors);
  const Instance instance = read_source(arguments);
  if (colors && instance.graph() == nullptr) throw InputError("--color needs a graph");
  const GraphInfo info = graph_info(instance, arguments.small_integer("--radius").value_or(2));
  if (!least_degree) return report.finish(std::vector<Row>{to_row(info)});

  const Core core = find_core(instance, *least_degree);
  std::vector<Row> rows{to_row(info, core)};
  if (members) write_states(*members, instance, core.members);
  if (colors && core.coloring.empty()) {
    std::cerr << (core.vertices > 0 ? "The core is not empty" : "The graph has a self-loop")
              << ", so peeling finds no coloring.\n";
    rows.front().back().second = to_string(Status::not_converged);
  } else if (colors) {
    write_states(*colors, instance, core.coloring);
  }
  return report.finish(rows);
}

int run_convert(const Arguments& arguments) {
  const std::string target = read_target(arguments);
  write_instance(target, read_source(arguments), read_file_format(arguments, "--to-format"));
  return exit_status::ok;
}

}  // namespace

std::vector<Command> graph_commands() {
  return {
      {"graph generate", "Write a random or regular instance",
       "  cavity graph generate --degree 3 --n 1e6 --to regular.txt\n"
       "  cavity graph generate sbm --q 2 --cin 7 --cout 1 --n 1e4 --to blocks.csv --truth "
       "groups.csv\n"
       "  cavity graph generate ksat --arity 3 --alpha 4.2 --n 1000 --to formula.cnf\n"
       "  cavity graph generate xorsat --arity 6 --degree 3 --n 1008 --zero-sums --to code.alist",
       join({point_options(Calculation::instance, {"couplings", "random-field"}),
             {{"--graph-seed", "N",
               "The same seed gives every command the same instance (default: 1)", "Instance"},
              {"--truth", "FILE", "Write the planted states here, as CSV", "Output"}},
             target_options()}),
       run_generate},
      {"graph info", "Count a file's vertices, edges and components, and see how tree-like it is",
       "  cavity graph info network.csv --radius 3\n"
       "  cavity graph info network.csv --core 4 --color colors.csv",
       join({source_options(),
             {{"--radius", "N", "Of the balls that must be trees (default: 2)", "Options"},
              {"--core", "Q", "Find the largest part in which every degree is at least Q",
               "Options"},
              {"--members", "FILE", "Write which vertices are in that core, as CSV", "Output"},
              {"--color", "FILE", "If that core is empty, write a coloring with Q colors, as CSV",
               "Output"}},
             output_options()}),
       run_info},
      {"graph convert", "Write a file in another format",
       "  cavity graph convert network.mtx --to network.csv",
       join({source_options(), target_options()}), run_convert}};
}

}  // namespace cavity::program
