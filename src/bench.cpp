#include "cavity/bench.hpp"

#include <csignal>

#include "src/options.hpp"
#include "src/report.hpp"

namespace cavity::program {
namespace {

int run(const Arguments& arguments) {
  BenchOptions options{.run = read_run_options(arguments)};
  options.seconds = arguments.number("--seconds").value_or(options.seconds);
  Report report(arguments);
  report.watch(options.run);
  // A benchmark has no estimate to stop with.
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  std::vector<Row> rows;
  for (const Timing& timing : bench(options)) rows.push_back(to_row(timing));
  return report.finish(rows);
}

}  // namespace

Command bench_command() {
  return {
      "bench", "Time every available backend beside the reference",
      "  cavity bench\n  cavity bench --population 16384 --backend cpu --threads 1",
      join({{{"--seconds", "NUMBER", "Time for each case on each backend (default: 1)", "Options"}},
            without(run_options(), {"--checkpoint", "--max-time"}),
            output_options()}),
      run};
}

}  // namespace cavity::program
