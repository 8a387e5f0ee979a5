#include "cavity/reproduce.hpp"

#include "host/io/text.hpp"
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
  std::vector<Row> items{{{"name", lower_case(*name)}}};
  if (lower_case(*name) == "all") {
    items.clear();
    for (const Reproducible& item : reproducibles()) items.push_back({{"name", item.name}});
  }
  rows = report.solve(items, options, false, [&](std::span<const std::size_t> left) {
    std::vector<Row> found;
    for (std::size_t i = 0; i < left.size(); ++i) {
      RunOptions own = options;
      own.finished = [&](std::size_t, const std::vector<Row>& done) { options.finished(i, done); };
      for (const Comparison& one : reproduce(std::get<std::string>(items[left[i]][0].second), own))
        found.push_back(to_row(one));
    }
    return found;
  });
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
