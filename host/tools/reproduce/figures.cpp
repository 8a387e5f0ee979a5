// The data of published figures. Only curves are printed there, so most points stand alone.
#include <fmt/format.h>

#include <cmath>

#include "cavity/bounds.hpp"
#include "cavity/threshold.hpp"
#include "cavity/xorsat.hpp"
#include "host/tools/reproduce/items.hpp"

namespace cavity::published {
namespace {

std::vector<Point> along(const Point& base, const std::string& name, std::vector<double> values) {
  return scan(base, std::vector<ScanAxis>{{name, std::move(values)}});
}

double value_of(const Point& point, std::string_view name) { return point.get(name).value_or(0); }

}  // namespace

Comparisons trial_complexity(const RunOptions& /*run*/) {
  Comparisons all;
  for (const auto& [quantity, from] :
       {std::pair{"complexity", 0.0}, {"complexity, near 6/7", 0.64}}) {
    std::vector<double> mu(16);
    for (int i = 0; i < 16; ++i) mu[i] = std::lerp(from, 1 - 1.0 / 7, i / 15.0);
    for (const double eps : {0.25, 0.253, 0.256}) {
      for (const TrialComplexity& one :
           variational_curve(Potts{.q = 7, .eps = eps}, Children{2}, mu))
        all.push_back(
            {"", quantity, fmt::format("eps = {}", eps), "mu", one.mu, exactly(one.complexity)});
    }
  }
  return all;
}

Comparisons information_by_depth(const RunOptions& run) {
  const std::vector<Point> points =
      along({Potts{.q = 15}, Children{2}}, "eps", {0.256422, 0.282444, 0.308057, 0.333082});
  Comparisons all;
  for (const Reconstruction& found :
       reconstruct(points, {.depth = 80, .history = true, .run = run})) {
    for (const std::size_t depth : {1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 60, 80}) {
      all.push_back({"",
                     "information",
                     fmt::format("eps = {}", value_of(found.point, "eps")),
                     "depth",
                     static_cast<double>(depth),
                     found.history.empty() ? std::nullopt : found.history[depth - 1].information,
                     {},
                     "",
                     found.status});
    }
  }
  return all;
}

Comparisons many_colors(const RunOptions& run) {
  const std::vector<Point> points =
      along({Potts{}, Children{2}}, "q", {3, 4, 5, 7, 10, 15, 20, 30, 50, 100});
  Comparisons all;
  for (const Threshold& found : find_thresholds(points, {.tolerance = 2e-4, .run = run})) {
    const Bounds bound = bounds(found.point.model, found.point.ensemble);
    const double scale = 1 / bound.kesten_stigum.value_or(1);
    for (auto [series, value] :
         {std::pair{"threshold", found.threshold}, {"variational", exactly(bound.variational)}}) {
      if (value) value = {value->value * scale, value->error * scale};
      all.push_back({"",
                     "eps over Kesten-Stigum",
                     series,
                     "q",
                     value_of(found.point, "q"),
                     value,
                     {},
                     "",
                     found.status});
    }
  }
  return all;
}

Comparisons two_transitions(const RunOptions& run) {
  Comparisons all;
  for (const auto& [q, children, from] : {std::tuple{3, 6, 0.926}, {4, 9, 0.9862}}) {
    std::vector<double> values(12);
    for (int i = 0; i < 12; ++i) values[i] = std::lerp(from, 1, i / 11.0);
    const std::vector<Reconstruction> found =
        reconstruct(along({Potts{.q = q}, Children{children}}, "eps", values), {.run = run});
    for (const auto& [series, column] : {std::pair{"psi", &Observables::psi},
                                         {"information", &Observables::information},
                                         {"complexity", &Observables::complexity}}) {
      const std::string quantity =
          fmt::format("{} at q = {}, k = {}", column == &Observables::complexity ? series : "order",
                      q, children);
      for (const Reconstruction& one : found)
        all.push_back({"",
                       quantity,
                       series,
                       "eps",
                       value_of(one.point, "eps"),
                       one.*column,
                       {},
                       "",
                       one.status});
    }
  }
  return all;
}

Comparisons core_scaling(const RunOptions& run) {
  const XorsatConstants constants = xorsat_constants(3);
  std::vector<Point> points;
  for (const double n : {300, 1000, 3000, 10'000}) {
    for (int step = -3; step <= 4; ++step) {
      const double variables = std::round(n * constants.rho_d + 0.5 * step * std::sqrt(n));
      points.push_back({Xorsat{3}, System{.equations = n, .variables = variables}});
    }
  }
  Comparisons all;
  for (const Peeling& found : peel(points, {.samples = 4000, .run = run})) {
    // The formula leaves out terms in N^(−1/3), which are 0.006 at N = 1000.
    const Estimate predicted{found.predicted.value_or(0), 0.06 / std::cbrt(found.equations)};
    all.push_back({"", "core_probability", fmt::format("N = {}", found.equations), "scaled",
                   found.scaled.value_or(0), found.core_probability, predicted, "", found.status});
  }
  return all;
}

}  // namespace cavity::published
