#include "cavity/reproduce.hpp"

#include "cavity/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  Report report(arguments);
  std::vector<Row> rows;
  const std::optional<std::string> name = arguments.text("name");
  if (!name) {
    for (const auto& [item, summary] : reproducibles())
      rows.push_back({{"name", item}, {"what", summary}});
    return report.finish(rows);
  }
  RunOptions options = read_run_options(arguments);
  report.watch(options);
  for (const Comparison& one : reproduce(lower_case(*name), options)) rows.push_back(to_row(one));
  return report.finish(rows, {}, [&] { return comparison_figure(rows); });
}

}  // namespace

Command reproduce_command() {
  return {
      "reproduce", "Compute a published table or figure, and compare",
      "  cavity reproduce\n  cavity reproduce table2\n  cavity reproduce figure4 --plot "
      "information.svg",
      join({{{"name", "NAME", "Which one, or all. Without it, they are listed.", "Positionals"}},
            run_options(),
            plot_options()}),
      run};
}

}  // namespace cavity::program
