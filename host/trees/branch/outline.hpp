// A coarse view of a whole branch, sharpened only where a decision needs it.
#pragma once

#include <optional>
#include <vector>

#include "host/trees/branch/curve.hpp"

namespace cavity {

/// At a fold the slope is 1. The pilot's starts are not quite fixed points, but it is not off by
/// this factor.
inline constexpr double slope_doubt = 2;
/// Most often it is within this one.
inline constexpr double usual_slope_doubt = 1.4;

struct OutlinePoint : Reading {
  /// The knob times the axis's sign: how strong a signal this fixed point needs. Until the point
  /// is read, it is the pilot's guess.
  Estimate strength{};
  double slope = 1;  ///< see `Response`
};

class Outline {
 public:
  /// Between the first points, in the logit of the order.
  static constexpr double spacing = 0.5;
  static constexpr int replicas = 4;
  /// A point pools its noise with so many neighbors on each side, since that changes slowly.
  static constexpr std::size_t pooled = 3;
  static constexpr double freedom = 2 * (replicas - 1) * (2 * pooled + 1);

  /// Reads those of the `points` at which a fold is conceivable. `linear` is the strength at
  /// order 0, if the branch is known to go there. It becomes the first point.
  Outline(Curve curve, double sign, const std::vector<OutlinePoint>& points,
          std::optional<Estimate> linear);

  [[nodiscard]] const Curve& curve() const { return curve_; }
  [[nodiscard]] double sign() const { return sign_; }
  /// By increasing order.
  [[nodiscard]] const std::vector<OutlinePoint>& points() const { return points_; }
  [[nodiscard]] bool starts_at_zero() const { return points_.front().abscissa == 0; }

  /// What a companion needs near this abscissa, if a point there has shown it.
  [[nodiscard]] std::uint32_t least_near(double abscissa) const {
    const auto distance = [&](const OutlinePoint& one) {
      return std::abs(one.abscissa - abscissa);
    };
    return std::ranges::min_element(points_, {}, distance)->least;
  }
  /// Whether a point could not be read that might be a fold, and weaker than this.
  [[nodiscard]] bool has_gaps(double strength = INFINITY) const {
    return std::ranges::any_of(points_, [&](const OutlinePoint& point) {
      return point.level >= 0 && !point.sound && !point.clamped &&
             point.strength.value < strength && point.slope < usual_slope_doubt;
    });
  }

  /// Halves the errors of the coarsest points from `first` to `last`. False if none can go further.
  bool refine(std::size_t first, std::size_t last, int last_level = Reading::last_level);
  /// Adds a point below this one, unless the last is close, or the order too faint to hold.
  bool split_below(std::size_t index);

 private:
  void measure(const std::vector<Reading*>& readings);

  Curve curve_;
  double sign_;
  std::vector<OutlinePoint> points_;
};

}  // namespace cavity
