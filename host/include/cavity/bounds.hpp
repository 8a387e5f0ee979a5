// Bounds on the reconstruction threshold, which need no population.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/result.hpp"

namespace cavity {

/// For the colorability of an Erdős–Rényi graph, in its mean degree.
struct ColoringBounds {
  double core = 0;           ///< below it there is no q-core, so the graph is colorable
  double second_moment = 0;  ///< below it the graph is colorable
  double first_moment = 0;   ///< above it the graph is not
};

/// Each bound is a value of the parameter `vary`, and is empty where it says nothing.
struct Bounds {
  Point point;
  std::string vary;
  std::optional<double> kesten_stigum;  ///< a stronger signal can be reconstructed
  std::optional<double> mossel_peres;   ///< a weaker one cannot
  std::optional<double> variational;    ///< a stronger one can, if the bound is proved
  std::optional<double> majority;       ///< a stronger one can, by recursive majority
  std::optional<ColoringBounds> coloring;
  bool variational_is_proved = false;
  /// The bounds that apply, but would take too long.
  std::vector<std::string> skipped;
};

/// `vary` is as in `ThresholdOptions`.
Bounds bounds(const Model& model, const Ensemble& ensemble, const std::string& vary = "");

/// Σ of the trial law whose posteriors put 1 − μ on one state and spread μ over the others.
struct TrialComplexity {
  Point point;
  double mu = 0;
  double complexity = 0;
  bool proved = false;  ///< that a negative Σ means that reconstruction is solvable
};

/// For a symmetric matrix. Left empty, `mu` is 21 points from 0 to 1 − 1/q.
std::vector<TrialComplexity> variational_curve(const Model& model, const Ensemble& ensemble,
                                               std::vector<double> mu = {});

Row to_row(const Bounds& result);
Row to_row(const TrialComplexity& result);

}  // namespace cavity
