// Finds a landmark of a curve, such as a fold or a root, to a given error. Each round runs at
// several places within a window, fits them, and moves the window towards the landmark.
#pragma once

#include <cstdint>
#include <functional>

#include "host/trees/branch/fit.hpp"
#include "host/trees/branch/outline.hpp"

namespace cavity {

/// The standard error wanted of an estimate, which may depend on its value.
using Tolerance = std::function<double(const Estimate&)>;

/// The error of a landmark has at least these degrees of freedom, by default.
inline constexpr double fewest_freedom = 26;

struct Search {
  Landmark landmark;
  Window window;
  /// If not, the abscissa is a parameter.
  bool on_branch = true;
  /// The window stays between the first two, and on a branch its center above the third.
  double floor = 0;
  double ceiling = INFINITY;
  double least_center = 0;
  // What readings near it have shown; see `Reading`.
  std::uint32_t least = 0;
  std::uint32_t warmup = usual_warmup;
  std::optional<double> start{};
  int goal_field = kernels::column::knob;
  Tolerance tolerance;
  std::uint32_t measure_every = Probe().measure_every;
  Key key;
};

struct Located {
  enum class Outcome : std::uint8_t {
    found,
    imprecise,  ///< found, but the tolerance is beyond the limit on work
    clamped,    ///< the knob reaches the end of its range there
    outside,    ///< it lies beyond the window's bounds; `means` is an extrapolation
    lost,
  };
  Outcome outcome = Outcome::lost;
  Means means;
  double abscissa = 0;
  /// For a minimum: sign × knob ≈ its least value + curvature × (distance in the abscissa)².
  double curvature = 0;
  Window window;

  [[nodiscard]] bool exists() const {
    return outcome == Outcome::found || outcome == Outcome::imprecise;
  }
};

Located locate(const Curve& curve, Search search);

}  // namespace cavity
