#include "cavity/threshold.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cavity/errors.hpp"
#include "host/reconstruct/observables.hpp"
#include "host/threshold/rigidity.hpp"
#include "host/threshold/transitions.hpp"
#include "host/threshold/variation.hpp"

namespace cavity {
namespace {

/// Messages are float32, and so are the channel's weights.
constexpr double finest_tolerance = 1e-7;

/// Answers each kind at one point.
class Finder {
 public:
  Finder(const Point& point, const ThresholdOptions& options) : variation_(point, options) {
    for (const Kind kind : options.kinds) check_applies(kind);
    blank_.point = point;
    blank_.vary = variation_.name();
    blank_.kesten_stigum = variation_.kesten_stigum();
    // A mean degree past the limit on degrees is still a threshold.
    if (variation_.is_integer() || variation_.axis().reaches_linear() ||
        variation_.axis().knob == kernels::Knob::degree) {
      linear_ = variation_.linear();
    }
  }

  [[nodiscard]] const Problem& problem() const { return variation_.problem(); }

  [[nodiscard]] Threshold unanswered(Kind kind) const {
    Threshold row = blank_;
    row.kind = kind;
    return row;
  }

  std::vector<Threshold> find(Session& session, Kind kind) {
    std::vector<Threshold> rows;
    for (const Crossing& crossing : crossings(session, kind))
      rows.push_back(to_result(crossing, kind));
    return rows;
  }

 private:
  void check_applies(Kind kind) const {
    const auto refuse = [&](std::string_view reason) {
      throw InputError(fmt::format("--kind {} {}", to_string(kind), reason));
    };
    if (problem().observer.informs()) {
      if (kind != Kind::reconstruction) refuse("has no meaning with --reveal or --tilt");
      if (variation_.is_integer()) {
        throw InputError(
            fmt::format("with --reveal or --tilt a threshold is a jump, which --vary {} steps "
                        "over. Vary a real parameter",
                        variation_.name()));
      }
    }
    if (kind == Kind::rigidity && !problem().reconstruction())
      refuse("does not apply to a rule of your own");
    if (kind != Kind::condensation) return;
    if (!problem().has_complexity) {
      refuse("needs a complexity, which only a reversible matrix or a symmetric kernel has");
    }
    if (problem().observer.init < 1) refuse("does not depend on the start; leave out --init");
  }

  /// Surveying a branch at degrees this large would take hours, to find nothing.
  bool beyond_largest_degree(Session& session, const Axis& axis) const {
    const bool blind = problem().never_solvable ||
                       (problem().rule_axis && problem().control == problem().rule_axis->origin);
    return blind || (!axis.reaches_linear() && !Branch(session, problem(), axis).survives());
  }

  std::vector<Crossing> crossings(Session& session, Kind kind) {
    if (kind == Kind::kesten_stigum) {
      if (!linear_) return {Crossing::none()};
      return {{Transition::continuous, Status::ok, Estimate{*linear_, 0}}};
    }
    if (kind == Kind::rigidity) return {rigidity_crossing(session, variation_)};
    if (problem().never_solvable && variation_.name() != "q" && !problem().observer.informs())
      return {Crossing::none()};
    if (variation_.is_integer()) {
      return {integer_crossing(session, variation_.integer_axis(), kind)};
    }
    const Axis axis = variation_.axis();
    if (axis.knob == kernels::Knob::degree ? beyond_largest_degree(session, axis)
                                           : problem().extinct()) {
      return {Crossing::none()};
    }
    if (!transitions_) {
      transitions_.emplace(session, problem(), axis, [this](const Estimate& knob) {
        return variation_.tolerance(knob.value);
      });
    }
    if (kind == Kind::condensation) return {transitions_->condensation()};
    return transitions_->crossings();
  }

  [[nodiscard]] Threshold to_result(const Crossing& crossing, Kind kind) const {
    Threshold row = unanswered(kind);
    row.status = crossing.status;
    row.transition = crossing.transition;
    if (crossing.value) row.threshold = variation_.express(*crossing.value);
    // At ε = 1, β is infinite.
    if (crossing.value && !row.threshold) row.transition = Transition::none;
    const Observables there = to_observables(crossing.fields, problem());
    row.psi = there.psi;
    row.information = there.information;
    row.complexity = there.complexity;
    row.frozen = crossing.frozen;
    if (crossing.value && problem().density) {
      const auto [control, error] = *crossing.value;
      const double density = problem().density(control);
      row.density = Estimate{density, std::abs(problem().density(control + error) - density)};
    }
    if (!is_healthy(crossing.fields, problem())) row.status = Status::not_converged;
    if (kind == Kind::kesten_stigum || kind == Kind::rigidity || !transitions_) return row;
    if (kind == Kind::condensation && row.complexity) row.complexity = Estimate{};
    for (const SurveyPoint& point : transitions_->survey().held_points()) {
      const Estimate knob{point.fields[kernels::field::knob].value, point.strength.error};
      if (const auto value = variation_.express(knob)) row.branch.push_back({point.order, *value});
    }
    return row;
  }

  Variation variation_;
  Threshold blank_;
  std::optional<double> linear_;  ///< the knob at the instability, if it can get there
  std::optional<Transitions> transitions_;
};

}  // namespace

std::vector<Threshold> find_thresholds(std::span<const Point> points,
                                       const ThresholdOptions& options) {
  if (options.kinds.empty()) throw InputError("--kind needs at least one kind");
  if (options.tolerance &&
      (!std::isfinite(*options.tolerance) || *options.tolerance < finest_tolerance)) {
    throw InputError(fmt::format("--tol must be a number of at least {:g}, not {}",
                                 finest_tolerance, *options.tolerance));
  }
  Runner runner(options.run);
  const std::size_t kinds = options.kinds.size();
  std::vector<std::vector<Threshold>> answers;
  for (const Point& point : points) {
    const Finder finder(point, options);
    runner.check_fits(finder.problem());
    for (const Kind kind : options.kinds) answers.push_back({finder.unanswered(kind)});
  }
  runner.solve_rows(points.size(), [&](std::size_t row, Session& session) {
    Finder finder(points[row], options);
    for (std::size_t k = 0; k < kinds; ++k) {
      answers[row * kinds + k] = finder.find(session, options.kinds[k]);
    }
  });

  std::vector<Threshold> results;
  for (const auto& rows : answers) results.insert(results.end(), rows.begin(), rows.end());
  return results;
}

Threshold find_threshold(const Model& model, const Ensemble& ensemble,
                         const ThresholdOptions& options) {
  const Point point{model, ensemble};
  return find_thresholds(std::span(&point, 1), options).front();
}

}  // namespace cavity
