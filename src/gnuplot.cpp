// Draws a figure with gnuplot.
#include "src/figures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <set>
#include <sstream>

#include "cavity/errors.hpp"
#include "cavity/files.hpp"
#include "host/io/text.hpp"
#include "src/formats.hpp"

namespace cavity::program {
namespace {

/// Okabe and Ito's, which the color-blind can tell apart.
constexpr std::array colors{"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                            "#E69F00", "#56B4E9", "#000000"};
constexpr std::size_t most_in_key = 12;

/// gnuplot runs `…` and expands @… before it reads escapes, so nothing is left for it to run.
/// Every version reads an escape of three octal digits, if no digit follows it.
std::string literal(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char byte : valid_utf8(text))
    quoted += fmt::format("\\{:03o}", byte < 32 ? ' ' + 0U : byte);
  return quoted + '"';
}

std::string style_of(const Series& series, std::size_t number) {
  const std::string color = fmt::format("lc rgb '{}'", colors.at(number % colors.size()));
  switch (series.style) {
    case Series::Style::joined:
      return fmt::format("using 1:2:4 with yerrorlines pt 7 ps 0.5 {}", color);
    case Series::Style::points:
      return fmt::format("using 1:2:3:4 with xyerrorbars pt 6 ps 0.9 {}", color);
    case Series::Style::curve:
      return fmt::format("using 1:2 with lines dt 2 lw 1.5 {}", color);
    case Series::Style::solid:
      return fmt::format("using 1:2 with lines lw 1.5 lc rgb '{}'", colors[0]);
    case Series::Style::dashed:
      return fmt::format("using 1:2 with lines dt 2 lw 1.5 lc rgb '{}'", colors[0]);
    default:
      return fmt::format("using 1:2:3:4 with xyerrorbars pt 13 ps 1.5 {}", color);
  }
}

std::string script_of(const Panel& panel) {
  std::string data;
  // A few whole numbers get no ticks between them.
  std::set<double> places;
  std::vector<std::string> plots;
  for (const Series& series : panel.series) {
    if (series.samples.empty()) continue;
    plots.push_back(fmt::format("'-' {} title {}", style_of(series, &series - panel.series.data()),
                                literal(series.name)));
    for (std::size_t i = 0; i < series.samples.size(); ++i) {
      const auto [x, y] = series.samples[i];
      // A blank line lifts the pen.
      const bool apart = series.style >= Series::Style::solid && i > 0 && i % 2 == 0 &&
                         y != series.samples[i - 1].y;
      data += fmt::format("{}{} {} {} {}\n", apart ? "\n" : "", x.value, y.value, x.error, y.error);
      places.insert(x.value);
    }
    data += "e\n";
  }
  const bool whole = !places.empty() && *places.rbegin() - *places.begin() < 8 &&
                     std::ranges::all_of(places, [](double x) { return x == std::floor(x); });
  return fmt::format(
      "set xtics {}\nset xlabel {}\nset ylabel {}\nset key {}\nplot {}\n{}",
      whole ? "1" : "autofreq", literal(panel.x_label), literal(panel.y_label),
      plots.size() <= most_in_key ? "on" : "off",
      plots.empty() ? "[0:1] [0:1] 2 title 'no results'" : fmt::to_string(fmt::join(plots, ", ")),
      data);
}

/// Memory with a file's interface, for a child's standard streams.
class Stream {
 public:
  Stream() = default;
  ~Stream() { close(descriptor); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] std::string name() const { return fmt::format("/proc/self/fd/{}", descriptor); }
  [[nodiscard]] std::string contents() const {
    return (std::ostringstream() << std::ifstream(name(), std::ios::binary).rdbuf()).str();
  }

  int descriptor = memfd_create("gnuplot", MFD_CLOEXEC);
};

std::string run_gnuplot(const std::string& script) {
  const std::array<Stream, 3> streams;
  write_bytes(streams[0].name(), script);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, streams.at(i).descriptor, i);
  std::array<std::string, 2> words{"gnuplot", "--default-settings"};
  const std::array<char*, 3> arguments{words[0].data(), words[1].data(), nullptr};
  pid_t child = 0;
  const int missing =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (missing != 0) throw InputError("--plot needs gnuplot, which is not on the PATH");
  int status = 0;
  if (waitpid(child, &status, 0) < 0 || status != 0)
    throw Error("--plot: gnuplot failed:" + streams[2].contents());
  return streams[1].contents();
}

}  // namespace

void check_plottable(const std::string& name) { render({}, "", name); }

std::string render(const Figure& figure, const std::string& title, const std::string& name) {
  const bool png = lower_case(name).ends_with(".png");
  if (!png && !lower_case(name).ends_with(".svg"))
    throw InputError(fmt::format("--plot takes a name that ends in .svg or .png, not '{}'", name));
  const std::size_t panels = std::max<std::size_t>(1, figure.size());
  const std::size_t columns = panels == 4 ? 2 : std::min<std::size_t>(panels, 3);
  const std::size_t rows = (panels + columns - 1) / columns;
  std::string script = fmt::format(
      "set encoding utf8\nset terminal {} size {},{} noenhanced font 'sans,{}' background 'white'\n"
      "set grid lc rgb '#cccccc'\nset key below height 0.7\nset errorbars small\nset format "
      "'%.8g'\n"
      "set offsets graph 0.03, graph 0.03, graph 0.03, graph 0.03\nset autoscale noextend\n"
      "set multiplot layout {},{} title {}\n",
      png ? "pngcairo" : "svg", 180 + 520 * columns, 80 + 420 * rows, png ? 11 : 13, rows, columns,
      literal(title));
  for (const Panel& panel : figure.empty() ? Figure(1) : figure) script += script_of(panel);
  return run_gnuplot(script + "unset multiplot\n");
}

}  // namespace cavity::program
