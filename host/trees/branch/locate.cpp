#include "host/trees/branch/locate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cavity {
namespace {

using enum Located::Outcome;
using enum Landmark::Type;
namespace column = kernels::column;

/// Half of the runs are near the middle, where the answer is. What lies at an end of the window
/// needs them spread out.
constexpr std::array centered_nodes{-1.0, -0.6, -0.2, -0.05, 0.05, 0.2, 0.6, 1.0};
constexpr std::array spread_nodes{-1.0, -0.75, -0.45, -0.15, 0.15, 0.45, 0.75, 1.0};
/// A run has up to this many times the members of its companion, and at least a quarter as many.
constexpr std::uint32_t size_ratio = 16;
/// Runs grow to this length before they grow in size, so that the warmup is a small part of them.
constexpr double long_run = 2048;
/// A larger population leaves the cache, so runs grow past this only to be rid of a bias.
constexpr std::uint32_t large_run = 65536;
/// A branch is singular at order 0, and on the scale of 1 in its abscissa it is no cubic.
constexpr double nearest_to_zero = 0.75;
constexpr double widest_on_branch = 0.6;
constexpr int most_rounds = 40;
/// One round is at most this many times the work before it, since the window may still move.
constexpr double max_growth = 16;
/// Floats moved in one search: hours on a few cores, minutes on a GPU.
constexpr double work_limit = 1e14;
/// A search ends after so many rounds that failed, or that did not show its landmark.
constexpr int most_setbacks = 10;

class Locator {
 public:
  Locator(const Curve& curve, Search search) : curve_(curve), search_(std::move(search)) {
    set_window(search_.window.center, search_.window.half_width);
  }

  Located run() {
    try {
      for (int round = 0; round < most_rounds && go_on(curve_.sample(plan(round))); ++round) {
        if (result_.exists()) best_ = result_;
      }
    } catch (const Stopped&) {
      if (!best_.exists()) throw;
      return best_;
    }
    return result_.outcome == lost && best_.exists() ? best_ : result_;
  }

 private:
  [[nodiscard]] bool reaches_zero() const { return search_.landmark.type >= equal_areas; }

  /// Spends `wanted_updates_` first on longer runs, then on larger ones, then on more.
  [[nodiscard]] std::vector<Probe> plan(int round) {
    const auto& nodes = reaches_zero() ? spread_nodes : centered_nodes;
    const Curve::Size size = curve_.size(search_.window.center);
    const std::uint32_t least = size.smallest(search_.least);
    // Fewer than two runs at a node would leave no scatter.
    int replicas = std::max(2, curve_.replicas.value_or(4));
    const auto length_with = [&](double members) {
      return wanted_updates_ / (members * replicas * std::ssize(nodes));
    };
    double members =
        std::max({4.0 * size.usual, (wanted_updates_ > 0 ? 8.0 : 4.0) * least, unbiased_members_});
    const double longest = curve_.transient ? 1 : long_run;
    members *= std::clamp(length_with(members) / longest, 1.0,
                          std::max(1.0, (curve_.transient ? most_members : large_run) / members));
    const std::uint32_t large =
        std::max(size.chosen.value_or(at_least(members)), size_ratio / 4 * least);
    const std::uint32_t small = std::max(least, at_least(1.0 * large / size_ratio));
    replicas *= static_cast<int>(std::max(1.0, std::round(length_with(large) / longest / 2)));
    const auto length =
        static_cast<std::uint32_t>(std::max(length_with(large), 1.5 * search_.warmup));
    // Where the knob is the goal, the costly sums only describe the point, and a few do.
    const bool sparse = search_.goal_field == column::knob &&
                        search_.landmark.field == column::knob && length > long_run / 4;

    std::vector<Probe> probes;
    for (const double node : nodes) {
      for (int i = 0; i < 2 * replicas; ++i) {
        probes.push_back({search_.window.at(focus_.at(node)), i < replicas ? large : small,
                          i >= replicas, search_.warmup, length,
                          sparse ? usual_warmup / 2 : search_.measure_every, search_.start,
                          curve_.key.with(search_.key.bits()).with(round).with(probes.size())});
      }
    }
    return probes;
  }

  /// Takes in a round, and sets up the next. False if there is to be none.
  bool go_on(const std::vector<Sample>& fresh) {
    const auto failed = [&](bool companion, double within) {
      return std::ranges::count_if(fresh, [&](const Sample& run) {
        return run.companion == companion && !run.sound() &&
               std::abs(search_.window.position(run.abscissa)) < within;
      });
    };
    const bool clamps =
        std::ranges::any_of(fresh, [](const Sample& run) { return run.clamped && !run.companion; });
    double roughness = 0;
    double worst = 0;
    for (const Sample& run : fresh) {
      roughness += run.companion
                       ? 2 * run.roughness / roughest_companion / static_cast<double>(fresh.size())
                       : 0;
      worst = std::max(worst, run.roughness / roughest_companion);
    }
    // Among many companions, a few may be a little rough by chance.
    if (failed(false, 2) > 0 || (failed(true, 2) > 0 && (roughness > 1 || worst > 8))) {
      result_.outcome = clamps ? clamped : lost;
      // Where only the ends of the window fail it is too wide. Otherwise the runs are too small.
      if (failed(false, 2) > 0 && failed(false, 0.5) == 0 && !reaches_zero()) {
        widest_ = search_.window.half_width / 2;
        set_window(search_.window.center, widest_);
        return ++setbacks_ < most_setbacks;
      }
      search_.least = at_least(std::clamp(1.5 * roughness, 2.0, 8.0) * fresh.back().members);
      const bool clamped_before = std::exchange(clamped_, clamps);
      return ++setbacks_ < most_setbacks && !(clamps && clamped_before) &&
             search_.least <= most_members / 4;
    }
    if (search_.warmup < longest_warmup && drifts(fresh)) {
      search_.warmup *= 2;
      samples_.clear();
      return true;
    }
    samples_.insert(samples_.end(), fresh.begin(), fresh.end());
    return assess(fit_branch(samples_, search_.window, search_.landmark));
  }

  /// Keeps the samples that the new window covers.
  void set_window(double center, double half_width) {
    const double lowest = search_.floor;
    const double highest = search_.ceiling;
    half_width = std::min({half_width, widest_, (highest - lowest) / 2});
    if (search_.on_branch && !reaches_zero()) {
      center = std::max({center, lowest, search_.least_center, search_.window.center / 4});
      half_width = std::min({half_width, nearest_to_zero * center, widest_on_branch});
    }
    center = std::max(lowest + half_width, std::min(center, highest - half_width));
    search_.window = {center, half_width};
    focus_ = {0, 1};
    std::erase_if(samples_, [&](const Sample& sample) {
      return std::abs(search_.window.position(sample.abscissa)) > 1.1;
    });
  }

  /// Whether the landmark stands out from the noise, so that it may move the window.
  [[nodiscard]] bool is_resolved(const Fit& fit) const {
    if (reaches_zero()) return exceeds({1, fit.position.error}, 0, fit.freedom) == Answer::yes;
    if (search_.landmark.type == root) return exceeds(fit.tilt, 0, fit.freedom) == Answer::yes;
    return std::abs(fit.position.value) > 0.99 ? is_nonzero(fit.tilt, fit.freedom)
                                               : exceeds(fit.rise, 0, fit.freedom) == Answer::yes;
  }

  bool assess(const Fit& fit) {
    const Window window = search_.window;
    const Landmark::Type type = search_.landmark.type;
    const Estimate goal = fit.means[search_.goal_field];
    const double u = fit.position.value;
    result_ = {lost, fit.means, window.at(u), fit.rise.value / std::pow(window.half_width, 2),
               window};
    if (search_.on_branch && !reaches_zero() && std::abs(u) <= 1)
      search_.start = fit.means[column::knob].value;

    const bool resolved = is_resolved(fit);
    if (resolved && type == equal_areas && (u <= -0.5 || u >= 1)) {
      rescale(u > 0 ? 1.3 : 0.7);
      return true;
    }
    if (resolved && !reaches_zero() && std::abs(u) > 0.5) {
      // A shallow fold needs a window as wide as its new place allows.
      const bool shallow = type == minimum && fit.rise.value < 10 * fit.rise.error;
      set_window(window.at(std::clamp(u, -1.5, 1.5)), window.half_width * (shallow ? 2 : 1));
      if (std::abs(window.position(search_.window.center)) > 0.1) {
        wanted_updates_ = 0;
        return true;
      }
      // The window cannot move further, so the landmark may lie outside the allowed range.
      result_.outcome = outside;
      if (is_nonzero(fit.position, fit.freedom, 0.99)) return false;
    }
    if (resolved) result_.outcome = std::abs(u) > 1 && type != intercept ? outside : imprecise;
    const double tolerance = search_.tolerance(goal);
    if (!resolved || goal.error > tolerance) return plan_more(fit, resolved, tolerance);
    if (result_.outcome == imprecise) result_.outcome = found;
    return false;
  }

  /// Sets the window and the size of the next round. False if that would be too much work.
  bool plan_more(const Fit& fit, bool resolved, double tolerance) {
    const Window window = search_.window;
    const Landmark::Type type = search_.landmark.type;
    const double error = fit.means[search_.goal_field].error;
    // More runs do nothing for an error that is mostly truncation.
    if (const double truncation = fit.truncation[search_.goal_field];
        resolved && type != equal_areas && truncation > 0.7 * error) {
      const double scale = std::clamp(std::pow(3 * truncation / tolerance, -0.25), 0.3, 0.75);
      if (type == intercept) rescale(scale);
      if (type != intercept) set_window(window.at(fit.position.value), window.half_width * scale);
      return true;
    }
    double done = 0;
    for (const Sample& sample : samples_) done += sample.companion ? 0 : sample.updates;
    const double needed = resolved ? std::pow(error / tolerance, 2) : 2;
    const double floats = curve_.size(window.center).floats;
    if (needed * done * floats > work_limit || (!resolved && ++setbacks_ >= most_setbacks))
      return false;
    // The error is itself uncertain, so a long way is first gone in part.
    const double growth = std::clamp(std::min(1.08 * needed, 3 + 0.5 * needed), 1.15, max_growth);
    if (!resolved && !reaches_zero()) set_window(window.center, 2 * window.half_width);
    // Once the wide runs have placed the landmark, those close to it tell most.
    const double worth_before = worth();
    if (resolved && !reaches_zero() && std::abs(fit.position.value) < 0.5) {
      const double share = std::clamp(5 * fit.position.error, 0.2, 1.0);
      focus_ = {std::clamp(fit.position.value, share - 1, 1 - share), share};
    }
    wanted_updates_ = done + (growth - 1) * done * worth_before / worth();
    for (const Sample& sample : samples_) wanted_updates_ -= sample.companion ? 0 : sample.updates;
    // With this many members the doubt of the bias adds little, if the runs can still be long.
    const double affordable = wanted_updates_ / (4.0 * std::ssize(centered_nodes)) /
                              (curve_.transient ? 1 : long_run / 2);
    if (resolved)
      unbiased_members_ = std::min(std::abs(fit.bias[search_.goal_field]) / tolerance, affordable);
    return true;
  }

  /// Of a run within the focus, in runs that are spread over the window. It is about this.
  [[nodiscard]] double worth() const { return 1.5 - 0.5 * focus_.half_width * focus_.half_width; }

  /// For a window that starts near order 0.
  void rescale(double factor) {
    set_window(search_.window.center * factor, search_.window.half_width * factor);
  }

  const Curve& curve_;
  Search search_;
  std::vector<Sample> samples_;
  Located result_;
  Located best_;  ///< the last fit that found the landmark
  Window focus_;  ///< the part of the window in which the next runs lie
  int setbacks_ = 0;
  bool clamped_ = false;
  double unbiased_members_ = 0;
  double wanted_updates_ = 0;
  double widest_ = INFINITY;
};

}  // namespace

Located locate(const Curve& curve, Search search) {
  return Locator(curve, std::move(search)).run();
}

}  // namespace cavity
