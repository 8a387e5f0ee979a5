#include "host/trees/branch/shape.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace cavity {
namespace {

using enum Answer;
using Points = std::span<const OutlinePoint>;

/// Sharpening costs little up to this level, so it is tried before a type is left undecided.
constexpr int cheap_level = 2;

double margin() {
  static const double errors = errors_needed(Outline::freedom);
  return errors;
}

/// The branch between two neighboring points.
struct Step {
  Answer rises = not_yet;

  bool coarse = false;  ///< it bends too fast for these points
};

/// A polynomial through some points, by least squares: a cubic, or through more than six a quartic,
/// since a cubic could fit so many within their noise and still have the wrong slope.
class Smoothed {
  using Vector = Eigen::Vector<double, 5>;
  using Square = Eigen::Matrix<double, 5, 5>;

 public:
  Smoothed(Points points, std::optional<double> first_slope)
      : from_(points.front().abscissa),
        width_(points.back().abscissa - from_),
        quartic_(points.size() > 6 ? 1 : 0),
        freedom_(static_cast<double>(points.size()) - 4 - quartic_) {
    // An exact point weighs as much as rounding allows.
    const double exact = 1e-4 * points.back().strength.error + 1e-12;
    Square normal = Square::Zero();
    Vector moments = Vector::Zero();
    for (const OutlinePoint& point : points) {
      const double error = std::max(point.strength.error, exact);
      const Vector row = powers(point.abscissa) / error;
      const double height = (point.strength.value - points.front().strength.value) / error;
      normal += row * row.transpose();
      moments += row * height;
      misfit_ += height * height;
    }
    normal(4, 4) += (1 - quartic_) / (exact * exact);
    if (from_ == 0 && first_slope == 0) normal(1, 1) += 1 / (exact * exact);
    covariance_ = normal.ldlt().solve(Square::Identity());
    terms_ = covariance_ * moments;
    misfit_ -= terms_.dot(moments);
  }

  /// To refuse a fit only costs samples, so two standard deviations of χ² are enough for that.
  [[nodiscard]] bool fits() const {
    return freedom_ < 1 || misfit_ < freedom_ + 2 * std::sqrt(2 * freedom_);
  }

  [[nodiscard]] Estimate slope(double abscissa) const {
    const double x = (abscissa - from_) / width_;
    return combine(Vector(0, 1, 2 * x, 3 * x * x, 4 * quartic_ * x * x * x) / width_);
  }

  /// The most by which it may fall between two abscissae.
  [[nodiscard]] double deepest_fall(double low, double high) const {
    constexpr int stations = 16;
    const auto at = [&](int i) { return powers(std::lerp(low, high, 1.0 * i / stations)); };
    double most = 0;
    for (int right = 1; right <= stations; ++right) {
      for (int left = 0; left < right; ++left) {
        const auto [fall, error] = combine(at(left) - at(right));
        most = std::max(most, fall + margin() * error);
      }
    }
    return most;
  }

 private:
  [[nodiscard]] Vector powers(double abscissa) const {
    const double x = (abscissa - from_) / width_;
    return {1, x, x * x, x * x * x, quartic_ * x * x * x * x};
  }
  [[nodiscard]] Estimate combine(const Vector& row) const {
    return {row.dot(terms_), std::sqrt(std::abs(row.dot(covariance_ * row)))};
  }

  double from_;
  double width_;
  double quartic_;
  double freedom_;
  double misfit_ = 0;
  Vector terms_;
  Square covariance_;
};

Answer is_above(const OutlinePoint& one, const OutlinePoint& other) {
  return exceeds(difference(one.strength, other.strength), 0, Outline::freedom);
}

/// The points from `first` to `last`, and so many more on each side, or else on the other.
Points around(Points points, std::size_t first, std::size_t last, std::size_t extra) {
  const std::size_t size = std::min(last + 1 - first + 2 * extra, points.size());
  return points.subspan(std::min(first - std::min(first, extra), points.size() - size), size);
}

Estimate chord_slope(Points points, std::size_t left) {
  const double width = points[left + 1].abscissa - points[left].abscissa;
  const auto [rise, error] = difference(points[left + 1].strength, points[left].strength);
  return {rise / width, error / width};
}

/// From the point `left` to the next, by fits through ever more of the sound `points`.
Step judge_step(Points points, std::size_t left, std::optional<double> first_slope) {
  constexpr int stations = 4;
  const double from = points[left].abscissa;
  const double width = points[left + 1].abscissa - from;
  const Estimate chord = difference(points[left + 1].strength, points[left].strength);
  const Answer chord_rises = exceeds(chord, 0, Outline::freedom);
  if (chord_rises == no || points.size() < 4) return {chord_rises};
  // Near a singularity no cubic follows a branch. But no dip lies where it rises more steeply than
  // in a step beside it.
  for (const std::size_t other : {left - 1, left + 1}) {
    if (chord_rises == yes && other < points.size() - 1 &&

        exceeds(difference(chord_slope(points, left), chord_slope(points, other)), 0,
                Outline::freedom) == yes) {
      return {yes};
    }
  }
  for (std::size_t extra = 1; extra == 1 || 2 * extra <= points.size(); ++extra) {
    const Points near = around(points, left, left + 1, extra);
    const Smoothed smoothed(near, first_slope);
    if (!smoothed.fits()) return {not_yet, extra == 2 && chord_rises == yes};
    bool rises = true;
    // Where the slope at order 0 is known, it is asked only from the next station on.
    for (int i = from == 0 && first_slope >= 0 ? 1 : 0; i <= stations; ++i) {
      const Answer answer =
          exceeds(smoothed.slope(from + width * i / stations), 0, Outline::freedom);
      if (answer == no && near.size() > 6) return {no};
      rises = rises && answer == yes;
    }
    if (rises) return {yes};
  }
  return {};
}

/// The unbroken stretch of sound points around this one.
std::pair<std::size_t, Points> sound_around(Points points, std::size_t index) {
  std::size_t first = index;
  std::size_t end = index;
  while (first > 0 && points[first - 1].sound) --first;
  while (end < points.size() && points[end].sound) ++end;
  return {first, points.subspan(first, end - first)};
}

/// The most by which the branch may fall over a turn, by the fit that says most.
double possible_depth(Points all, const Turn& turn, std::optional<double> first_slope) {
  const auto [offset, points] = sound_around(all, turn.first);
  double depth = 0;
  for (std::size_t last = turn.first + 1; last <= turn.last; ++last) {
    for (std::size_t first = turn.first; first < last; ++first) {
      const auto [fall, error] = difference(all[first].strength, all[last].strength);
      depth = std::max({depth, fall + margin() * error, error});
    }
  }
  for (std::size_t extra = 2; points.size() > 5 && 2 * extra <= points.size(); ++extra) {
    const Smoothed smoothed(around(points, turn.first - offset, turn.last - offset, extra),
                            first_slope);
    if (!smoothed.fits()) break;
    depth =
        std::min(depth, smoothed.deepest_fall(all[turn.first].abscissa, all[turn.last].abscissa));
  }
  return depth;
}

std::vector<Step> judge_steps(Points points, std::optional<double> first_slope) {
  std::vector<Step> steps;
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    const OutlinePoint& left = points[i];
    const OutlinePoint& right = points[i + 1];
    if (!left.sound || !right.sound) {
      // A clamped point needs more than its knob had. Of any other, only the pilot tells.
      const bool rises = left.clamped || right.clamped ? left.strength.value <= right.strength.value
                                                       : (left.sound ? right : left).slope < 1;
      steps.push_back({rises ? yes : no});
      continue;
    }
    const auto [first, sound] = sound_around(points, i);
    steps.push_back(judge_step(sound, i - first, first_slope));
  }
  // The branch is known to fall at first, though perhaps by too little for any point to show.
  if (first_slope.value_or(0) < 0 && !steps.empty() && steps.front().rises == yes)
    steps.front() = {not_yet, true};
  return steps;
}

Turn read_turn(Points points, std::span<const Step> steps, std::size_t first) {
  Turn turn{first, first, first};
  std::size_t highest = first;
  double deepest = -INFINITY;
  for (; turn.last < steps.size() && steps[turn.last].rises != yes; ++turn.last) {
    const OutlinePoint& next = points[turn.last + 1];
    turn.proved = turn.proved || steps[turn.last].rises == no ||
                  std::ranges::any_of(points.subspan(first, turn.last + 1 - first),
                                      [&](const auto& one) { return is_above(one, next) == yes; });
    // The fold is where the branch has surely fallen furthest, at a sound point if there is one.
    const double fall = points[highest].strength.value - next.strength.value - next.strength.error;
    if (turn.fold == first ||
        (points[turn.fold].sound == next.sound ? fall > deepest : next.sound)) {
      deepest = fall;
      turn.fold = turn.last + 1;
    }
    const auto least = [](const OutlinePoint& one) {
      return one.strength.value - one.strength.error;
    };
    if (least(next) > least(points[highest])) highest = turn.last + 1;
  }
  return turn;
}

/// Whether the last crossing of this strength may lie in the turn.
bool may_reach(Points points, const Turn& turn, double level) {
  const auto side = [&](const OutlinePoint& point, double margin) {
    return exceeds(point.strength, level + margin, Outline::freedom);
  };
  const auto below = [&](const OutlinePoint& one) {
    return one.strength.value < level && side(one, 0) == no;
  };
  if (std::ranges::any_of(points.subspan(turn.first), below)) return false;
  if (!turn.proved) return side(points[turn.first], turn.depth) != yes;
  // Between points, a parabola dips by less than half of what it rises to the next.
  const double next = std::max(points[std::max<std::size_t>(turn.fold, 1) - 1].strength.value,
                               points[std::min(turn.fold + 1, points.size() - 1)].strength.value);
  return side(points[turn.fold], (next - points[turn.fold].strength.value) / 2) != yes;
}

/// True if the outline has changed.
bool sharpen(Outline& outline, std::span<const Step> steps, const Turn& turn, double tolerance) {
  const std::size_t first = turn.first - std::min<std::size_t>(turn.first, 1);
  if (turn.proved) {
    // A flat bottom, until a window around its lowest point is likely to hold the fold.
    const auto contends = [&](const OutlinePoint& point) {
      return point.sound && is_above(point, outline.points()[turn.fold]) != yes;
    };
    return outline.points()[turn.fold].sound &&
           std::ranges::count_if(Points(outline.points()).subspan(turn.first), contends) > 6 &&
           outline.refine(turn.fold - std::min<std::size_t>(turn.fold, 3), turn.fold + 3,
                          cheap_level);
  }
  const bool matters = turn.depth > tolerance;
  for (std::size_t i = turn.first; i < turn.last && matters; ++i) {
    if (steps[i].coarse && outline.split_below(i + 1)) return true;
  }
  // The slope at an end is best told by points that are well away from it.
  std::size_t last = turn.last + 2;
  const std::vector<OutlinePoint>& points = outline.points();
  while (turn.first == 0 && last < points.size() && points[last].abscissa < 0.3) ++last;
  return outline.refine(first, last, matters ? Reading::last_level : cheap_level);
}

}  // namespace

std::vector<Turn> find_turns(Outline& outline, const Question& question) {
  for (;;) {
    const Points points = outline.points();
    const std::optional<double> first_slope =
        outline.starts_at_zero() ? question.first_slope : std::nullopt;
    const std::vector<Step> steps = judge_steps(points, first_slope);
    std::vector<Turn> turns;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].rises == yes) continue;
      Turn turn = read_turn(points, steps, i);
      // A fit cannot tell of a fall that only theory knows of.
      if (!turn.proved) turn.depth = possible_depth(points, turn, first_slope);
      if (!turn.proved && i == 0 && first_slope.value_or(0) < 0)
        turn.depth =
            std::max(turn.depth, std::abs(points[1].strength.value - points[0].strength.value));
      i = turn.last;
      const OutlinePoint& lowest = points[turn.fold];
      const bool hidden = std::ranges::any_of(points.subspan(turn.last), [&](const auto& later) {
        return later.sound && is_above(lowest, later) == yes;
      });
      if (!hidden && (!question.level || may_reach(points, turn, *question.level)))
        turns.push_back(turn);
    }
    const auto changed = [&](const Turn& turn) {
      const double knob = outline.sign() * outline.points()[turn.fold].strength.value;
      // At order 0 the depth is the error of a transition that is there in any case.
      const double errors = turn.first == 0 && outline.starts_at_zero() ? margin() : 1;
      return sharpen(outline, steps, turn, errors * question.tolerance({knob, 0}));
    };
    // From the top, since a fold there may hide all that is below it.
    if (std::ranges::none_of(turns.rbegin(), turns.rend(), changed)) return turns;
  }
}

std::size_t highest_between(const Outline& outline, std::size_t first, std::size_t last) {
  const auto points = Points(outline.points()).subspan(first, last + 1 - first);
  const auto least = [](const OutlinePoint& one) {
    return one.strength.value - (one.sound ? 1 : margin()) * one.strength.error;
  };
  return first + (std::ranges::max_element(points, {}, least) - points.begin());
}

Search fold_search(const Outline& outline, std::size_t index, Tolerance tolerance, double side) {
  const std::vector<OutlinePoint>& points = outline.points();
  const OutlinePoint& best = points[index];
  // As far as the nearest points that are surely above it, or else as far as a cubic can follow.
  Window window{best.abscissa, INFINITY};
  for (std::size_t step = 1; step <= std::min(index, points.size() - 1 - index); ++step) {
    const OutlinePoint& left = points[index - step];
    const OutlinePoint& right = points[index + step];
    const auto slope = [&](const OutlinePoint& other) {
      return side * (other.strength.value - best.strength.value) / (other.abscissa - best.abscissa);
    };
    const double span = right.abscissa - left.abscissa;
    const double curvature = (slope(right) - slope(left)) / span;
    if (!left.sound || !right.sound) {
      window.half_width = span / 4;
      break;
    }
    const double clear = margin() * best.strength.error;
    if (curvature * span * span / 4 < clear) continue;
    window = {(left.abscissa + best.abscissa - slope(left) / curvature) / 2,
              std::max(span / 6, std::sqrt(clear / curvature))};
    break;
  }
  // Beyond the next turn on either side, the branch may pass the point sought.
  const auto next_turn = [&](int direction, double otherwise) {
    const OutlinePoint* furthest = &best;
    for (std::size_t i = index; i < points.size(); i += direction) {
      if (side * points[i].strength.value > side * furthest->strength.value) furthest = &points[i];
      if ((side > 0 ? is_above(*furthest, points[i]) : is_above(points[i], *furthest)) == yes)
        return (furthest == &best ? points[i] : *furthest).abscissa;
    }
    return otherwise;
  };
  return {.landmark = {Landmark::Type::minimum, kernels::column::knob, side * outline.sign()},
          .window = window,
          .floor = next_turn(-1, 0),
          .ceiling = next_turn(1, INFINITY),
          .least = best.least,
          .start = best.start,
          .tolerance = std::move(tolerance),
          .key = Key().with("fold").with(best.abscissa)};
}

}  // namespace cavity
