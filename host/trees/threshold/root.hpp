// Where a quantity of unsteered runs changes sign.
#pragma once

#include "host/trees/threshold/scan.hpp"

namespace cavity {

/// Unsteered runs miss no target, so that column holds the quantity.
inline constexpr int excess_column = kernels::column::squared_miss;

/// Sets the roughness of unsteered samples, from how far the order of each is from that of the
/// large runs at its abscissa. One below `least_order` has fallen over a fold.
void compare_orders(std::span<Sample> samples, double least_order = -INFINITY);

/// The root between two rungs, whose sides are known.
Crossing refine_root(const Curve& curve, Rung before, Rung past, const Tolerance& tolerance,
                     std::uint32_t measure_every);
/// Takes a rung to its next level.
void look_at(const Curve& curve, Rung& rung, std::uint32_t measure_every);

struct Criterion {
  /// The stable fixed points to compare, at a value of the parameter.
  std::function<std::vector<Equilibrium>(double)> at;
  /// Of their means; see `Rung::excess`.
  std::function<double(std::span<const Means>)> excess;
  std::uint32_t measure_every = 1;
  /// The first fixed point is known to have at least this order.
  double least_order = -INFINITY;
};

/// The crossings' means are those of the first fixed point, and their type is `unexamined`.
std::vector<Crossing> find_roots(Session& session, const Criterion& criterion, const Ladder& ladder,
                                 const Tolerance& tolerance);

}  // namespace cavity
