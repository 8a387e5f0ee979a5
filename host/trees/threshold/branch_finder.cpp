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
    measured_ = RootFinder(unobserved(point_), options_, Kind::spin_glass).find(session, tolerance);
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

Crossing BranchFinder::exact_onset() const {
  const std::optional<ExactOnset> onset = variation_.exact_onset()();
  const bool jumps = onset && onset->order > 0;
  const std::optional<double> knob = jumps ? onset->control : variation_.linear();
  if (!onset || !knob) return Crossing::none();
  return {jumps ? Transition::discontinuous : Transition::continuous, Status::ok,
          Estimate{*knob, 0}, exact_means({{thermal::order, onset->order}})};
}

/// Outlining a branch at degrees this large would take hours, to find nothing.
bool BranchFinder::beyond_largest_degree(Session& session, const Axis& axis) const {
  const bool blind = problem().facts.never_solvable ||
                     (problem().rule_axis && problem().control == problem().rule_axis->origin);
  return blind || (!axis.reaches_linear() && !Branch(session, problem(), axis).survives());
}

std::vector<Crossing> BranchFinder::crossings(Session& session, Kind kind) {
  if (variation_.exact_onset()) return {exact_onset()};
  if (kind == Kind::kesten_stigum) {
    const std::optional<double> knob = linear();
    return {knob ? Crossing{Transition::continuous, Status::ok, Estimate{*knob, 0}}
                 : Crossing::none()};
  }
  if (kind == Kind::rigidity) return {rigidity_crossing(session, variation_)};
  if (problem().facts.never_solvable && variation_.name() != "q" && !problem().observer.informs())
    return {Crossing::none()};
  if (variation_.is_integer()) {
    IntegerAxis axis = variation_.integer_axis();
    axis.problem_at = [&, plain = axis.problem_at](int value) {
      Problem problem = plain(value);
      // If the priors diverge, the point lies beyond the linear instability.
      if (!calibrate(session, variation_.point_at(value), problem)) problem.facts.transmission = 1;
      return problem;
    };
    return {integer_crossing(session, axis, kind)};
  }
  const Axis axis = variation_.axis();
  if (axis.knob == kernels::Knob::degree ? beyond_largest_degree(session, axis)
                                         : problem().extinct()) {
    return {Crossing::none()};
  }
  if (!transitions_) {
    transitions_.emplace(session, problem(), axis, [this, &session](const Estimate& knob) {
      const std::optional<Estimate> value = variation_.express(knob);
      if (value && value->error > 0)
        session.show(*value, wanted_error(options_, variation_.parameter(), value->value));
      return variation_.tolerance(knob.value);
    });
  }
  if (kind == Kind::condensation) return {transitions_->condensation()};
  if (!onsets_) onsets_ = transitions_->crossings();
  return *onsets_;
}

Threshold BranchFinder::to_result(const Crossing& crossing, Kind kind) const {
  Threshold row = unanswered(kind);
  row.status = crossing.status;
  row.transition = crossing.transition;
  if (crossing.value) row.threshold = variation_.express(*crossing.value);
  // At ε = 1, β is infinite.
  if (crossing.value && !row.threshold) row.transition = Transition::none;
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
  if (kind == Kind::kesten_stigum || kind == Kind::rigidity || !transitions_) return row;
  if (kind == Kind::condensation && row.complexity) row.complexity = Estimate{};
  for (const OutlinePoint& point : transitions_->outline().held_points()) {
    const Estimate knob{point.means[kernels::column::knob].value, point.strength.error};
    if (const auto value = variation_.express(knob)) row.branch.push_back({point.order, *value});
  }
  return row;
}

}  // namespace cavity
