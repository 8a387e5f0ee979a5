// From a point to its model's recursions on a tree.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"
#include "host/models/parameters.hpp"
#include "host/numerics/markov/tables.hpp"
#include "kernels/population/parts/alphabets.hpp"

namespace cavity {
namespace {

/// Two spellings of one tree, such as 3 children and degree 4, get the same key.
Key key_of(const Model& model, const kernels::Inputs& offspring, std::uint64_t seed) {
  Key key = Key(seed).with(model.name);
  for (const auto& [name, value] : model.values) key = key.with(name).with(value);
  for (const double share : offspring.cumulative) key = key.with(share);
  if (model.tables) {
    // In single precision, so that the digits with which a file was saved do not matter.
    for (const Kernel& kernel : model.tables->broadcast.kernels) {
      for (const auto& row : kernel.rows) {
        for (const double entry : row) key = key.with(double{static_cast<float>(entry)});
      }
    }
  }
  return key.with(offspring.mean);
}

/// Vertices on a factor of the graph.
double arity_of(const Model& model) {
  if (model.tables) return model.tables->broadcast.arity();
  return model.values.contains("arity") ? model.values.at("arity") : 2;
}

const Description& on_tree(const Point& point, Calculation calculation) {
  const Description& model = check_point(point, calculation);
  if (point.get("q") > kernels::max_alphabet) {
    throw InputError(
        fmt::format("`q` must be an integer from 2 to {} on a tree", kernels::max_alphabet));
  }
  return model;
}

}  // namespace

Problem make_problem(const Point& point, Root root, std::uint64_t seed, std::string_view vary) {
  const auto& build = on_tree(point, Calculation::reconstruction).build;
  const Description& model = describe(point.model);
  const std::optional<double> own_degree = point.ensemble.empty() && model.own_degree != nullptr
                                               ? model.own_degree(point.model)
                                               : std::nullopt;
  const double arity = arity_of(point.model);
  const kernels::Inputs offspring =
      offspring_law(own_degree ? Ensemble(Poisson{own_degree}) : point.ensemble, arity);
  const Observer observer{point.get("reveal").value_or(0), point.get("tilt").value_or(0),
                          point.get("init").value_or(1), root == Root::vertex};
  if (observer.tilt > 0 && observer.tilt < 1e-4) {
    throw InputError("`tilt` must be 0 or at least 1e-4: a float would lose a smaller one");
  }
  Problem problem = build({point.model, offspring, observer, vary, own_degree.has_value()});
  problem.key = key_of(point.model, offspring, seed);
  problem.observer = observer;
  problem.facts.arity = arity;
  problem.facts.has_complexity =
      problem.facts.has_complexity && problem.reconstruction() && !observer.informs();
  if (problem.carried() && !observer.bayes())
    throw InputError("`tilt` needs one channel for all edges; give `reveal`");
  return problem;
}

Equilibrium make_equilibrium(const Point& point, const Approach& approach, std::uint64_t seed,
                             std::string_view vary) {
  const auto& build = on_tree(point, Calculation::replica_symmetric).equilibrium;
  const kernels::Inputs offspring = offspring_law(point.ensemble, arity_of(point.model));
  Equilibrium built = build({point.model, offspring, {}, vary}, approach);
  built.problem.family = Family::thermal;
  built.problem.facts.arity = arity_of(point.model);
  built.problem.key =
      key_of(point.model, offspring, seed).with("symmetric").with(static_cast<int>(approach.start));
  return built;
}

Problem make_survey(const Point& point, std::uint64_t seed) {
  const auto& build = on_tree(point, Calculation::survey).survey;
  const kernels::Inputs offspring = offspring_law(point.ensemble, arity_of(point.model));
  if (point.get("beta") || point.get("temperature") > 0)
    throw InputError(
        "survey propagation is for hard constraints; leave out `beta` and `temperature`");
  Problem problem = build({point.model, offspring});
  problem.family = Family::thermal;
  problem.key = key_of(point.model, offspring, seed).with("survey");
  return problem;
}

}  // namespace cavity
