#include "host/trees/branch/outline.hpp"

#include <algorithm>

namespace cavity {
namespace {

/// Near order 0 noise outgrows what a point can tell. The first points take up to this many times
/// the members of the cheapest, and those that a decision asks for up to its square.
constexpr std::uint32_t dearest = 8;
/// A slope within the pilot's noise of 1.
constexpr double close_to_fold = 0.85;

}  // namespace

Outline::Outline(Curve curve, double sign, const std::vector<OutlinePoint>& points,
                 std::optional<Estimate> linear)
    : curve_(std::move(curve)), sign_(sign), points_(points) {
  const auto may_fold = [](const OutlinePoint& point) {
    return !point.clamped && point.slope > 1 / slope_doubt && point.slope < slope_doubt;
  };
  const auto members = [&](const OutlinePoint& point) {
    const Curve::Size size = curve_.size(point.abscissa);
    return std::max(size.least, size.usual / 4);
  };
  std::uint32_t cheapest = most_members;
  for (const OutlinePoint& point : points_) {
    if (may_fold(point)) cheapest = std::min(cheapest, members(point));
  }
  if (linear || may_fold(points_.front())) {
    const auto too_dear = [&](const OutlinePoint& point) {
      return members(point) > dearest * cheapest;
    };
    const auto kept = std::ranges::find_if_not(points_, too_dear);
    if (kept != points_.end()) points_.erase(points_.begin(), kept);
  }
  std::vector<Reading*> readings;
  for (std::size_t i = 0; i < points_.size(); ++i) {
    // A costly point is read only if the pilot has come close to a fold there, or just below.
    const double steepest =
        std::max(points_[i].slope, points_[i - std::min<std::size_t>(i, 2)].slope);
    if (may_fold(points_[i]) && (members(points_[i]) <= 2 * cheapest || steepest > close_to_fold))
      readings.push_back(&points_[i]);
  }
  measure(readings);
  if (!linear && (points_.front().level < 0 || points_.front().slope > usual_slope_doubt)) return;
  const auto rough = [](const OutlinePoint& point) { return !point.sound && !point.clamped; };
  if (const auto kept = std::ranges::find_if_not(points_, rough); kept != points_.end())
    points_.erase(points_.begin(), kept);
  if (linear)
    points_.insert(points_.begin(), {{.level = Reading::last_level, .sound = true}, *linear});
}

bool Outline::refine(std::size_t first, std::size_t last, int last_level) {
  std::vector<Reading*> readings;
  for (int level = 0; level < last_level && readings.empty(); ++level) {
    for (std::size_t i = first; i <= last && i < points_.size(); ++i) {
      if (points_[i].sound && points_[i].level == level) readings.push_back(&points_[i]);
    }
  }
  measure(readings);
  return !readings.empty();
}

bool Outline::split_below(std::size_t index) {
  OutlinePoint point = points_[index];
  const double gap = point.abscissa - points_[index - 1].abscissa;
  point.abscissa -= gap / 2;
  point.level = std::min(point.level, 1) - 1;
  point.least = at_least(point.least * points_[index].abscissa / point.abscissa);
  const bool faint = point.least > dearest * dearest * curve_.size(point.abscissa).usual / 4;
  if (!point.sound || gap < spacing / 4 * -std::expm1(-point.abscissa) ||
      (index == 1 && starts_at_zero() && faint)) {
    return false;
  }
  const auto place = points_.insert(points_.begin() + static_cast<std::ptrdiff_t>(index), point);
  measure({&*place});
  if (place->sound) return true;
  points_.erase(place);
  return false;
}

void Outline::measure(const std::vector<Reading*>& readings) {
  read(curve_, readings, kernels::column::knob, replicas, Probe().measure_every);
  std::vector<OutlinePoint*> sound;
  for (OutlinePoint& point : points_) {
    if (point.means.empty() || (!point.sound && !point.clamped)) continue;
    point.strength = {sign_ * point.means[kernels::column::knob].value, 0};
    if (point.sound) sound.push_back(&point);
  }
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const std::size_t first = i - std::min(i, pooled);
    const auto near =
        std::span(sound).subspan(first, std::min(i + pooled + 1, sound.size()) - first);
    sound[i]->strength.error = sound[i]->error(mean_of(near, std::mem_fn(&Reading::noise)).value);
  }
}

}  // namespace cavity
