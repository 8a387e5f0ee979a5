// The side information of a reconstruction problem.
#pragma once

#include <cmath>

#include "kernels/population/parts/posterior.hpp"

namespace cavity {

/// What is seen of the tree, and which root is reported on.
struct Observer {
  double reveal = 0;
  double tilt = 0;
  double init = 1;  ///< the share of the leaves that are seen
  bool vertex_root = false;

  /// With side information there is no uninformed fixed point.
  [[nodiscard]] bool informs() const { return reveal > 0 || tilt > 0; }
  [[nodiscard]] bool bayes() const { return tilt == 0; }
  [[nodiscard]] kernels::View view() const {
    return {kernels::to_chance(reveal), static_cast<float>(std::exp(tilt)), vertex_root};
  }
};

}  // namespace cavity
