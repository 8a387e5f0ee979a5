#include "host/trees/threshold/transitions.hpp"

#include <algorithm>

#include "host/trees/limit/fixed_point.hpp"
#include "host/trees/threshold/crossing.hpp"

namespace cavity {
namespace {

using Onset = Shape::Onset;
using Outcome = Located::Outcome;
namespace column = kernels::column;
namespace observable = kernels::observable;

constexpr int complexity = column_of(observable::complexity);

Shape classify_along_axis(Outline& outline, const Tolerance& tolerance) {
  const Axis& axis = outline.branch().axis();
  std::optional<double> linear;
  if (axis.reaches_linear()) linear = axis.sign() * axis.top();
  return classify(outline, linear, tolerance({axis.top(), 0}));
}

}  // namespace

Transitions::Transitions(Session& session, const Problem& problem, const Axis& axis,
                         Tolerance tolerance)
    : tolerance_(std::move(tolerance)),
      branch_(session, problem, axis),
      outline_(branch_),
      shape_(classify_along_axis(outline_, tolerance_)) {}

const Crossing& Transitions::onset() {
  if (!onset_) onset_ = find_onset();
  return *onset_;
}

Crossing Transitions::find_onset() {
  if (shape_.onset == Onset::continuous || shape_.onset == Onset::undecided) {
    return linear_onset(shape_, branch_, branch_.axis().top(), 1, tolerance_);
  }
  if (shape_.onset == Onset::fold) {
    const Located fold = locate(branch_, fold_search(outline_, shape_.folds.front(), tolerance_));
    if (fold.outcome != Outcome::clamped) return Crossing::at(fold);
  }
  return branch_.spans_axis() ? onset_near_edge(branch_, tolerance_) : Crossing{};
}

std::vector<Crossing> Transitions::crossings() {
  const double informed = branch_.informed();
  std::vector<Crossing> found;
  if (shape_.onset != Onset::absent && shape_.onset != Onset::fold) found.push_back(onset());
  if (informed < 1 && shape_.onset == Onset::edge &&
      onset().transition == Transition::discontinuous) {
    found.back() = reach_from_weak_start(outline_, 0, 0, onset(), informed, tolerance_);
  }
  std::size_t previous = 0;
  for (const std::size_t fold : shape_.folds) {
    const bool first = shape_.onset == Onset::fold && found.empty();
    const Crossing crossing =
        first ? onset() : Crossing::at(locate(branch_, fold_search(outline_, fold, tolerance_)));
    found.push_back(informed < 1 ? reach_from_weak_start(outline_, previous, fold, crossing,
                                                         informed, tolerance_)
                                 : crossing);
    previous = fold;
  }
  if (found.empty()) found.push_back(Crossing::none());
  return found;
}

Crossing Transitions::condensation() {
  if (shape_.onset == Onset::fold) {
    std::optional<Located> found = condense_by_equal_areas(shape_.folds.front());
    if (!found || !found->exists()) found = condense_on_branch(shape_.folds.front());
    if (found && found->exists()) return Crossing::at(*found);
  }
  // A fixed point that grows continuously from nothing has a negative complexity at once.
  if (onset().transition != Transition::discontinuous) return onset();
  return condense_near_edge();
}

/// For a weak fold Σ is far below its own noise. But Σ is stationary at a fixed point, so along
/// the branch dΣ = (∂Σ/∂knob) d(knob), and its zero follows from Maxwell's construction.
std::optional<Located> Transitions::condense_by_equal_areas(std::size_t fold) {
  const std::vector<OutlinePoint>& points = outline_.points();
  const double top = branch_.problem().facts.max_order;
  const double order = points[fold].order;
  if (order > 0.3 * top || !branch_.axis().reaches_linear() || !points.front().held) {
    return std::nullopt;
  }
  const bool by_degree = branch_.axis().knob == kernels::Knob::degree;
  if (!by_degree && !branch_.problem().facts.linear_matrix) return std::nullopt;
  const int conjugate = by_degree ? observable::degree_conjugate : observable::rule_conjugate;
  // For a parabolic branch the areas balance at 4/3 of the fold's order parameter.
  return locate(branch_, {.landmark = {Landmark::Type::equal_areas, column_of(conjugate),
                                       branch_.axis().sign()},
                          .window = {0.95 * order, 0.85 * order},
                          .highest = 0.95 * top,
                          .start = points[fold].means[column::knob].value,
                          .tolerance = tolerance_,
                          .key = branch_.problem().key.with("areas")});
}

std::optional<Located> Transitions::condense_on_branch(std::size_t fold) {
  const std::vector<OutlinePoint>& points = outline_.points();
  for (std::size_t i = std::max<std::size_t>(fold, 1); i < points.size() && points[i].held; ++i) {
    const OutlinePoint& before = points[i - 1];
    const double below = points[i].means[complexity].value;
    const double above = before.means[complexity].value;
    const bool last = i + 1 == points.size();
    if (below >= 0 && !last) continue;
    const double span = points[i].order - before.order;
    const double share = std::clamp(above / (above - below), 0.0, 1.0);
    return locate(branch_, {.landmark = {Landmark::Type::root, complexity, -1},
                            .window = {before.order + share * span, span / 3},
                            .lowest = 0.5 * points[fold].order,
                            .highest = 0.9999 * branch_.problem().facts.max_order,
                            .start = points[i].means[column::knob].value,
                            .tolerance = tolerance_,
                            .measure_every = 1,
                            .key = branch_.problem().key.with("condensation")});
  }
  return std::nullopt;
}

/// The stable fixed point needs no steering, so this works up to the end of the range.
Crossing Transitions::condense_near_edge() {
  const Axis& axis = branch_.axis();
  const std::optional<Estimate> fold = onset().value;
  if (!fold) return {};
  const auto doubled = [&](double value) { return axis.origin + 2 * (value - axis.origin); };
  double end = branch_.spans_axis() ? axis.top() : doubled(fold->value);
  Estimate at_end;
  for (;; end = doubled(end)) {
    const FixedPoint last =
        find_fixed_point(branch_.session(), with_knob(branch_.problem(), axis.knob, end));
    if (last.means.empty() || !last.informed) return {};
    at_end = last.means[complexity];
    if (at_end.value <= 4 * at_end.error) break;
    // Long parities condense at several times the degree at which they cluster.
    const bool room = axis.sign() * doubled(end) < axis.sign() * axis.top();
    if (!room) return end == axis.limit ? Crossing::none() : Crossing{};
  }

  const double at_fold = onset().means[complexity].value;
  const double span = end - fold->value;
  const double guess =
      fold->value + span * std::clamp(at_fold / (at_fold - at_end.value), 0.0, 1.0);
  // Right next to the fold, noise would carry the populations off the fixed point.
  const double nearest = fold->value + (guess - fold->value) / 2;
  const Located found =
      locate(branch_, {.landmark = {Landmark::Type::root, complexity, -axis.sign()},
                       .window = {guess, std::abs(guess - fold->value) / 5},
                       .lowest = std::min(nearest, end),
                       .highest = std::max(nearest, end),
                       .steered = false,
                       .tolerance = tolerance_,
                       .measure_every = 1,
                       .key = branch_.problem().key.with("condensation at the edge")});
  const bool beyond = found.outcome == Outcome::outside && end == axis.limit &&
                      axis.sign() * (found.means[column::knob].value - end) > 0;
  return beyond ? Crossing::none() : Crossing::at(found);
}

}  // namespace cavity
