// Where a partly informed start first reaches the fixed point that appears at a fold.
#include "host/trees/threshold/crossing.hpp"

#include <algorithm>
#include <cmath>

#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;

constexpr int replicas = 12;
/// Floats moved in one search: some minutes on a few cores.
constexpr double work_limit = 2e12;

/// The unstable part of the branch, which divides the starts that grow from those that do not.
/// A run is on the growing side if the signal is stronger than what its order needs.
struct Barrier {
  /// From the weakest order to the fold, so the strength falls.
  std::vector<std::pair<double, Estimate>> points;

  [[nodiscard]] Estimate needed(double order) const {
    const auto above =
        std::ranges::upper_bound(points, order, {}, &std::pair<double, Estimate>::first);
    if (above == points.begin() || above == points.end()) {
      return {(above == points.end() ? points.back() : points.front()).second.value, 0};
    }
    const auto& [left, high] = *(above - 1);
    const auto& [right, low] = *above;
    const double drop = high.value - low.value;
    const double share = (order - left) / (right - left);
    // The error of linear interpolation, as a share of the step between the two points.
    return {high.value - share * drop,
            std::hypot(std::max(high.error, low.error), drop * share * (1 - share) / 4)};
  }
};

class Bisector {
 public:
  Bisector(const Branch& branch, Barrier barrier, double informed)
      : branch_(branch),
        barrier_(std::move(barrier)),
        informed_(informed),
        members_(std::max(default_members(branch.problem(), 16384, 4096),
                          4 * members_for_start(informed))) {}

  /// The order that each run has at its end.
  std::vector<double> probe(const std::vector<double>& strengths, std::uint32_t generations) {
    std::vector<Task> tasks;
    for (const double strength : strengths) {
      tasks.push_back(branch_.fix(branch_.axis().sign() * strength, members_,
                                  {.warmup = generations},
                                  branch_.problem().key.with("weak start").with(runs_++)));
      tasks.back().job.informed = informed_;
      work_ += tasks.back().job.work();
    }
    std::vector<double> orders;
    for (const kernels::Trace& trace : branch_.session().run(tasks))
      orders.push_back(trace.mean(column::order));
    return orders;
  }

  /// Each replica bisects on its own, so that their scatter is an error bar.
  Crossing solve(double low, double high, const Tolerance& tolerance) {
    const double sign = branch_.axis().sign();
    const double lowest = barrier_.points.back().second.value;
    const double highest = barrier_.points.front().second.value;
    // Near the end of a fixed point, short runs leave it too late and small ones too early. The
    // scatter between replicas shows neither bias.
    const bool lags = branch_.problem().observer.informs();
    std::optional<double> before;
    for (int steps = 12;; steps = 7) {
      work_ = 0;
      const auto [root, barrier_error] = bisect(low, high, steps);
      const double span = high - low;
      const bool at_edge = (root.value < low + span / 16 && low > lowest) ||
                           (root.value > high - span / 16 && high < highest);
      const double drift = lags ? std::abs(root.value - before.value_or(lowest)) / 2 : 0;
      const Estimate value{sign * root.value,
                           at_edge ? span : std::hypot(root.error, barrier_error, drift)};
      const bool done = !at_edge && value.error <= tolerance(value);
      spent_ += work_;
      if (done || spent_ + 4 * work_ > work_limit) {
        return {Transition::discontinuous, done ? Status::ok : Status::not_converged, value};
      }
      if (!at_edge) {
        // A longer run leaves the barrier, and then depends less on where exactly it lies.
        (barrier_error > root.error ? generations_ : members_) *= 4;
        if (lags) generations_ *= 2;
      }
      const double reach = at_edge ? 2 * span
                                   : std::max(12 * std::hypot(root.error, barrier_error),
                                              before ? 2 * drift : span / 32);
      before = at_edge ? before : root.value;
      low = std::max(lowest, root.value - reach);
      high = std::min(highest, root.value + reach);
    }
  }

 private:
  std::pair<Estimate, double> bisect(double low, double high, int steps) {
    std::vector<double> strengths(replicas, (low + high) / 2);
    std::vector<double> errors(replicas);
    double move = (high - low) / 4;
    for (int step = 0; step < steps; ++step, move /= 2) {
      const std::vector<double> orders = probe(strengths, generations_);
      for (int i = 0; i < replicas; ++i) {
        const Estimate needed = barrier_.needed(orders[i]);
        // The barrier's error counts only where it could have changed the side.
        errors[i] = std::abs(strengths[i] - needed.value) < 3 * needed.error ? needed.error : 0;
        strengths[i] += strengths[i] > needed.value ? -move : move;
      }
    }
    Estimate root = mean_of(strengths, std::identity());
    root.error = std::hypot(root.error, move);
    return {root, mean_of(errors, std::identity()).value};
  }

  const Branch& branch_;
  Barrier barrier_;
  double informed_;
  std::uint32_t members_;
  std::uint32_t generations_ = 48;
  int runs_ = 0;
  double work_ = 0;  ///< of the last round
  double spent_ = 0;
};

/// Where the less informed fixed point ends: a maximum of the strength, or the linear instability.
/// If neither is in reach, the transition is `none` and the value the end of the range.
Crossing upper_end(const Outline& outline, std::size_t first, std::size_t index,
                   const Tolerance& tolerance) {
  const Branch& branch = outline.branch();
  const std::vector<OutlinePoint>& points = outline.points();
  std::optional<std::size_t> lowest;
  std::size_t hump = index;
  for (std::size_t i = first; i < index; ++i) {
    if (!points[i].held) {
      lowest.reset();
      hump = index;
      continue;
    }
    if (!lowest) lowest = i;
    if (points[i].strength.value > points[hump].strength.value) hump = i;
  }
  const Axis& axis = branch.axis();
  const bool informs = branch.problem().observer.informs();
  const auto clear_of = [&](double strength) {
    return points[hump].strength.value - 5 * points[hump].strength.error > strength;
  };
  if (lowest && clear_of(points[*lowest].strength.value) &&
      (informs || clear_of(axis.sign() * axis.top()))) {
    const double span = points[hump + 1].order - points[hump - 1].order;
    Search search = fold_search(outline, hump, tolerance);
    search.landmark.sign *= -1;
    search.window = {points[hump].order, span / 3};
    return Crossing::at(locate(branch, search));
  }
  if (informs || !axis.reaches_linear())
    return {Transition::none, Status::ok, Estimate{axis.limit, 0}};
  return {Transition::discontinuous, Status::ok, Estimate{axis.top(), 0}};
}

}  // namespace

Crossing reach_from_weak_start(const Outline& outline, std::size_t first, std::size_t index,
                               const Crossing& fold, double informed, const Tolerance& tolerance) {
  if (!fold.value || fold.means.empty()) return fold;
  const Branch& branch = outline.branch();
  const double sign = branch.axis().sign();
  Crossing end = upper_end(outline, first, index, tolerance);
  if (!end.value) return end;
  const double end_order = end.means.empty() ? 0 : end.means[column::order].value;
  const double fold_order = fold.means[column::order].value;
  const double lowest = sign * fold.value->value;
  const double highest = sign * end.value->value;
  Barrier barrier{{{end_order, {highest, end.value->error}}}};
  // What lies below a stretch that could not be held may be the stable, less informed branch.
  for (const OutlinePoint& point : outline.points()) {
    if (point.order <= end_order || point.order >= fold_order) continue;
    if (point.held) {
      barrier.points.emplace_back(point.order, point.strength);
    } else {
      barrier.points.resize(1);
    }
  }
  barrier.points.emplace_back(fold_order, Estimate{lowest, fold.value->error});
  // The means there are those of the fixed point that is left.
  end.means.clear();
  if (end.transition == Transition::none) end.value.reset();
  if (informed == 0 && !branch.problem().observer.informs()) return end;

  Bisector bisector(branch, barrier, informed);
  if (bisector.probe({lowest}, 12).front() > fold_order) return fold;
  if (end_order > 0 && bisector.probe({highest}, 12).front() < end_order) return end;
  // Large degrees are slow to run, so they are tried last.
  const double origin = sign * branch.axis().origin;
  double low = lowest;
  double high = std::min(highest, 2 * low - origin);
  while ((high < highest || !end.value) && bisector.probe({high}, 128).front() < fold_order) {
    if (high == highest) return end;
    low = std::max(lowest, 0.9 * high + 0.1 * origin);
    high = std::min(highest, 2 * high - origin);
  }
  return bisector.solve(low, std::min(highest, 1.1 * high - 0.1 * origin), tolerance);
}

}  // namespace cavity
