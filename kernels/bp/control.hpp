// What happens between sweeps: stop, or adapt the damping, and move a block model's mean field.
#pragma once

#include "kernels/bp/network.hpp"

namespace cavity::kernels::bp {

/// The ratio c of one sweep's change to the last is an eigenvalue of the damped iteration, and
/// dividing the step by 1 − c removes its mode. So a negative c calls for damping, and one near 1,
/// as when a domain grows, does not. A residual that stalls with c in between is a rotation.
CAVITY_INLINE void adapt(Run& run, const Tally& tally) {
  constexpr std::uint32_t window = 8;
  constexpr std::uint32_t patience = 6;
  if (run.sweeps > 2 && tally.last_squares > 0) {
    const double ratio =
        static_cast<double>(tally.agreement) / static_cast<double>(tally.last_squares);
    run.agreement += bounded(ratio, -1.0, 1.0) / window;
  }
  if (run.sweeps % window != 0) return;
  const double c = run.agreement;
  const bool quick = tally.change < 0.05 * run.window_start;
  run.stalled = tally.change < 0.8 * run.best ? 0 : run.stalled + 1;
  if (run.stalled == 0) run.best = tally.change;
  const bool oscillates = c < -0.3 && !quick;
  if (oscillates || (run.stalled >= patience && c < 0.9)) {
    run.ceiling = 0.8 * run.step;
    run.step = greater(oscillates ? run.step / (1 - c) : 0.6 * run.step, 1e-4);
    run.stalled = 0;
    run.best = tally.change;
  } else if (c > 0.97) {
    run.step = lesser(1.25 * run.step, greater(run.ceiling, run.step));
  }
  run.agreement = 0;
  run.window_start = tally.change;
}

CAVITY_INLINE void judge(Run& run, const Tally& tally) {
  constexpr std::uint32_t quiet_sweeps = 64;
  if (run.outcome != Outcome::running) return;
  ++run.sweeps;
  run.residual = tally.change;
  run.last_step = run.step;
  run.closing = tally.change <= 100 * run.tolerance ? run.closing + 1 : 0;
  run.quiet = run.may_saturate && tally.visible <= run.tolerance ? run.quiet + 1 : 0;
  if (tally.change >= contradicted / 2) {
    run.outcome = Outcome::contradiction;
  } else if (tally.change <= run.tolerance || run.quiet >= quiet_sweeps) {
    run.outcome = Outcome::converged;
    if (run.quiet >= quiet_sweeps) run.residual = tally.visible;
  } else if (run.sweeps >= run.most_sweeps) {
    run.outcome = Outcome::exhausted;
  } else if (run.adapts) {
    adapt(run, tally);
  }
}

/// A run that has ended takes steps of 0, so it does not depend on the others in its batch.
template <class Real>
CAVITY_INLINE void steer(const View<Real>& view, int set, const Tally& tally) {
  Run& run = view.runs[set];
  judge(run, tally);
  view.put(setting::step, set, run.outcome == Outcome::running ? run.step : 0);
  view.put(setting::inverse_change, set, 1 / greater(run.residual, 1e-20));
  view.put(setting::inverse_step, set, 1 / run.last_step);
}

template <class Real>
CAVITY_INLINE void end_sweep(View<Real>& view) {
  ++view.sweeps;
  view.finished = true;
  for (int set = 0; set < view.sets(); ++set) {
    view.finished = view.finished && view.runs[set].outcome != Outcome::running;
  }
}

/// The share of state y among the nodes `first`, `first` + `stride`, …, in units of 2⁻⁶⁰, so that
/// the order of the sum does not matter.
template <class Real>
CAVITY_INLINE std::int64_t sum_marginals(const View<Real>& view, int y, int set, std::size_t first,
                                         std::size_t stride) {
  std::int64_t sum = 0;
  for (std::size_t node = first; node < view.marginal_tiles * tile_nodes; node += stride) {
    const std::size_t at = (node / tile_nodes * view.states + y) * tile_nodes + node % tile_nodes;
    sum += static_cast<std::int64_t>(0x1p60 * view.marginals[(at << view.set_bits) + set]);
  }
  return sum;
}

/// The pairs without an edge give each state x the log weight −Σ_y c_xy n_y. It is damped as the
/// messages are, so that it keeps cancelling their drift towards one group.
template <class Real>
CAVITY_INLINE void move_field(const View<Real>& view, int set, const std::int64_t* shares,
                              std::size_t stride) {
  const double step = view.get(setting::step, set);
  double common = 0;
  for (int x = 0; x < view.states; ++x) {
    double field = 0;
    for (int y = 0; y < view.states; ++y) {
      field -= view.get(view.affinity_row(x, y), set) *
               (0x1p-60 * static_cast<double>(shares[y * stride]));
    }
    if (x == 0) common = field;
    const double old = view.get(view.field_row(x), set);
    view.put(view.field_row(x), set, old + step * (field - common - old));
  }
}

}  // namespace cavity::kernels::bp
