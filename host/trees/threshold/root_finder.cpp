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
  const Criterion built = criterion();
  problem_ = built.at(ladder().values.front()).front().problem;
  if (!ladder().whole) built.at(ladder().values.back());
}

Threshold RootFinder::unanswered() const {
  return {.point = point_, .kind = kind_, .vary = std::string(parameter_->name)};
}

Criterion RootFinder::criterion() const {
  const auto at = [this](double value, const Approach& approach) {
    Point point = point_;
    point.set(parameter_->name, value);
    if (kind_ != Kind::satisfiability)
      return make_equilibrium(point, approach, options_.run.seed,
                              parameter_->monotonic ? "" : parameter_->name);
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

Ladder RootFinder::ladder() const {
  // No further constraint makes a formula satisfiable again.
  const bool once = kind_ == Kind::satisfiability && parameter_->of_ensemble;
  if (parameter_->type == Parameter::Type::integer) return whole_ladder(*parameter_, once);
  return {.values = parameter_->search != nullptr
                        ? parameter_->search(point_)
                        : geometric(std::max(parameter_->low, 0x1p-15), parameter_->high),
          .once = once,
          .exists = once};
}

Tolerance RootFinder::usual_tolerance(Session& session) const {
  return [this, &session](const Estimate& value) {
    const double wanted = wanted_error(options_, *parameter_, value.value);
    session.show(value, wanted);
    return wanted;
  };
}

std::vector<Threshold> RootFinder::find(Session& session) const {
  std::vector<Threshold> rows;
  for (const Crossing& crossing :
       find_roots(session, criterion(), ladder(), usual_tolerance(session))) {
    rows.push_back(to_result(crossing));
    if (kind_ == Kind::spin_glass && !crossing.means.empty())
      name_solution(session, crossing, rows.back());
  }
  return rows;
}

Threshold RootFinder::find_first(Session& session, const Tolerance& tolerance) const {
  Ladder values = ladder();
  values.once = true;
  return to_result(find_roots(session, criterion(), values, tolerance).front());
}

void RootFinder::name_solution(Session& session, const Crossing& crossing, Threshold& row) const {
  Point point = point_;
  point.set(parameter_->name, crossing.value.value_or(Estimate{}).value);
  const bool symmetric =
      std::ranges::all_of(std::array{"field", "random-field", "fugacity"},
                          [&](const char* name) { return point.get(name).value_or(0) == 0; });
  row.solution = symmetric ? "symmetric" : "polarized";
  row.in_equilibrium = is_equilibrium(session, point);
}

Threshold RootFinder::find_beyond(Session& session, const Threshold& spinodal) const {
  Threshold row = unanswered();
  row.status = spinodal.status;
  row.transition = spinodal.transition;
  row.searched_from = spinodal.searched_from;
  row.searched_to = spinodal.searched_to;
  if (!spinodal.threshold) return row;
  if (spinodal.transition != Transition::discontinuous) {
    row.threshold = spinodal.threshold;
    return row;
  }
  const double end = ladder().values.back();
  // The Ising state against the field never has the greater free entropy.
  Crossing found = Crossing::none();
  if (point_.get("q").value_or(2) > 2) {
    Criterion ordered = criterion();
    ordered.least_order = spinodal.psi.value_or(Estimate{}).value;
    // Further on the disordered solution ends, and both starts lead to the ordered one.
    ordered.excess = [plain = ordered.excess,
                      least = ordered.least_order](std::span<const Means> means) {
      return means[1][kernels::column::order].value > least ? 1 : plain(means);
    };
    found = find_roots(session, ordered, ladder_beyond(spinodal.threshold->value, end),
                       usual_tolerance(session))
                .front();
  }
  if (!found.value) found.searched = std::minmax(ladder().values.front(), end);
  return to_result(found);
}

Threshold RootFinder::to_result(const Crossing& crossing) const {
  Threshold row = unanswered();
  row.status = crossing.status;
  row.transition = crossing.transition;
  row.threshold = crossing.value;
  if (crossing.searched) std::tie(row.searched_from, row.searched_to) = *crossing.searched;
  if (crossing.means.empty()) return row;
  Point point = point_;
  point.set(parameter_->name, crossing.value.value_or(Estimate{}).value);
  const bool chains = kind_ == Kind::satisfiability && make_survey(point, 0).facts.transmission > 0;
  const bool jumps = kind_ == Kind::coexistence || (kind_ == Kind::satisfiability && !chains) ||
                     (kind_ == Kind::ferromagnetic && point.get("q") > 2);
  if (kind_ != Kind::spin_glass)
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
