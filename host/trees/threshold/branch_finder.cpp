#include "host/trees/threshold/branch_finder.hpp"

#include <fmt/format.h>

#include <cmath>

#include "host/trees/limit/observables.hpp"
#include "host/trees/replica_symmetric.hpp"
#include "host/trees/threshold/crossing.hpp"
#include "host/trees/threshold/root_finder.hpp"

namespace cavity {

BranchFinder::BranchFinder(const Point& point, const ThresholdOptions& options,
                           std::optional<Approach::Aim> aim)
    : point_(point), options_(options), variation_(point, options, aim) {}

Threshold BranchFinder::unanswered(Kind kind) const {
  Threshold row{.point = point_, .kind = kind, .vary = variation_.name()};
  if (measured_ && measured_->threshold) {
    row.kesten_stigum = measured_->threshold->value;
  } else if (problem().family != Family::thermal && !problem().carried()) {
    row.kesten_stigum = variation_.kesten_stigum();
  }
  return row;
}

void BranchFinder::check_applies(Kind kind) const {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("`kind` {} {}", to_string(kind), reason));
  };
  if (problem().observer.informs()) {
    if (kind != Kind::reconstruction) refuse("has no meaning with `reveal` or `tilt`");
    if (variation_.is_integer()) {
      throw InputError(
          fmt::format("with `reveal` or `tilt` a threshold is a jump, which `vary` {} steps "
                      "over. Vary a real parameter",
                      variation_.name()));
    }
  }
  if (problem().family == Family::thermal && variation_.is_integer())
    refuse("needs a real parameter to `vary`");
  if (kind == Kind::rigidity && (!problem().reconstruction() || problem().carried()))
    refuse("needs one channel for all edges; scan reconstruct, which reports what is frozen");
  if (kind != Kind::condensation) return;
  if (!problem().facts.has_complexity) {
    refuse("needs a complexity, which only a reversible matrix or a symmetric kernel has");
  }
  if (problem().observer.init < 1) refuse("does not depend on the start; leave out `init`");
}

std::vector<Threshold> BranchFinder::find(Session& session, Kind kind) {
  if (!measure_instability(session)) return {to_result({}, kind)};
  std::vector<Threshold> rows;
  for (const Crossing& crossing : crossings(session, kind))
    rows.push_back(to_result(crossing, kind));
  return rows;
}

bool BranchFinder::measure_instability(Session& session) {
  if (!problem().carried() || problem().facts.never_solvable || problem().informs()) return true;
  if (!measured_) {
    // An outline's points are compared with it, so it must be sharper than they are.
    const auto tolerance = [&](const Estimate& value) {
      return std::min(0.7 * wanted_error(options_, variation_.parameter(), value.value),
                      2 * usual_error(variation_.parameter(), value.value));
    };
    measured_ =
        RootFinder(unobserved(point_), options_, Kind::spin_glass).find_first(session, tolerance);
    if (measured_->threshold && !variation_.is_integer())
      variation_.set_linear(measured_->threshold->value);
  }
  return measured_->threshold || measured_->status == Status::ok;
}

/// The knob at the instability, if it can get there.
std::optional<double> BranchFinder::linear() const {
  if (problem().carried() && variation_.is_integer()) {
    return measured_ && measured_->threshold ? std::optional(measured_->threshold->value)
                                             : std::nullopt;
  }
  // A mean degree past the limit on degrees is still a threshold.
  const bool reached = variation_.is_integer() || variation_.axis().reaches_linear() ||
                       variation_.axis().knob == kernels::Knob::degree;
  return reached ? variation_.linear() : std::nullopt;
}

std::vector<Crossing> BranchFinder::exact_crossings() {
  const ExactBranch branch = variation_.exact_branch()();
  exact_points_.clear();
  for (const auto& [control, order] : branch.points) {
    if (const auto value = variation_.express(Estimate{control, 0}))
      exact_points_.push_back({order, *value});
  }
  std::vector<Crossing> found;
  found.reserve(branch.onsets.size());
  for (const auto& [control, order] : branch.onsets) {
    found.push_back({order > 0 ? Transition::discontinuous : Transition::continuous, Status::ok,
                     Estimate{control, 0}, exact_means({{thermal::order, order}})});
  }
  return found.empty() ? std::vector{Crossing::none()} : found;
}

Transitions& BranchFinder::follow_branch(Session& session) {
  Problem steered = allowed_facts(options_.run, problem());
  if (steered.family == Family::custom) {
    Problem strong = with_knob(steered, variation_.axis().knob,
                               variation_.parameter().of_ensemble ? 1 : variation_.axis().limit);
    calibrate(session, point_, strong);
    steered.facts.biased = strong.facts.biased;
  }
  Axis axis = variation_.axis();
  // Far past their instability, carried priors have no fixed point.
  if (steered.carried() && axis.reaches_linear())
    axis.limit =
        std::lerp(axis.origin, axis.limit,
                  std::min(1.0, 1.25 * (axis.top() - axis.origin) / (axis.limit - axis.origin)));
  if (!options_.run.shortcuts && !steered.carried()) axis.linear.reset();
  return transitions_.emplace(
      session, steered, axis,
      [this, &session](const Estimate& knob) {
        const std::optional<Estimate> value = variation_.express(knob);
        if (value && value->error > 0)
          session.show(*value, wanted_error(options_, variation_.parameter(), value->value));
        return variation_.tolerance(knob.value);
      },
      measured_ && measured_->threshold
          ? measured_->threshold->error / variation_.derivative(axis.top())
          : 0);
}

std::vector<Crossing> BranchFinder::crossings(Session& session, Kind kind) {
  if (variation_.exact_branch()) return exact_crossings();
  if (kind == Kind::kesten_stigum) {
    const std::optional<double> knob = linear();
    if (knob) return {{Transition::unexamined, Status::ok, Estimate{*knob, 0}}};
    // More children than are allowed would make up for any loss.
    const bool ahead =
        variation_.is_integer() && variation_.ladder().once && problem().facts.transmission > 0;
    return {ahead ? Crossing{} : Crossing::none()};
  }
  if (kind == Kind::rigidity) return rigidity_crossings(session, variation_);
  if (variation_.blind() && !problem().observer.informs()) return {Crossing::none()};
  if (variation_.is_integer()) return integer_crossings(session, variation_, kind);
  if (!variation_.parameter().of_ensemble && problem().extinct() && !problem().informs())
    return {Crossing::none()};
  Transitions& transitions = transitions_ ? *transitions_ : follow_branch(session);
  return kind == Kind::condensation ? std::vector{transitions.condensation()}
                                    : transitions.crossings();
}

Threshold BranchFinder::to_result(const Crossing& crossing, Kind kind) const {
  Threshold row = unanswered(kind);
  row.status = crossing.status;
  row.transition = crossing.transition;
  if (crossing.value) row.threshold = variation_.express(*crossing.value);
  // At ε = 1, β is infinite.
  if (crossing.value && !row.threshold) row.transition = Transition::none;
  if (crossing.searched || !row.threshold) {
    const Ladder ladder = variation_.is_integer() ? variation_.ladder() : Ladder();
    std::tie(row.searched_from, row.searched_to) = crossing.searched.value_or(
        variation_.is_integer() ? std::pair(ladder.values.front(), ladder.values.back())
                                : variation_.range());
  }
  const Observables there = to_observables(crossing.means, problem());
  row.psi = there.psi;
  row.information = there.information;
  row.complexity = there.complexity;
  row.frozen = crossing.frozen;
  if (problem().carried()) row.density = there.density;
  if (crossing.value && problem().facts.density) {
    const auto [control, error] = *crossing.value;
    const double density = problem().facts.density(control);
    row.density = Estimate{density, std::abs(problem().facts.density(control + error) - density)};
  }
  if (measured_ && measured_->threshold && row.threshold &&
      crossing.transition != Transition::discontinuous && !variation_.is_integer()) {
    row.threshold = {measured_->threshold->value,
                     std::hypot(row.threshold->error, measured_->threshold->error)};
    row.density = measured_->density;
    if (measured_->status != Status::ok) row.status = measured_->status;
  }
  if (!is_healthy(crossing.means, problem())) row.status = Status::not_converged;
  row.branch = exact_points_;
  if (kind == Kind::kesten_stigum || kind == Kind::rigidity || !transitions_) return row;
  if (kind == Kind::condensation && row.complexity) row.complexity = Estimate{};
  for (const OutlinePoint& point : transitions_->outline().points()) {
    if (!point.sound || point.means.empty()) continue;
    const Estimate knob{point.means[kernels::column::knob].value, point.strength.error};
    if (const auto value = variation_.express(knob))
      row.branch.push_back({point.means[kernels::column::order].value, *value});
  }
  return row;
}

}  // namespace cavity
