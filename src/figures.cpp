#include "src/figures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <numbers>
#include <set>

#include "cavity/threshold.hpp"
#include "src/formats.hpp"

namespace cavity::program {
namespace {

using Style = Series::Style;
using Names = std::vector<std::string>;

constexpr std::size_t most_panels = 6;
constexpr auto main_columns = std::to_array<const char*>({"psi",
                                                          "information",
                                                          "complexity",
                                                          "frozen",
                                                          "free_entropy",
                                                          "energy",
                                                          "magnetization",
                                                          "abs_magnetization",
                                                          "density",
                                                          "overlap",
                                                          "stability",
                                                          "bit_error",
                                                          "accuracy",
                                                          "autocorrelation_time",
                                                          "eta",
                                                          "y1",
                                                          "y2",
                                                          "q11",
                                                          "q22",
                                                          "alpha_d",
                                                          "alpha_s",
                                                          "core_equations",
                                                          "log2_clusters",
                                                          "kesten_stigum",
                                                          "mossel_peres",
                                                          "variational",
                                                          "majority"});

const Cell& cell_in(const Row& row, std::string_view name) {
  static const Cell nothing;
  const auto found = std::ranges::find(row, name, &Row::value_type::first);
  return found == row.end() ? nothing : found->second;
}

std::string text_in(const Row& row, const std::string& name) {
  return table_field(name, cell_in(row, name));
}

std::optional<Estimate> number_in(const Row& row, std::string_view name) {
  const Cell& cell = cell_in(row, name);
  if (const auto* real = std::get_if<double>(&cell)) return Estimate{*real, 0};
  if (const auto* whole = std::get_if<std::int64_t>(&cell))
    return Estimate{static_cast<double>(*whole), 0};
  const auto* estimate = std::get_if<std::optional<Estimate>>(&cell);
  return estimate != nullptr ? *estimate : std::nullopt;
}

std::size_t count_values(std::span<const Row> rows, const std::string& name) {
  std::set<std::string> values;
  for (const Row& row : rows) values.insert(text_in(row, name));
  return values.size();
}

/// The inputs that differ between the rows, or those that do not.
Names inputs_of(std::span<const Row> rows, bool varying) {
  Names names;
  for (const auto& [name, cell] : rows.front()) {
    const bool result = std::holds_alternative<std::optional<Estimate>>(cell);
    if (is_input(name) && !result && (count_values(rows, name) > 1) == varying)
      names.push_back(name);
  }
  return names;
}

std::string label_of(const Row& row, const Names& names) {
  Names parts;
  for (const std::string& name : names) {
    const bool word = std::holds_alternative<std::string>(cell_in(row, name)) &&
                      name != "degrees" && name != "offspring";
    if (std::holds_alternative<bool>(cell_in(row, name))) {
      parts.push_back(name);
    } else {
      parts.push_back(word ? text_in(row, name) : name + " = " + text_in(row, name));
    }
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

/// The numeric input with the most values; empty if there is none.
std::string abscissa_of(std::span<const Row> rows) {
  std::string best;
  for (const auto& [name, cell] : rows.front()) {
    if (!is_input(name) || !number_in(rows.front(), name)) continue;
    if (best.empty() || count_values(rows, name) > count_values(rows, best)) best = name;
  }
  return best;
}

/// Adds y against x, with a series for each value of `by`. What did not converge is set apart.
void add_series(Panel& panel, std::span<const Row> rows, const std::string& x, const std::string& y,
                Names by, Style style = Style::joined, const std::string& suffix = "") {
  std::erase(by, x);
  for (const Row& row : rows) {
    const std::optional<Estimate> across = number_in(row, x);
    const std::optional<Estimate> up = number_in(row, y);
    if (!across || !up) continue;
    const std::string status = text_in(row, "status");
    const bool sound = status == "ok" || status == "-" || style == Style::curve;
    std::string name = label_of(row, by);
    for (const std::string& more : {suffix, sound ? "" : status})
      name += (name.empty() || more.empty() ? "" : ", ") + more;
    auto series = std::ranges::find(panel.series, name, &Series::name);
    if (series == panel.series.end())
      series = panel.series.insert(series, {name, sound ? style : Style::points});
    series->samples.push_back({*across, *up});
  }
  for (Series& series : panel.series) {
    if (style != Style::points)
      std::ranges::stable_sort(series.samples, {},
                               [](const Series::Sample& one) { return one.x.value; });
  }
}

/// Joins the points of a branch. Where more order needs a weaker signal, the fixed point is
/// unstable. The signal grows in the direction `sign`, which is 0 if nothing is unstable.
void draw_stability(Panel& panel, double sign) {
  std::vector<Series::Sample> points = panel.series.front().samples;
  std::ranges::sort(points, {}, [](const Series::Sample& one) { return one.y.value; });
  std::array parts{Series{"stable", Style::solid}, Series{"unstable", Style::dashed}};
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    auto& samples = parts[sign * (points[i + 1].x.value - points[i].x.value) < 0 ? 1 : 0].samples;
    samples.insert(samples.end(), {points[i], points[i + 1]});
  }
  panel.series.insert(panel.series.end(), parts.begin(), parts.end());
}

Panel panel_of(std::span<const Row> rows, const std::string& x, const std::string& y) {
  Panel panel{x, y};
  add_series(panel, rows, x, y, inputs_of(rows, true));
  return panel;
}

}  // namespace

std::string title_of(const Arguments& arguments, std::span<const Row> rows) {
  if (rows.empty()) return "";
  Names names = inputs_of(rows, false);
  std::erase(names, "start");
  for (const char* name : {"name", "model"}) {
    if (text_in(rows.front(), name) != "-" && count_values(rows, name) == 1)
      names.insert(names.begin(), name);
  }
  std::string title = label_of(rows.front(), names);
  for (const char* option : {"--graph", "--factors", "--matrix", "--kernels", "--affinity"}) {
    if (const std::optional<std::string> file = arguments.text(option))
      title += ", " + std::filesystem::path(*file).filename().string();
  }
  return title;
}

Figure scan_figure(std::span<const Row> rows, const std::string& x) {
  Figure figure;
  for (const char* column : main_columns) {
    if (rows.empty() || figure.size() == most_panels) break;
    Panel panel = panel_of(rows, x.empty() ? abscissa_of(rows) : x, column);
    const bool shows = std::ranges::any_of(rows, [&](const Row& row) {
      return number_in(row, column).value_or(Estimate{}).value != 0;
    });
    if (!panel.series.empty() && (shows || figure.empty())) figure.push_back(std::move(panel));
  }
  return figure;
}

Figure threshold_figure(std::span<const Row> rows, std::span<const Row> branch) {
  const std::string vary = text_in(rows.front(), "vary");
  const std::string x = abscissa_of(rows);
  Names others = inputs_of(rows, true);
  std::erase(others, "kind");
  Names by = others;
  by.emplace_back("kind");
  if (count_values(rows, x) > 1) {
    Panel panel{x, vary};
    add_series(panel, rows, x, "threshold", by);
    const auto is_linear = [](const Row& row) {
      return cell_in(row, "kind") == Cell(to_string(Kind::kesten_stigum));
    };
    if (std::ranges::none_of(rows, is_linear))
      add_series(panel, rows, x, "kesten_stigum", others, Style::curve, "Kesten-Stigum");
    return {panel};
  }
  // Where Ψ is not known at a transition, it is marked on the axis.
  std::vector<Row> marks(rows.begin(), rows.end());
  for (Row& row : marks) {
    row.emplace_back("height", std::optional(number_in(row, "psi").value_or(Estimate{})));
    row.emplace_back("zero", 0.0);
  }
  Panel panel{vary, "psi"};
  add_series(panel, branch, vary, "psi", others, Style::points, "fixed points");
  const bool one_branch = panel.series.size() == 1 && branch.size() > 1;
  add_series(panel, marks, "threshold", "height", by, Style::mark);
  add_series(panel, marks, "kesten_stigum", "zero", others, Style::mark, "Kesten-Stigum");
  // A weak fold is a small part of the branch.
  const double fold = number_in(rows.front(), "psi").value_or(Estimate{}).value;
  Panel near = panel;
  near.y_label = "psi, near the fold";
  for (Series& series : near.series)
    std::erase_if(series.samples,
                  [&](const Series::Sample& one) { return one.y.value > 2.5 * fold; });
  const bool weak = !branch.empty() && fold > 0 &&
                    5 * fold < number_in(branch.back(), "psi").value_or(Estimate{}).value;
  Figure figure = weak ? Figure{panel, near} : Figure{panel};
  if (!one_branch) return figure;
  const bool jumps = std::ranges::any_of(
      rows, [](const Row& row) { return text_in(row, "transition") == "discontinuous"; });
  // The signal grows from the onset towards the end of the branch. A weak start's threshold is no
  // onset, so there the last stretch, which is stable, shows the direction.
  const auto at = [](const Row& row, const std::string& name) {
    return number_in(row, name).value_or(Estimate{}).value;
  };
  const bool at_onset = !number_in(rows.front(), "init") && number_in(rows.front(), "threshold");
  const double from =
      at_onset ? at(rows.front(), "threshold") : at(branch[branch.size() - 2], vary);
  for (Panel& one : figure) draw_stability(one, jumps ? at(branch.back(), vary) - from : 0);
  return figure;
}

Figure histogram_figure(std::span<const Row> rows) {
  if (rows.empty()) return {};
  Panel panel = panel_of(rows, number_in(rows.front(), "density") ? "density" : "magnetization",
                         "probability");
  for (Series& series : panel.series) {
    // Without the empty tails, which are most of the range in a large graph.
    const double top = std::ranges::max(series.samples, {}, [](const Series::Sample& one) {
                         return one.y.value;
                       }).y.value;
    const auto seen = [&](const Series::Sample& one) { return one.y.value > 1e-6 * top; };
    series.samples = {
        std::ranges::find_if(series.samples, seen),
        std::ranges::find_if(series.samples.rbegin(), series.samples.rend(), seen).base()};
  }
  return {panel};
}

Figure point_to_set_figure(std::span<const Row> rows) {
  Panel panel{"radius", "point-to-set correlation"};
  add_series(panel, rows, "radius", "point_to_set", inputs_of(rows, true), Style::joined, "graph");
  add_series(panel, rows, "radius", "tree", inputs_of(rows, true), Style::curve, "tree");
  return {panel};
}

Figure collapse_figure(std::span<const Row> rows) {
  Names by = inputs_of(rows, true);
  std::erase(by, "alpha");
  // With --variables fixed, the equations are what is scanned.
  if (count_values(rows, "equations") == rows.size()) std::erase(by, "equations");
  Panel plain{"alpha", "core probability"};
  add_series(plain, rows, "alpha", "core_probability", by);
  Panel collapse{"scaled distance from the threshold", "core probability"};
  add_series(collapse, rows, "scaled", "core_probability", by, Style::points);
  if (collapse.series.empty()) return {plain};
  for (Series& series : collapse.series)
    std::erase_if(series.samples,
                  [](const Series::Sample& one) { return std::abs(one.x.value) > 4; });
  Series& normal = collapse.series.emplace_back(Series{"predicted", Style::curve});
  for (int i = -40; i <= 40; ++i)
    normal.samples.push_back({{i / 10.0, 0}, {std::erfc(i / 10.0 / std::numbers::sqrt2) / 2, 0}});
  return {plain, collapse};
}

Figure comparison_figure(std::span<const Row> rows) {
  std::vector<std::vector<Row>> groups;
  const Names by{"name", "quantity"};
  for (const Row& row : rows) {
    auto group = std::ranges::find(groups, label_of(row, by),
                                   [&](const auto& one) { return label_of(one.front(), by); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(row);
  }
  Figure figure;
  for (const std::vector<Row>& group : groups) {
    Panel& panel = figure.emplace_back(
        Panel{text_in(group.front(), "parameter"), text_in(group.front(), "quantity")});
    add_series(panel, group, "at", "ours", {"series"});
    add_series(panel, group, "at", "published", {}, Style::points, "published");
  }
  return figure;
}

}  // namespace cavity::program
