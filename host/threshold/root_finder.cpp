#include "host/threshold/root_finder.hpp"

#include "host/model/parameters.hpp"
#include "host/symmetric/solve.hpp"
#include "host/threshold/variation.hpp"

namespace cavity {
namespace {

/// From `first` to `last`, both included, by factors of √2 or so.
std::vector<double> geometric(double first, double last, double rungs_per_octave = 2) {
  const int steps =
      static_cast<int>(std::ceil(std::abs(std::log2(last / first)) * rungs_per_octave));
  std::vector<double> values;
  values.reserve(steps + 1);
  for (int i = 0; i < steps; ++i) values.push_back(first * std::pow(last / first, 1.0 * i / steps));
  values.push_back(last);
  return values;
}

double free_entropy(const Fields& fields) { return fields[field_of(thermal::free_entropy)].value; }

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
    if (survey.problem.transmission > 0)
      survey.exact = exact_fields({{thermal::free_entropy, 1 - survey.problem.growth()}});
    return survey;
  };
  if (kind_ == Kind::satisfiability) {
    return {[=](double value) { return std::vector{at(value, {})}; },
            [](std::span<const Fields> fields) { return -free_entropy(fields[0]); }};
  }
  if (kind_ == Kind::coexistence) {
    return {[=](double value) {
              return std::vector{at(value, {.start = Boundary::plus}),
                                 at(value, {.start = Boundary::free})};
            },
            [](std::span<const Fields> fields) {
              return free_entropy(fields[0]) - free_entropy(fields[1]);
            }};
  }
  const Approach approach{kind_ == Kind::ferromagnetic ? Approach::Aim::ferromagnet
                                                       : Approach::Aim::glass};
  return {[=](double value) { return std::vector{at(value, approach)}; },
          [](std::span<const Fields> fields) { return stability_of(fields[0]).value - 1; }, 16};
}

std::vector<double> RootFinder::ladder() const {
  const std::string_view name = parameter_->name;
  if (name == "poisson") return geometric(0.5, max_degree);
  if (name == "alpha") return geometric(1.0 / 128, max_degree / point_.get("arity").value_or(2));
  if (name == "fugacity") return geometric(0x1p-14, 0x1p64, 1);
  if (name.ends_with("field")) {
    std::vector<double> fields = geometric(name == "field" ? parameter_->high : 1024, 0x1p-8);
    fields.push_back(0);
    return fields;
  }
  std::vector<double> values = geometric(0x1p-15, 64);
  const double others = point_.get("q").value_or(2) - 1;
  const double sign = point_.get("antiferro") > 0 ? -1 : 1;
  for (double& value : values) {
    if (name == "temperature") value = 1 / value;
    if (name == "eps") value = others / (others + std::exp(sign * std::min(value, 32.0)));
  }
  return values;
}

Tolerance RootFinder::usual_tolerance(Session& session) const {
  return [this, &session](const Estimate& value) {
    const double wanted = wanted_error(options_, parameter_->name, value.value);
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
  // An Ising state against the field never wins.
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
  const bool chains = problem_.transmission > 0;
  const bool jumps = kind_ == Kind::coexistence || (kind_ == Kind::satisfiability && !chains) ||
                     (kind_ == Kind::ferromagnetic && point_.get("q") > 2);
  row.transition = jumps ? Transition::discontinuous : Transition::continuous;
  const Estimate order = crossing.fields[kernels::field::order];
  if (kind_ == Kind::coexistence) row.psi = order;
  if (kind_ == Kind::satisfiability && !chains) {
    row.frozen = order;
    row.complexity = parameter_->type == Parameter::Type::integer
                         ? crossing.fields[field_of(thermal::free_entropy)]
                         : Estimate{};
  }
  if (sites_of(point_.model) == Sites::particles)
    row.density = crossing.fields[field_of(thermal::magnetization)];
  return row;
}

}  // namespace cavity
