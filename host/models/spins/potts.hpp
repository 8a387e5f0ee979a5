// The Potts channel, which several models come down to.
#pragma once

#include "host/models/description.hpp"

namespace cavity {

struct PottsChannel {
  int q;
  double eps;
  bool antiferro;
  /// False at any positive temperature, even where ε rounds to 0 or 1.
  bool hard;
  /// |log| of the ratio of the two weights, which does not round as ε does.
  double strength = INFINITY;

  [[nodiscard]] double uninformative() const { return 1 - 1.0 / q; }
  /// The second eigenvalue.
  [[nodiscard]] double lambda() const { return (q - 1 - q * eps) / (q - 1); }
  /// The range of ε, without its linear instability.
  [[nodiscard]] Axis axis() const {
    return {.origin = uninformative(), .limit = antiferro ? 1.0 : 0.0};
  }
};

/// A soft channel's weights are kept above this where they would round to 0.
inline constexpr double least_soft_weight = 1e-30;

/// `scale` turns the model's β into the Potts model's.
PottsChannel read_channel(const Setting& setting, int q, double scale);

/// The control is ε.
Problem potts_problem(const PottsChannel& channel, const Setting& setting);
/// The same with a field on state 0.
Problem field_problem(const PottsChannel& channel, double field, const Setting& setting);

}  // namespace cavity
