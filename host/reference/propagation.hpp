// Belief propagation written plainly: doubles, one thread, one start at a time. It shares only
// the damping controller with the kernels.
#pragma once

#include "host/bethe/batch.hpp"

namespace cavity::reference {

void propagate(const MessageSet& set, const BpOptions& options, const Finish& finish);

/// The change of one value, for the controller. `unit` is the inverse of the last largest change.
inline void tally_change(double fresh, double old, double last_change, double unit,
                         kernels::bp::Tally& tally) {
  if (fresh == old) return;
  const double scale = 1 / (1 + std::abs(fresh));
  const double change = std::isinf(fresh) ? 1 : (fresh - old) * scale;
  const double now = std::clamp(change * unit, -2.0, 2.0);
  const double last = std::isinf(fresh) ? 0 : std::clamp(last_change * scale * unit, -2.0, 2.0);
  tally.add({std::abs(change), old < -40 && fresh < old ? 0 : std::abs(change),
             static_cast<std::int64_t>(1024 * now * last),
             static_cast<std::int64_t>(1024 * last * last)});
}

}  // namespace cavity::reference
