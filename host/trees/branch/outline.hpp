// A coarse view of a whole branch, sharpened only where a decision needs it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cavity/result.hpp"
#include "host/numerics/statistics.hpp"
#include "host/trees/branch/branch.hpp"

namespace cavity {

struct OutlinePoint {
  double order = 0;
  /// The knob times the axis's sign: how strong a signal this fixed point needs.
  Estimate strength;
  Means means;
  bool held = false;
  /// Its Ψ comes from too few members to be trusted, as on a tree that barely survives.
  bool rough = false;
  int level = -1;              ///< each level has four times the members of the last
  double updates = 0;          ///< behind `strength`
  std::vector<double> noises;  ///< variance × updates, from each level at which it was held
};

class Outline {
 public:
  static constexpr int max_level = 4;

  explicit Outline(const Branch& branch);

  [[nodiscard]] const Branch& branch() const { return *branch_; }
  /// By increasing order parameter.
  [[nodiscard]] const std::vector<OutlinePoint>& points() const { return points_; }
  [[nodiscard]] std::vector<OutlinePoint> held_points() const;
  /// The held point that needs the weakest signal.
  [[nodiscard]] std::optional<std::size_t> weakest() const;

  /// Halves the errors of the chosen points. False if none of them can go further.
  bool refine(const std::function<bool(const OutlinePoint&)>& chosen, int last_level = max_level);
  /// Adds a point at half the lowest order parameter, unless that is too faint to hold.
  bool extend();

  /// Along the selection knob: drops what lies beyond the first barrier above `order`, a stretch
  /// where the order parameter would fall if it were not held.
  void cut_at_barrier(double order);

  /// Gives the rough points more members. Any that stay rough no longer count as held.
  void smooth();

 private:
  void climb();
  void measure(const std::vector<std::size_t>& indices);
  void pool_errors();

  const Branch* branch_;
  std::vector<OutlinePoint> points_;
};

}  // namespace cavity
