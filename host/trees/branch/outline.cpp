#include "host/trees/branch/outline.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

/// Targets, as shares of the largest order parameter. Weak transitions fold near the low end, and
/// those with many colors near the high end.
constexpr std::array shares{0.003, 0.006, 0.011, 0.018, 0.028, 0.042, 0.06, 0.085,
                            0.12,  0.16,  0.21,  0.27,  0.34,  0.42,  0.5,  0.58,
                            0.66,  0.73,  0.79,  0.84,  0.88,  0.91,  0.94, 0.96};
constexpr double highest_share = 0.999;
constexpr std::size_t first_upper = 14;
constexpr std::size_t replicas = 4;
/// Short runs keep the bias, which goes as 1/M, well under the error, which goes as 1/√(M ×
/// length).
constexpr kernels::Schedule schedule{
    .warmup = 128, .blocks = 2, .block_length = 64, .measure_every = 16};

/// Extrapolates in 1/M from a run and its smaller companion. If the companion missed its target,
/// the run counts as too small.
void extrapolate(std::span<Sample> runs, std::span<const Sample> companions) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    Sample& run = runs[i];
    const Sample& small = companions[i];
    run.rough = run.rough || small.rough || (run.held() && small.lost);
    if (!run.held() || !small.held()) continue;
    for (std::size_t f = 0; f < run.means.size(); ++f) {
      run.means[f] += (run.means[f] - small.means[f]) / (run.members / small.members - 1);
    }
  }
}

}  // namespace

Outline::Outline(const Branch& branch) : branch_(&branch) {
  std::vector<std::size_t> upper;
  std::vector<std::size_t> lower;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double order = shares[i] * branch.problem().facts.max_order;
    const std::uint32_t least = least_members(branch.session().backend(), branch.problem(), order);
    if (least > std::max(1U << 18, fewest_members(branch.problem()))) continue;
    (i < first_upper ? lower : upper).push_back(points_.size());
    points_.push_back({.order = order});
  }
  measure(upper);
  climb();
  // Far down the unstable side of a strong fold, feedback cannot hold Ψ, and no transition lies
  // there.
  const bool strong_fold = weakest() && !points_[upper[0]].held && !points_[upper[1]].held;
  if (strong_fold) {
    points_.erase(points_.begin(), points_.begin() + std::ssize(lower));
  } else {
    measure(lower);
  }
}

/// A steep fold may lie above the usual targets.
void Outline::climb() {
  if (!branch_->problem().hints.steep_fold) return;
  const double top = branch_->problem().facts.max_order;
  while (points_.back().order < highest_share * top &&
         weakest().value_or(points_.size() - 1) == points_.size() - 1) {
    points_.push_back({.order = top - 0.7 * (top - points_.back().order)});
    measure({points_.size() - 1});
  }
}

std::vector<OutlinePoint> Outline::held_points() const {
  std::vector<OutlinePoint> held;
  std::ranges::copy_if(points_, std::back_inserter(held), &OutlinePoint::held);
  return held;
}

std::optional<std::size_t> Outline::weakest() const {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (!points_[i].held) continue;
    if (!best || points_[i].strength.value < points_[*best].strength.value) best = i;
  }
  return best;
}

bool Outline::refine(const std::function<bool(const OutlinePoint&)>& chosen, int last_level) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (points_[i].level < last_level && chosen(points_[i])) indices.push_back(i);
  }
  if (indices.empty()) return false;
  measure(indices);
  // Sharper points may show that the fold is at the top after all.
  climb();
  return true;
}

bool Outline::extend() {
  const OutlinePoint& first = points_.front();
  const double order = first.order / 2;
  if (!first.held || order < 2e-4 * branch_->problem().facts.max_order ||
      least_members(branch_->session().backend(), branch_->problem(), order) > (1U << 18)) {
    return false;
  }
  points_.insert(points_.begin(), {.order = order, .level = std::max(first.level, 1) - 1});
  measure({0});
  smooth();
  return true;
}

void Outline::cut_at_barrier(double order) {
  constexpr std::ptrdiff_t fewest_points = 5;
  const auto barrier = std::ranges::find_if(points_, [&](const OutlinePoint& point) {
    return point.order > order &&
           point.strength.value > (point.held ? 4 * point.strength.error : 0.5);
  });
  // Keep the points up to the barrier's maximum, or the last one would look like a fold.
  auto end = barrier;
  while (end != points_.end() &&
         (end == barrier || end->strength.value > (end - 1)->strength.value))
    ++end;
  points_.resize(std::min(std::ssize(points_), std::max(fewest_points, end - points_.begin())));
}

void Outline::smooth() {
  // Below a part of the branch that is too unstable to hold, more members would not help.
  const auto first_smooth = std::ranges::find(points_, false, &OutlinePoint::rough);
  while (first_smooth != points_.end() && first_smooth->held && refine(&OutlinePoint::rough, 2)) {
  }
  for (OutlinePoint& point : points_) point.held = point.held && !point.rough;
}

void Outline::measure(const std::vector<std::size_t>& indices) {
  const Problem& problem = branch_->problem();
  // A general channel has a larger 1/M bias, so each run has a smaller companion that measures it.
  const std::uint32_t sizes = problem.rule.parts > 1 ? 2 : 1;
  const std::uint32_t ratio = sizes * sizes;
  std::vector<Task> tasks;
  for (const std::size_t i : indices) {
    OutlinePoint& point = points_[i];
    ++point.level;
    const std::uint32_t least = least_members(branch_->session().backend(), problem, point.order);
    const std::uint32_t members = std::max(default_members(problem, 2048, 512), ratio * least)
                                  << (2 * point.level);
    const double start = point.held ? point.means[kernels::column::knob].value : branch_->start();
    const Key key = problem.key.with("survey").with(point.order).with(point.level);
    for (std::size_t run = 0; run < sizes * replicas; ++run) {
      tasks.push_back(branch_->hold(point.order, start, run < replicas ? members : members / ratio,
                                    schedule, key.with(run)));
    }
  }

  std::vector<Sample> samples = branch_->sample(tasks);
  for (std::size_t n = 0; n < indices.size(); ++n) {
    OutlinePoint& point = points_[indices[n]];
    const auto own = std::span(samples).subspan(n * sizes * replicas, replicas);
    if (sizes > 1)
      extrapolate(own, std::span(samples).subspan((n * sizes + 1) * replicas, replicas));
    point.means.clear();
    for (std::size_t f = 0; f < own.front().means.size(); ++f) {
      point.means.push_back(mean_of(own, [f](const Sample& sample) { return sample.means[f]; }));
    }
    const Estimate knob = point.means[kernels::column::knob];
    point.strength = {branch_->axis().sign() * knob.value, knob.error};
    point.held = std::ranges::all_of(own, &Sample::held);
    point.rough = std::ranges::any_of(own, &Sample::rough);
    point.updates = own.front().updates * replicas;
    if (point.held) point.noises.push_back(knob.error * knob.error * point.updates);
  }
  pool_errors();
}

/// Four replicas estimate a variance poorly. It changes slowly along the branch, so neighbors pool
/// theirs.
void Outline::pool_errors() {
  constexpr std::size_t reach = 3;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    if (!points_[i].held) continue;
    double sum = 0;
    double count = 0;
    for (std::size_t j = i - std::min(i, reach); j <= i + reach && j < points_.size(); ++j) {
      sum = std::accumulate(points_[j].noises.begin(), points_[j].noises.end(), sum);
      count += static_cast<double>(points_[j].noises.size());
    }
    points_[i].strength.error = std::sqrt(sum / count / points_[i].updates);
  }
}

}  // namespace cavity
