#include "host/instances/cases.hpp"

#include <fmt/format.h>

#include <map>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"

namespace cavity {
namespace {

void check_options(const OnInstance& model, const Instance& instance,
                   const InstanceOptions& options) {
  if (!options.fields.empty() && !model.takes_fields)
    throw InputError("`fields` applies to a model of spins ±1");
  if (!options.evidence.empty() && !model.on_factors)
    throw InputError("`evidence` applies to a factor graph");
  const std::size_t count = instance.variables();
  for (const std::size_t size :
       {options.fields.size(), options.evidence.size(), options.truth.size()}) {
    if (size != 0 && size != count)
      throw InputError("fields, evidence and truth need a value per variable");
  }
  for (const std::uint32_t variable : options.local) {
    if (variable >= count || std::ranges::count(options.local, variable) > 1) {
      throw InputError("`local` must name variables of the instance, each once");
    }
  }
}

Specification specify(const Point& point, Disorder& disorder) {
  const OnInstance& model = describe(point.model).instance;
  if (model.on_factors != (disorder.instance->factors() != nullptr)) {
    throw InputError(model.on_factors
                         ? "the file holds a graph: give it as `graph`, with a model such as ising"
                         : "the file holds a factor graph: give it as `factors`, with no model");
  }
  check_options(model, *disorder.instance, disorder.options);
  Specification weights(disorder.instance);
  model.weights(point, disorder, weights);
  return weights;
}

void check_case(const Point& point, const InstanceOptions& options) {
  const Description& model = check_point(point, Calculation::instance);
  if (point.model.name.empty()) throw InputError("name a model, or give `factors` FILE");
  if (!options.instance) return;
  Ensemble rest = point.ensemble;
  rest.values.erase("multigraph");
  if (model.instance.always_planted) rest.values.erase("poisson");
  if (!rest.empty() || point.get("arity"))
    throw InputError("a file gives the instance, so leave the ensemble out");
}

}  // namespace

std::vector<PartOfRow> all_cases(std::span<const Point> points, const InstanceOptions& options) {
  constexpr int most_instances = 1'000'000;
  if (options.instances < 1 || options.instances > most_instances) {
    throw InputError(
        fmt::format("`instances` must be from 1 to {}, not {}", most_instances, options.instances));
  }
  if (options.instances > 1 &&
      (options.keep_marginals || options.keep_factor_marginals || !options.local.empty())) {
    throw InputError("marginals are of one instance; leave out `instances`");
  }
  if (options.instance) check_instance(*options.instance);
  if (points.size() * options.instances > 10 * std::size_t{most_instances})
    throw InputError("`instances` times the points of a scan may be at most 1e7");
  std::vector<PartOfRow> cases;
  for (std::size_t row = 0; row < points.size(); ++row) {
    check_case(points[row], options);
    for (int index = 0; index < options.instances; ++index) cases.push_back({row, index});
  }
  return cases;
}

void for_each_instance(std::span<const Point> points, const InstanceOptions& options,
                       std::span<const PartOfRow> wanted,
                       const std::function<bool(std::vector<Case>)>& solve) {
  // Ensembles are numbered by their first use, so that the first rows finish first.
  std::map<std::uint64_t, std::size_t> ensembles;
  std::map<std::pair<std::size_t, int>, std::vector<std::size_t>> rows_by_instance;
  for (const auto [row, index] : wanted) {
    const std::uint64_t key =
        options.instance ? 0 : instance_key(points[row], options.graph_seed).bits();
    rows_by_instance[{ensembles.try_emplace(key, ensembles.size()).first->second, index}].push_back(
        row);
  }
  for (const auto& [which, rows] : rows_by_instance) {
    const int index = which.second;
    Disorder disorder(options.instance ? options.instance
                                       : std::make_shared<Instance>(generate(
                                             points[rows.front()], options.graph_seed, index)),
                      options, Key(options.graph_seed).with(index));
    std::vector<Case> cases;
    for (const std::size_t row : rows)
      cases.push_back({row, index, specify(points[row], disorder)});
    if (!solve(std::move(cases))) return;
  }
}

}  // namespace cavity
