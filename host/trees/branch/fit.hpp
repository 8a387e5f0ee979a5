// Polynomial fits of a stretch of a curve, extrapolated to an infinite population.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/trees/branch/curve.hpp"

namespace cavity {

struct Window {
  double center = 0;
  double half_width = 0;

  /// The window is −1 ≤ u ≤ 1.
  [[nodiscard]] double at(double u) const { return center + u * half_width; }
  [[nodiscard]] double position(double abscissa) const { return (abscissa - center) / half_width; }
};

/// The point of the curve that is sought.
struct Landmark {
  enum class Type : std::uint8_t {
    minimum,      ///< of sign × column
    root,         ///< where sign × column rises through 0
    equal_areas,  ///< where ∫ column d(knob), taken from abscissa 0, returns to 0
    intercept,    ///< at abscissa 0
  };
  Type type = Type::minimum;
  int field = kernels::column::knob;
  double sign = 1;
};

struct Fit {
  Estimate position;  ///< of the landmark, in u; its value stops at ±1 for a minimum, ±3 for a root
  /// There. The errors hold the noise and the next two.
  Means means;
  /// The part of each error that is due to the degree of the polynomial.
  std::vector<double> truncation;
  /// The bias that has been taken out of each, times the members.
  std::vector<double> bias;
  /// Of sign × column, over a half-width: its curvature at a minimum, and its slope at a root or
  /// else in the middle.
  Estimate rise;
  Estimate tilt;
  double freedom = 0;  ///< of the errors
};

/// Fits each column as a polynomial in u plus b/M, and a multiple of the control variate. The
/// samples are independent runs, so their residuals give the noise. A polynomial of higher degree
/// gives the truncation.
Fit fit_branch(std::span<const Sample> samples, const Window& window, const Landmark& landmark);

}  // namespace cavity
