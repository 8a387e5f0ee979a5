// Polynomial fits of a stretch of branch, extrapolated to an infinite population.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/numerics/statistics.hpp"
#include "host/trees/branch/branch.hpp"

namespace cavity {

struct Window {
  double center = 0;
  double half_width = 0;

  /// The window is −1 ≤ u ≤ 1.
  [[nodiscard]] double at(double u) const { return center + u * half_width; }
  [[nodiscard]] double position(double abscissa) const { return (abscissa - center) / half_width; }
};

/// The point of the branch that is sought.
struct Landmark {
  enum class Type : std::uint8_t {
    minimum,      ///< of sign × column
    root,         ///< where sign × column rises through 0
    equal_areas,  ///< where ∫ column d(knob), taken from order 0, returns to 0
  };
  Type type = Type::minimum;
  int field = kernels::column::knob;
  double sign = 1;
};

struct Fit {
  Estimate position;  ///< of the landmark, in u; its value stops at ±1 for a minimum, ±3 for a root
  /// There. The errors hold the noise, the extrapolation in 1/M and the truncation.
  Means means;
  /// The part of each error that is due to the degree of the polynomial.
  std::vector<double> truncation;
  /// For a minimum, how far the ends of the window lie above its middle.
  Estimate rise;
};

/// Fits each column as a polynomial in u plus b/M, and a multiple of the control variate. Errors
/// come from a jackknife over the samples, which are independent runs, and from comparing with a
/// polynomial of higher degree.
Fit fit_branch(std::span<const Sample> samples, const Window& window, const Landmark& landmark);

}  // namespace cavity
