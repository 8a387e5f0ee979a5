// What `--plot` shows of each kind of result.
#pragma once

#include <span>
#include <string>
#include <vector>
#include "cavity/result.hpp"
#include "src/command.hpp"

namespace cavity::program {

struct Series {
  /// The samples of `solid` and `dashed` are the two ends of each segment.
  enum class Style : std::uint8_t { joined, points, curve, mark, solid, dashed };
  struct Sample {
    Estimate x;
    Estimate y;
  };

  std::string name;
  Style style = Style::joined;
  std::vector<Sample> samples{};
};

struct Panel {
  std::string x_label;
  std::string y_label;
  std::vector<Series> series{};
};

using Figure = std::vector<Panel>;

/// The model, the parameters that all rows share, and the input file.
std::string title_of(const Arguments& arguments, std::span<const Row> rows);

/// A panel for each main column, against the parameter that takes the most values, or against `x`.
Figure scan_figure(std::span<const Row> rows, const std::string& x = "");
/// Of a scan, the phase diagram. Of one point, the branch with its transitions.
Figure threshold_figure(std::span<const Row> rows, std::span<const Row> branch);
Figure histogram_figure(std::span<const Row> rows);
Figure point_to_set_figure(std::span<const Row> rows);
Figure collapse_figure(std::span<const Row> rows);
Figure comparison_figure(std::span<const Row> rows);

/// Throws InputError unless the name ends in .svg or .png, and gnuplot can draw that.
void check_plottable(const std::string& name);

/// The picture's bytes. gnuplot never sees the file's name, and gets all text as octal escapes.
std::string render(const Figure& figure, const std::string& title, const std::string& name);

}  // namespace cavity::program
