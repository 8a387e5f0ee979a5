#include <boost/math/tools/minima.hpp>

#include <algorithm>

#include "host/models/equilibrium.hpp"

namespace cavity {

ExactBranch trace_exactly(const std::function<ExactPoint(double)>& at, double most,
                          std::optional<double> linear) {
  // Steps of 0.5% find any fold but one so near its critical point that it is 1e-7 deep.
  constexpr int steps = 4096;
  constexpr double least_share = 1e-9;
  constexpr double rounding = 1e-12;
  const auto place = [&](int step) { return most * std::pow(least_share, 1.0 * step / steps); };
  const auto control = [&](double x) { return at(x).control; };
  ExactBranch branch;
  double weakest = INFINITY;
  int lowest = 0;  // the step of a minimum that has yet to be refined
  for (int step = 0; step <= steps; ++step) {
    const ExactPoint point = at(place(step));
    if (step % 16 == 0 && point.order > 1e-3 && point.order < 1 - 1e-3)
      branch.points.insert(branch.points.begin(), point);
    if (point.control < weakest) {
      weakest = point.control;
      lowest = step;
    } else if (lowest > 0 && point.control > weakest * (1 + rounding)) {
      const double x =
          boost::math::tools::brent_find_minima(control, place(lowest + 1), place(lowest - 1), 26)
              .first;
      branch.onsets.insert(branch.onsets.begin(), at(x));
      lowest = 0;
    }
  }
  if (linear && *linear <= weakest * (1 + rounding))
    branch.onsets.insert(branch.onsets.begin(), {*linear, 0});
  return branch;
}

}  // namespace cavity
