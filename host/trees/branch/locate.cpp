#include "host/trees/branch/locate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

using enum Located::Outcome;
using enum Landmark::Type;
namespace column = kernels::column;

/// Half of the runs are near the middle, where the answer is. An integral needs them spread out.
constexpr std::array centered_nodes{-1.0, -0.6, -0.2, -0.05, 0.05, 0.2, 0.6, 1.0};
constexpr std::array spread_nodes{-1.0, -0.75, -0.45, -0.15, 0.15, 0.45, 0.75, 1.0};
/// Each run has a companion this many times smaller, which measures the 1/M bias.
constexpr std::uint32_t size_ratio = 16;
constexpr std::uint32_t shortest_block = 96;
constexpr std::uint32_t longest_warmup = 8192;
constexpr std::uint32_t largest_boost = 64;
constexpr int max_rounds = 30;
/// One round is at most this many times the work before it, since the window may still move.
constexpr double max_growth = 16;
/// Floats moved in one search: hours on a few cores, minutes on a GPU.
constexpr double work_limit = 1e14;

class Locator {
 public:
  Locator(const Curve& curve, Search search) : curve_(curve), search_(std::move(search)) {
    set_window(search_.window.center, search_.window.half_width);
  }

  Located run() {
    try {
      search();
    } catch (const Stopped&) {
      if (!best_.exists()) throw;
      return best_;
    }
    return result_;
  }

 private:
  void search() {
    for (int round = 0; round < max_rounds; ++round) {
      const std::vector<Sample> fresh = curve_.sample(plan(round), search_.start);
      if (boost_ < largest_boost && too_small(fresh)) {
        boost_ *= 4;
        samples_.clear();
      } else if (!std::ranges::all_of(fresh, &Sample::held)) {
        if (!retreat(fresh)) break;
      } else if (drifts(fresh) && warmup_ < longest_warmup) {
        warmup_ *= 2;
        samples_.clear();
      } else {
        samples_.insert(samples_.end(), fresh.begin(), fresh.end());
        if (assess(fit_branch(samples_, search_.window, search_.landmark))) break;
        if (result_.exists()) best_ = result_;
      }
    }
  }

  /// Spends `wanted_updates_` first on longer runs, then on larger ones, then on more.
  [[nodiscard]] std::vector<Probe> plan(int round) const {
    const Session& session = *curve_.session;
    const auto& nodes = search_.landmark.type == equal_areas ? spread_nodes : centered_nodes;
    const std::uint32_t least = least_members(session.backend(), *curve_.problem,
                                              search_.steered ? search_.window.at(-1) : 0.3);
    // Fewer than two runs of each kind would leave the jackknife nothing to leave out.
    int replicas = std::max(2, session.options().replicas.value_or(4));
    const std::uint32_t usual = default_members(*curve_.problem, 8192, 2048);
    std::uint32_t members = chosen_members(session.options(), *curve_.problem, usual);
    members = std::max(members, least * (least > fewest_members(*curve_.problem) ? size_ratio : 4));
    members = std::max(members, boost_ > 1 ? boost_ * usual : 0);
    const auto block_needed = [&] {
      return wanted_updates_ / (2.0 * members * replicas * std::ssize(nodes));
    };
    while (block_needed() > 512 && members < 65536 && !session.options().population) members *= 2;
    while (block_needed() > 2048) replicas *= 2;
    // Where the knob is the goal, the costly sums only describe the point, and a few per block do.
    const bool sparse = search_.goal_field == column::knob &&
                        search_.landmark.field == column::knob &&
                        block_needed() > 2 * shortest_block;
    const std::uint32_t unit = sparse ? 64 : 16;
    const std::uint32_t block = std::max(
        shortest_block, unit * static_cast<std::uint32_t>(std::ceil(block_needed() / unit)));
    const auto small =
        std::max(least, static_cast<std::uint32_t>(whole_chunks(members / size_ratio)));

    std::vector<Probe> probes;
    const Key key = search_.key.with(round);
    for (const double node : nodes) {
      for (int i = 0; i < 2 * replicas; ++i) {
        const bool large = i < replicas;
        const kernels::Schedule schedule{warmup_, 2, large ? block : 2 * block,
                                         sparse ? unit : search_.measure_every};
        probes.push_back(
            {search_.window.at(node), large ? members : small, schedule, key.with(probes.size())});
      }
    }
    return probes;
  }

  /// Whether runs missed their targets through sampling noise, which more members would cure.
  [[nodiscard]] bool too_small(const std::vector<Sample>& fresh) const {
    const double large = fresh.front().members;
    // The gain at a steep fold is so high that noise alone takes the knob to its limits.
    const auto failed = [&](const Sample& run) {
      return run.lost || (run.clamped && curve_.problem->hints.steep_fold);
    };
    const auto failed_large = [&](const Sample& run) {
      return failed(run) && run.members == large;
    };
    return std::ranges::count_if(fresh, &Sample::rough) > std::ssize(fresh) / 8 ||
           (std::ranges::any_of(fresh, failed) && std::ranges::none_of(fresh, failed_large));
  }

  /// Some runs missed their targets. If those in the middle of the window did not, narrows it.
  bool retreat(const std::vector<Sample>& fresh) {
    const auto failed_inside = [&](const Sample& sample) {
      return !sample.held() && std::abs(search_.window.position(sample.abscissa)) < 0.5;
    };
    result_.outcome = std::ranges::any_of(fresh, &Sample::clamped) ? clamped : lost;
    if (std::ranges::any_of(fresh, failed_inside) || search_.landmark.type == equal_areas) {
      return false;
    }
    widest_ = search_.window.half_width / 2;
    set_window(search_.window.center, widest_);
    return true;
  }

  /// Whether the runs were still relaxing while they were recorded.
  [[nodiscard]] bool drifts(const std::vector<Sample>& fresh) const {
    const int watched = search_.steered ? column::knob : column::order;
    const Estimate drift = mean_of(
        fresh, [&](const Sample& sample) { return sample.drifts[watched] * sample.updates; });
    return std::abs(drift.value) > 3.5 * drift.error;
  }

  /// Keeps the samples that the new window covers.
  void set_window(double center, double half_width) {
    const double room = search_.highest - search_.lowest;
    half_width = std::min({half_width, widest_, room / 2});
    if (search_.steered && search_.landmark.type != equal_areas) {
      // The branch is singular at both ends of the order parameter's range.
      const double top = curve_.problem->facts.max_order;
      center = std::clamp(center, std::max(search_.lowest, search_.least_center), search_.highest);
      half_width = std::min(half_width, 0.75 * std::min(center, top - center));
    }
    center = std::max(search_.lowest + half_width, std::min(center, search_.highest - half_width));
    search_.window = {center, half_width};
    std::erase_if(samples_, [&](const Sample& sample) {
      return std::abs(search_.window.position(sample.abscissa)) > 1.1;
    });
  }

  /// Whether the fitted minimum or root stands out from the noise, so that it may move the window.
  [[nodiscard]] bool is_resolved(const Fit& fit) const {
    if (search_.landmark.type != minimum) return fit.position.error < 0.25;
    const bool slopes_away = std::abs(fit.position.value) == 1 && fit.position.error < 0.01;
    return slopes_away || fit.rise.value > 5 * fit.rise.error;
  }

  /// Decides what the next round is. True if there is to be none.
  bool assess(const Fit& fit) {
    const Window window = search_.window;
    const Landmark::Type type = search_.landmark.type;
    const Estimate goal = fit.means[search_.goal_field];
    const double u = fit.position.value;
    result_ = {lost, fit.means, fit.rise.value / std::pow(window.half_width, 2), window};
    if (search_.steered && std::abs(u) <= 1) search_.start = fit.means[column::knob].value;

    const bool resolved = is_resolved(fit);
    const double tolerance = search_.tolerance(goal);
    const bool centered = type == equal_areas ? u > -0.5 && u < 1 : std::abs(u) < 0.5;
    if (resolved && !centered) {
      if (type == equal_areas) return !stretch(u);
      // A shallow fold needs a window as wide as its new place allows.
      const bool shallow = type == minimum && fit.rise.value < 10 * fit.rise.error;
      set_window(window.at(std::clamp(u, -1.5, 1.5)), window.half_width * (shallow ? 2 : 1));
      if (std::abs(window.position(search_.window.center)) > 0.1) {
        wanted_updates_ = 0;
        return false;
      }
      // The window cannot move further, so the point sought lies outside the allowed range.
      result_.outcome = outside;
      if (std::abs(u) > 1 + 3 * fit.position.error || (type == minimum && std::abs(u) == 1)) {
        return true;
      }
    }
    if (resolved) result_.outcome = std::abs(u) > 1 ? outside : imprecise;
    if (resolved && goal.error <= tolerance) {
      if (result_.outcome == imprecise) result_.outcome = found;
      return true;
    }

    return !plan_more(fit, resolved, tolerance);
  }

  /// Sets the window and the size of the next round. False if that would be too much work.
  bool plan_more(const Fit& fit, bool resolved, double tolerance) {
    const Window window = search_.window;
    const Landmark::Type type = search_.landmark.type;
    const Estimate goal = fit.means[search_.goal_field];
    // More runs do nothing for an error that is mostly truncation.
    if (resolved && type != equal_areas && fit.truncation[search_.goal_field] > 0.7 * goal.error) {
      const double excess = fit.truncation[search_.goal_field] / (0.3 * tolerance);
      set_window(window.at(fit.position.value),
                 window.half_width * std::clamp(std::pow(excess, -0.25), 0.3, 0.75));
      return true;
    }
    const double needed = resolved ? std::pow(goal.error / tolerance, 2) : 2;
    const double done = recorded_updates();
    const double floats = make_task(*curve_.problem, 1, {}, Key()).job.floats_per_update() *
                          curve_.problem->rule.parts;
    if (needed * done * floats > (resolved ? work_limit : work_limit / 100)) return false;
    // The error is itself uncertain, so the work grows by a bounded factor in each round.
    const double growth = std::clamp(std::min(1.25 * needed, 3 + 0.4 * needed), 1.5, max_growth);
    if (type != equal_areas) resize(fit, resolved, std::sqrt(std::min(needed, growth)));
    wanted_updates_ = growth * done - recorded_updates();
    return true;
  }

  /// A window should be only as wide as it takes to see the landmark clearly: a wider one costs
  /// truncation error. The next round will divide the errors by `gain`.
  void resize(const Fit& fit, bool resolved, double gain) {
    const Estimate goal = fit.means[search_.goal_field];
    double scale = 2;
    if (resolved) {
      scale = search_.landmark.type == minimum
                  ? std::sqrt(40 * goal.error / gain / std::abs(fit.rise.value))
                  : 30 * fit.position.error / gain;
      if (scale > 0.7) return;
    }
    const Window window = search_.window;
    const double shift = fit.position.error < 0.4 ? std::clamp(fit.position.value, -1.0, 1.0) : 0;
    set_window(window.at(shift), window.half_width * std::max(scale, 0.3));
  }

  /// An integral's window starts near order 0, so only its upper end moves.
  bool stretch(double u) {
    const Window window = search_.window;
    const double factor = u > 0 ? 1.3 : 0.7;
    if (window.at(1) * factor > search_.highest) return false;
    set_window(window.center * factor, window.half_width * factor);
    return true;
  }

  [[nodiscard]] double recorded_updates() const {
    double updates = 0;
    for (const Sample& sample : samples_) updates += sample.updates;
    // The smaller runs that measure the 1/M bias add an eighth to the work.
    return updates * 8 / 9;
  }

  const Curve& curve_;
  Search search_;
  std::vector<Sample> samples_;
  Located result_;
  Located best_;  ///< the last fit that found the landmark
  std::uint32_t warmup_ = 128;
  std::uint32_t boost_ = 1;
  double wanted_updates_ = 0;
  double widest_ = INFINITY;
};

/// The parabola through an outline point and the nearest neighbors that show its curvature, over a
/// width in which it rises by 6 errors. If none do, the fold is shallow and needs a wide window.
Window first_window(const std::vector<OutlinePoint>& points, std::size_t index, double top) {
  const OutlinePoint& best = points[index];
  // Close to full order the branch bends more than a cubic can, and one round would not show it.
  const double widest =
      (best.order > 0.8 * top ? 0.3 : 0.7) * std::min(best.order, top - best.order);
  const auto slope = [&](const OutlinePoint& other) {
    return (other.strength.value - best.strength.value) / (other.order - best.order);
  };
  for (std::size_t step = 1; step <= std::min<std::size_t>(index, 2); ++step) {
    if (index + step >= points.size()) break;
    const OutlinePoint& left = points[index - step];
    const OutlinePoint& right = points[index + step];
    const double span = right.order - left.order;
    if (!left.held || !right.held) return {best.order, span / 4};
    const double curvature = (slope(right) - slope(left)) / span;
    if (curvature * span * span / 4 < 5 * best.strength.error) continue;
    const double vertex = (left.order + best.order - slope(left) / curvature) / 2;
    return {step == 1 ? vertex : best.order,
            std::min(widest, std::max(span / 6, std::sqrt(6 * best.strength.error / curvature)))};
  }
  return {best.order, widest};
}

}  // namespace

Located locate(const Curve& curve, Search search) {
  return Locator(curve, std::move(search)).run();
}

Located locate(const Branch& branch, Search search) {
  const auto sample = [&branch, steered = search.steered](std::span<const Probe> probes,
                                                          double start) {
    std::vector<Task> tasks;
    for (const auto& [abscissa, members, schedule, key] : probes) {
      tasks.push_back(steered ? branch.hold(abscissa, start, members, schedule, key)
                              : branch.fix(abscissa, members, schedule, key));
    }
    return branch.sample(tasks);
  };
  return locate(Curve{&branch.session(), &branch.problem(), sample}, std::move(search));
}

Search fold_search(const Outline& outline, std::size_t index, Tolerance tolerance) {
  const Branch& branch = outline.branch();
  const std::vector<OutlinePoint>& points = outline.points();
  const OutlinePoint& best = points[index];
  const double top = branch.problem().facts.max_order;
  return {.landmark = {minimum, column::knob, branch.axis().sign()},
          .window = first_window(points, index, top),
          .lowest = std::min(5e-4 * top, points.front().order / 6),
          .highest = std::max(0.995 * top, (points.back().order + top) / 2),
          .start = best.means[column::knob].value,
          .tolerance = std::move(tolerance),
          .key = branch.problem().key.with("fold").with(best.order)};
}

}  // namespace cavity
