#include "cavity/symmetric.hpp"
#include "host/io/text.hpp"
#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  const std::vector<Point> points = read_points(arguments);
  std::vector<Boundary> starts;
  const std::string text = arguments.text("--start").value_or("auto");
  for (const std::string_view word : split(text, ","))
    starts.push_back(static_cast<Boundary>(choose("--start", word, {"auto", "free", "plus"})));
  SymmetricOptions options{.depth = arguments.small_integer("--depth"),
                           .run = read_run_options(arguments)};
  Report report(arguments);
  report.watch(options.run);
  std::vector<Row> names;
  for (const Point& point : points) {
    for (const Boundary start : starts)
      names.emplace_back(to_row(point)).emplace_back("start", to_string(start));
  }
  const std::vector<Row> rows =
      report.solve(names, options.run, false, [&](std::span<const std::size_t> left) {
        std::vector<Row> found(left.size());
        for (std::size_t start = 0; start < starts.size(); ++start) {
          std::vector<Point> own;
          std::vector<std::size_t> places;
          for (std::size_t i = 0; i < left.size(); ++i) {
            if (left[i] % starts.size() != start) continue;
            own.push_back(points[left[i] / starts.size()]);
            places.push_back(i);
          }
          SymmetricOptions from = options;
          from.start = starts[start];
          from.run.finished = [&](std::size_t i, const std::vector<Row>& row) {
            options.run.finished(places[i], row);
          };
          for (std::size_t i = 0; const SymmetricSolution& result : replica_symmetric(own, from))
            found[places[i++]] = to_row(result);
        }
        return found;
      });
  return report.finish(rows);
}

}  // namespace

Command rs_command() {
  return {"rs", "Find the replica-symmetric solution, or run a code's density evolution",
          "  cavity rs ising --poisson 3 --beta 0.2:0.6:9 --field 0.1\n"
          "  cavity rs potts --q 10 --degree 3 --beta 2 --start free,plus\n"
          "  cavity rs ksat --arity 3 --alpha 3:4:5\n"
          "  cavity rs ldpc --degree 3 --arity 6 --medium bsc --noise 0.08,0.09",
          join({point_options(Calculation::replica_symmetric),
                {{"--start", "NAMES",
                  "The leaves: free, plus, or auto (default) for the solution that a graph is in",
                  "Options", "auto"},
                 {"--depth", "N", "Report on the root of a tree of this depth", "Options"}},
                run_options(),
                plot_options()}),
          run};
}

}  // namespace cavity::program
