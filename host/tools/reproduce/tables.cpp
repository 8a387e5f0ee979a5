// Published thresholds, as they are printed, beside ours.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "cavity/bounds.hpp"
#include "cavity/threshold.hpp"
#include "host/io/text.hpp"
#include "host/tools/reproduce/items.hpp"

namespace cavity::published {
namespace {

/// `0.2348(1)`, or `0.30264` with a unit in the last digit, or an exact `4`.
std::optional<Estimate> read_printed(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, "()");
  const std::optional<double> value = parse_number(parts.front());
  const std::size_t point = parts.front().find('.');
  if (!value || point == std::string_view::npos) return exactly(value);
  const double scale = std::pow(10, parts.front().size() - point - 1);
  return Estimate{*value, (parts.size() > 1 ? parse_number(parts[1]).value_or(1) : 1) / scale};
}

struct PottsRow {
  int q;
  int children;
  /// The threshold; the four bounds; and the information, Ψ and the complexity at the threshold.
  const char* printed;
};

constexpr auto first_table = std::to_array<PottsRow>({
    {5, 2, "0.2348(1) 0.2343146 0.23491 - 0.30264 0.052(5) 0.0152(16)"},
    {5, 3, "0.33881(5) 0.3381198 0.33887 0.19047 0.41712 0.06(2) 0.016(4)"},
    {5, 4, "0.4008(1) 0.4000000 0.40081 0.29046 0.48000 0.06(1) 0.020(4)"},
    {5, 7, "0.4986(1) 0.4976284 0.49847 0.41114 0.57143 0.07(1) 0.020(4)"},
    {5, 15, "0.5955(1) 0.5934409 0.59422 0.53965 0.65238 0.14(1) 0.040(8)"},
    {7, 2, "0.25432(5) 0.2510513 0.25369 - 0.34577 0.14(1) 0.028(4)"},
    {7, 4, "0.43325(5) 0.4285714 0.43250 0.30769 0.53909 0.195(5) 0.045(2)"},
    {10, 2, "0.2716(2) 0.2636039 0.26977 - 0.38325 0.23(2) 0.040(5)"},
    {15, 2, "0.2881(1) 0.2733670 0.28472 - 0.41652 0.37(3) 0.053(4)"},
});

constexpr auto second_table = std::to_array<PottsRow>({
    {4, 8, "0.99953(4) - - - 0.91552 1.56(4) 0.56(1) 0.026(3)"},
    {4, 9, "0.9908(4) 1 0.99298 - 0.90717 1.31(2) 0.47(2) 0.009(1)"},
    {4, 10, "0.9820(8) 0.9871708 0.98304 - 0.90000 1.2(2) 0.42(4) 0.005(4)"},
    {4, 11, "0.9725(3) 0.9761335 0.97363 0.99736 0.89376 1.07(5) 0.39(1) -"},
    {4, 12, "0.9643(3) 0.9665063 0.96498 0.98946 0.88826 0.26(3) 4.2(5) -"},
    {4, 15, "0.9431(3) 0.9436492 0.94338 0.96903 0.87500 0.5(1) 0.16(3) -"},
    {4, 18, "0.9267(2) 0.9267766 0.92686 0.95264 0.86502 0.3(1) 0.11(4) -"},
    {5, 13, "0.99741(5) - 0.99982 - 0.92308 1.76(4) 0.59(1) 0.042(5)"},
    {5, 14, "0.9932(1) - 0.99555 - 0.91916 1.7(1) 0.54(2) 0.03(1)"},
    {5, 15, "0.9888(1) - 0.99092 - 0.91561 1.48(5) 0.48(2) 0.03(1)"},
    {5, 20, "0.9685(3) 0.9788854 0.96991 0.98581 0.90177 1.1(5) 0.36(2) 0.01(1)"},
    {6, 17, "0.999924(5) - - - 0.93482 2.20(4) 0.667(15) 0.095(5)"},
    {6, 20, "0.9932(3) - 0.99546 - 0.92792 1.87(6) 0.569(15) 0.04(2)"},
});

std::string erratum(const PottsRow& row, bool antiferro, std::string_view quantity) {
  const bool observable = quantity == "information" || quantity == "psi";
  if (!antiferro && row.q == 5 && row.children == 15 && (observable || quantity == "threshold"))
    return "the printed threshold is past the true one";
  if (row.q == 4 && row.children == 12 && observable)
    return "psi is printed in the information's column";
  if (row.q == 4 && (row.children == 9 || row.children == 11) && observable)
    return "this rises steeply just past the threshold";
  if (row.q == 4 && row.children == 18 && quantity == "variational")
    return "a local optimum is printed";
  return "";
}

Comparisons potts_table(std::span<const PottsRow> table, bool antiferro, const RunOptions& run) {
  std::vector<Point> points;
  for (const PottsRow& row : table)
    points.push_back({Potts{.q = row.q, .antiferro = antiferro}, Children{row.children}});
  const std::vector<Threshold> found = find_thresholds(points, {.tolerance = 1e-5, .run = run});
  Comparisons all;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Point& point = points[i];
    const Threshold& first = *std::ranges::find_if(found, [&](const Threshold& one) {
      return one.point.model.values == point.model.values &&
             one.point.ensemble.values == point.ensemble.values;
    });
    const Bounds bound = bounds(point.model, point.ensemble);
    // The paper's complexities are in bits.
    std::optional<Estimate> bits = first.complexity;
    if (bits) bits = {bits->value / std::numbers::ln2, bits->error / std::numbers::ln2};
    const std::array<std::pair<const char*, std::optional<Estimate>>, 8> columns{
        {{"threshold", first.threshold},
         {"kesten_stigum", exactly(bound.kesten_stigum)},
         {"variational", exactly(bound.variational)},
         {"majority", exactly(bound.majority)},
         {"mossel_peres", exactly(bound.mossel_peres)},
         {"information", first.information},
         {"psi", first.psi},
         {"complexity", bits}}};
    const std::vector<std::string_view> printed = split(table[i].printed, " ");
    for (std::size_t column = 0; column < printed.size(); ++column) {
      const auto& [quantity, ours] = columns.at(column);
      if (printed[column] == "-") continue;
      all.push_back({"", quantity, fmt::format("q = {}", table[i].q), "children",
                     1.0 * table[i].children, ours, read_printed(printed[column]),
                     erratum(table[i], antiferro, quantity),
                     column >= 1 && column <= 4 ? Status::ok : first.status});
    }
  }
  return all;
}

/// A value of the model's `parameter`, the tolerance there, and the three thresholds.
struct PhaseRow {
  int value;
  double tolerance;
  const char* printed;
};

void add_phases(const std::string& model, const std::string& parameter, const std::string& vary,
                std::initializer_list<PhaseRow> table, const RunOptions& run, Comparisons& all) {
  const std::vector kinds{Kind::reconstruction, Kind::condensation, Kind::satisfiability};
  for (const auto& [value, tolerance, printed] : table) {
    const Point point{with(Model{model}, {{parameter, value}})};
    const std::vector<Threshold> found =
        find_thresholds({&point, 1}, {kinds, vary, tolerance, {}, run});
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      const Threshold& row = *std::ranges::find(found, kinds[k], &Threshold::kind);
      all.push_back({"", vary, k == 0 ? "clustering" : to_string(kinds[k]), parameter, 1.0 * value,
                     row.threshold, read_printed(split(printed, " ")[k]), "", row.status});
    }
  }
}

}  // namespace

Comparisons ferromagnetic_table(const RunOptions& run) {
  return potts_table(first_table, false, run);
}

Comparisons antiferromagnetic_table(const RunOptions& run) {
  return potts_table(second_table, true, run);
}

// The values below are known at second hand. Coloring's third decimals are taken to be good to 3.
Comparisons coloring(const RunOptions& run) {
  Comparisons all;
  add_phases("coloring", "q", "poisson",
             {{3, 5e-4, "4 4 4.687(3)"},
              {4, 5e-4, "8.353(3) 8.46 8.901(3)"},
              {5, 1e-3, "12.837(3) 13.23 13.669(3)"}},
             run, all);
  add_phases("coloring", "q", "degree", {{4, 1, "9 10 10"}, {5, 1, "14 14 15"}}, run, all);
  return all;
}

Comparisons ksat(const RunOptions& run) {
  Comparisons all;
  add_phases("ksat", "arity", "alpha",
             {{3, 2e-3, "3.86 3.86 4.267"}, {4, 5e-3, "9.38 9.547 9.931"}}, run, all);
  return all;
}

Comparisons codes(const RunOptions& run) {
  Comparisons all;
  for (const auto& [arity, printed] :
       {std::pair{4, "0.6474256 0.167 1.2665"}, {6, "0.4294398 0.0841 0.8808"}}) {
    for (const int medium : {0, 1, 2}) {
      const Threshold row = find_threshold(Ldpc{arity, static_cast<Medium>(medium)}, Degree{3},
                                           {.tolerance = medium == 1 ? 5e-5 : 1e-4, .run = run});
      all.push_back({"", "noise", std::array{"bec", "bsc", "awgn"}.at(medium), "arity", 1.0 * arity,
                     row.threshold, read_printed(split(printed, " ")[medium]), "", row.status});
    }
  }
  return all;
}

}  // namespace cavity::published
