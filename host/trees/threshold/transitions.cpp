#include "host/trees/threshold/transitions.hpp"

#include <algorithm>

#include "host/trees/threshold/root.hpp"

namespace cavity {
namespace {

namespace column = kernels::column;
namespace observable = kernels::observable;

constexpr int complexity = column_of(observable::complexity);
/// Below this share of the largest order, the complexity at a fold is far below its own noise.
constexpr double weak_fold = 0.3;

std::optional<Estimate> linear_of(const Problem& problem, const Axis& axis, double error) {
  const bool known = axis.reaches_linear() && !problem.informs();
  return known ? std::optional(Estimate{axis.top(), error}) : std::nullopt;
}

}  // namespace

Transitions::Transitions(Session& session, const Problem& problem, const Axis& axis,
                         Tolerance tolerance, double linear_error)
    : tolerance_(std::move(tolerance)),
      branch_(session, problem, axis),
      outline_(branch_.outline(linear_of(problem, axis, linear_error))),
      turns_(find_turns(outline_, {tolerance_, {}, first_slope(problem)})) {}

std::optional<Crossing> Transitions::departure() {
  const std::vector<OutlinePoint>& points = outline_.points();
  const Turn* turn = !turns_.empty() && turns_[0].first == 0 ? turns_.data() : nullptr;
  const bool folds_back = std::ranges::any_of(turns_, [&](const Turn& one) {
    return one.proved && points[one.fold].sound &&
           (!points[0].sound ||
            (&one == turn && points[one.fold].strength.value < points[0].strength.value));
  });
  if (branch_.problem().informs() || folds_back) return std::nullopt;
  const std::size_t lowest = outline_.starts_at_zero() ? 1 : 0;
  if (points.size() <= lowest || !points[lowest].sound ||
      std::ranges::count_if(points, &Reading::sound) < 4) {
    return onset_near_edge(branch_, tolerance_);
  }
  const std::optional<double> depth =
      turn == nullptr
          ? std::nullopt
          : std::optional(turn->proved ? errors_needed(Outline::freedom) * points[1].strength.error
                                       : turn->depth);
  if (outline_.starts_at_zero()) return linear_onset(branch_, depth, tolerance_);
  // No linear instability is known, so the branch is followed to order 0.
  const double reach = std::max(Outline::spacing / 2, 8 * points[0].abscissa);
  Crossing found = Crossing::at(locate(outline_.curve(), {.landmark = {Landmark::Type::intercept},
                                                          .window = {0.55 * reach, 0.45 * reach},
                                                          .tolerance = tolerance_,
                                                          .key = Key().with("intercept")}));
  found.transition = depth || !found.value ? Transition::undecided : Transition::continuous;
  std::ranges::fill(found.means, Estimate{});
  return found;
}

Crossing Transitions::jump_at(const Turn& turn) {
  const OutlinePoint& lowest = outline_.points()[turn.fold];
  if (!turn.proved) {
    return {Transition::undecided, Status::not_converged,
            Estimate{outline_.sign() * lowest.strength.value, turn.depth}};
  }
  if (!lowest.sound) return {};
  const Located fold = locate(outline_.curve(), fold_search(outline_, turn.fold, tolerance_));
  const bool at_edge = fold.outcome == Located::Outcome::clamped && !branch_.problem().informs();
  return at_edge ? onset_near_edge(branch_, tolerance_) : Crossing::at(fold);
}

std::vector<Crossing> Transitions::crossings() {
  if (crossings_) return *crossings_;
  std::vector<Crossing> found;
  const auto add = [&](Crossing crossing, std::size_t first, std::size_t fold) {
    if (branch_.problem().observer.init < 1 && crossing.transition == Transition::discontinuous)
      crossing = reach_from_weak_start(branch_, outline_, first, fold, crossing, tolerance_);
    // A jump at a weaker signal leaves behind what lies below it.
    std::erase_if(found, [&](const Crossing& lower) {
      return lower.value && crossing.value &&
             outline_.sign() * lower.value->value >= outline_.sign() * crossing.value->value;
    });
    if (crossing.transition != Transition::none) found.push_back(std::move(crossing));
  };
  const std::optional<Crossing> onset = departure();
  if (onset) add(*onset, 0, 0);
  std::size_t previous = 0;
  for (const Turn& turn : turns_) {
    const OutlinePoint& lowest = outline_.points()[turn.fold];
    const bool shallow =
        !turn.proved && turn.depth <= tolerance_({outline_.sign() * lowest.strength.value, 0});
    const bool told = onset && (onset->transition == Transition::discontinuous || !onset->value ||
                                (turn.first == 0 && (!turn.proved || !lowest.sound)));
    if (!shallow && !told && !lowest.clamped) add(jump_at(turn), previous, turn.fold);
    if (turn.proved) previous = turn.fold;
  }
  if (found.empty()) found.push_back(outline_.has_gaps() && !onset ? Crossing{} : Crossing::none());
  crossings_ = found;
  return found;
}

Crossing Transitions::condensation() {
  Crossing onset = crossings().front();
  // A fixed point that grows continuously from nothing has a negative complexity at once.
  if (onset.transition != Transition::discontinuous || !onset.value) return onset;
  std::optional<Located> found = condense_by_equal_areas(onset);
  if (!found || !found->exists()) found = condense_on_branch(onset);
  if (found && found->exists()) return Crossing::at(*found);

  // Far from the fold, or at the end of the range, the stable fixed point needs no steering.
  const Axis& axis = branch_.axis();
  const Criterion criterion{
      .at =
          [&](double value) {
            return std::vector{Equilibrium{with_knob(branch_.problem(), axis.knob, value)}};
          },
      .excess = [](std::span<const Means> means) { return -means[0][complexity].value; },
      .least_order = onset.means[column::order].value};
  Crossing root = find_roots(branch_.session(), criterion,
                             ladder_beyond(onset.value->value, axis.top()), tolerance_)
                      .front();
  if (root.value) root.transition = Transition::discontinuous;
  root.searched.reset();
  return root;
}

/// Σ is stationary at a fixed point, so along the branch dΣ = (∂Σ/∂knob) d(knob), and its zero
/// follows from Maxwell's construction.
std::optional<Located> Transitions::condense_by_equal_areas(const Crossing& fold) const {
  const double order = fold.means[column::order].value;
  const bool by_degree = branch_.axis().knob == kernels::Knob::degree;
  if (order > weak_fold * branch_.problem().facts.max_order || !outline_.starts_at_zero() ||
      !(by_degree || branch_.problem().facts.linear_matrix)) {
    return std::nullopt;
  }
  const int conjugate = by_degree ? observable::degree_conjugate : observable::rule_conjugate;
  // For a parabolic branch the areas balance at 4/3 of the fold's order parameter.
  const double abscissa = branch_.abscissa(order);
  return locate(outline_.curve(),
                {.landmark = {Landmark::Type::equal_areas, column_of(conjugate), outline_.sign()},
                 .window = {0.95 * abscissa, 0.85 * abscissa},
                 .start = fold.value.value_or(Estimate{}).value,
                 .tolerance = tolerance_,
                 .key = Key().with("areas")});
}

std::optional<Located> Transitions::condense_on_branch(const Crossing& fold) const {
  const double floor = branch_.abscissa(fold.means[column::order].value);
  double from = floor;
  double above = fold.means[complexity].value;
  for (const OutlinePoint& point : outline_.points()) {
    if (point.abscissa <= floor) continue;
    if (!point.sound) break;
    const double below = point.means[complexity].value;
    if (below < 0) {
      const double share = std::clamp(above / (above - below), 0.0, 1.0);
      return locate(outline_.curve(),
                    {.landmark = {Landmark::Type::root, complexity, -1},
                     .window = {std::lerp(from, point.abscissa, share), Outline::spacing / 4},
                     .floor = floor / 2,
                     .start = point.start,
                     .tolerance = tolerance_,
                     .measure_every = 1,
                     .key = Key().with("condensation")});
    }
    from = point.abscissa;
    above = below;
  }
  return std::nullopt;
}

}  // namespace cavity
