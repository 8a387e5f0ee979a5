#include "host/trees/threshold/root_finder.hpp"

#include "host/models/parameters.hpp"
#include "host/trees/replica_symmetric.hpp"
#include "host/trees/threshold/variation.hpp"

namespace cavity {
namespace {

double free_entropy(const Means& means) { return means[column_of(thermal::bethe)].value; }

}  // namespace

RootFinder::RootFinder(Point point, ThresholdOptions options, Kind kind)
    : point_(std::move(point)),
      options_(std::move(options)),
      kind_(kind),
      parameter_(&varied_parameter(point_, options_, false)) {
  const bool whole = parameter_->type == Parameter::Type::integer;
  const Criterion built = criterion();
  problem_ = built.at(whole ? parameter_->low : ladder().front()).front().problem;
  if (!whole) built.at(ladder().back());
}

Threshold RootFinder::unanswered() const {
  return {.point = point_, .kind = kind_, .vary = std::string(parameter_->name)};
}

Criterion RootFinder::criterion() const {
  const auto at = [this](double value, const Approach& approach) {
    Point point = point_;
    point.set(parameter_->name, value);
    if (kind_ != Kind::satisfiability) return make_equilibrium(point, approach, options_.run.seed);
    Equilibrium survey{make_survey(point, options_.run.seed)};
    // On chains of implications, warnings and contradictions appear together.
    if (survey.problem.facts.transmission > 0)
      survey.exact = exact_means({{thermal::bethe, 1 - survey.problem.growth()}});
    return survey;
  };
  if (kind_ == Kind::satisfiability) {
    return {[=](double value) { return std::vector{at(value, {})}; },
            [](std::span<const Means> means) { return -free_entropy(means[0]); }};
  }
  if (kind_ == Kind::coexistence) {
    return {[=](double value) {
              return std::vector{at(value, {.start = Boundary::plus}),
                                 at(value, {.start = Boundary::free})};
            },
            [](std::span<const Means> means) {
              return free_entropy(means[0]) - free_entropy(means[1]);
            }};
  }
  const Approach approach{kind_ == Kind::ferromagnetic ? Approach::Aim::ferromagnet
                                                       : Approach::Aim::glass};
  return {[=](double value) { return std::vector{at(value, approach)}; },
          [](std::span<const Means> means) { return stability_of(means[0]).value - 1; }, 16};
}

std::vector<double> RootFinder::ladder() const {
  if (parameter_->search != nullptr) return parameter_->search(point_);
  return geometric(std::max(parameter_->low, 0x1p-15), parameter_->high);
}

Tolerance RootFinder::usual_tolerance(Session& session) const {
  return [this, &session](const Estimate& value) {
    const double wanted = wanted_error(options_, *parameter_, value.value);
    session.show(value, wanted);
    return wanted;
  };
}

Threshold RootFinder::find(Session& session) const {
  return find(session, usual_tolerance(session));
}

Threshold RootFinder::find(Session& session, const Tolerance& tolerance) const {
  if (parameter_->type == Parameter::Type::integer)
    return to_result(find_integer_root(session, criterion(), integer_range(*parameter_)));
  return to_result(find_root(session, criterion(), ladder(), tolerance));
}

Threshold RootFinder::find_beyond(Session& session, const Threshold& spinodal) const {
  Threshold row = unanswered();
  row.status = spinodal.status;
  row.transition = spinodal.transition;
  if (!spinodal.threshold) return row;
  if (spinodal.transition != Transition::discontinuous) {
    row.threshold = spinodal.threshold;
    return row;
  }
  // The Ising state against the field never has the greater free entropy.
  if (point_.get("q").value_or(2) == 2) return to_result(Crossing::none());
  const auto [first, error] = *spinodal.threshold;
  const double room = ladder().back() - first;
  std::vector<double> values =
      geometric(std::max(std::abs(first) * (error > 0 ? 1e-4 : 1e-9), 3 * error), std::abs(room));
  for (double& value : values) value = first + std::copysign(value, room);
  values.back() = ladder().back();
  return to_result(find_root(session, criterion(), values, usual_tolerance(session)));
}

Threshold RootFinder::to_result(const Crossing& crossing) const {
  Threshold row = unanswered();
  row.status = crossing.status;
  row.transition = crossing.transition;
  row.threshold = crossing.value;
  if (!crossing.value) return row;
  const bool chains = problem_.facts.transmission > 0;
  const bool jumps = kind_ == Kind::coexistence || (kind_ == Kind::satisfiability && !chains) ||
                     (kind_ == Kind::ferromagnetic && point_.get("q") > 2);
  row.transition = jumps ? Transition::discontinuous : Transition::continuous;
  const Estimate order = crossing.means[kernels::column::order];
  if (kind_ == Kind::coexistence) row.psi = order;
  if (kind_ == Kind::satisfiability && !chains) {
    row.frozen = order;
    row.complexity = parameter_->type == Parameter::Type::integer
                         ? crossing.means[column_of(thermal::bethe)]
                         : Estimate{};
  }
  if (sites_of(point_.model) == Sites::particles)
    row.density = crossing.means[column_of(thermal::site_mean)];
  return row;
}

}  // namespace cavity
