#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/channel/tables.hpp"
#include "host/model/description.hpp"
#include "host/model/ensemble.hpp"
#include "host/model/parameters.hpp"
#include "kernels/rules/alphabets.hpp"

namespace cavity {

namespace {

const std::vector<Description>& registry() {
  static const std::vector<Description> models = [] {
    std::vector all{describe_potts(),     describe_coloring(), describe_ising(),
                    describe_hard_core(), describe_channel(),  describe_block_model(),
                    describe_ksat(),      describe_nae(),      describe_xorsat(),
                    describe_ldpc()};
    for (Description& model : all) {
      model.parameters.insert(model.parameters.end(), {"reveal", "tilt", "init"});
    }
    return all;
  }();
  return models;
}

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

void check_point(const Point& point, const Description& model) {
  for (const auto& [name, value] : point.model.values) {
    if (std::ranges::count(model.parameters, name) == 0) {
      throw InputError(fmt::format("--{} does not apply to {}, which takes --{}", name, model.name,
                                   fmt::join(model.parameters, ", --")));
    }
  }
  check_values(point.model);
  if (point.get("q") > kernels::max_alphabet) {
    throw InputError(
        fmt::format("--q must be an integer from 2 to {} on a tree", kernels::max_alphabet));
  }
  for (const Parameter& parameter : parameters()) {
    if (parameter.use < Parameter::Use::instance || !point.get(parameter.name)) continue;
    throw InputError(fmt::format("--{} applies only to an instance", parameter.name));
  }
}

/// The model's recursion of one kind. Throws InputError, naming the models that have one.
template <class Recursion>
const Recursion& recursion_of(const Point& point, Recursion Description::* member,
                              std::string_view subject) {
  const Description& model = describe(point.model);
  if (model.*member) {
    check_point(point, model);
    return model.*member;
  }
  std::vector<std::string_view> names;
  for (const Description& other : registry()) {
    if (other.*member) names.push_back(other.name);
  }
  throw InputError(
      fmt::format("{} applies to {}, not to {}", subject, fmt::join(names, ", "), model.name));
}

/// Of a recursion that has no true state to show.
kernels::Inputs unobserved_offspring(const Point& point) {
  for (const char* name : {"reveal", "tilt", "init"}) {
    if (point.get(name)) throw InputError(fmt::format("--{} applies only to reconstruction", name));
  }
  return offspring_law(point.ensemble, arity_of(point.model));
}

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  for (const Description& model : registry()) names.emplace_back(model.name);
  return names;
}

const Description& describe(const Model& model) {
  if (model.own) return *model.own;
  const auto found = std::ranges::find(registry(), model.name, &Description::name);
  if (found == registry().end()) {
    throw InputError(fmt::format("there is no model '{}'; the models are {}", model.name,
                                 fmt::join(model_names(), ", ")));
  }
  return *found;
}

Sites sites_of(const Model& model) {
  const auto found = std::ranges::find(registry(), model.name, &Description::name);
  return found == registry().end() ? Sites::spins : found->sites;
}

Problem make_problem(const Point& point, Root root, std::uint64_t seed, std::string_view vary) {
  const auto& build = recursion_of(point, &Description::build, "reconstruction");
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
    throw InputError("--tilt must be 0 or at least 1e-4: a float would lose a smaller one");
  }
  Problem problem = build({point.model, offspring, observer, vary, own_degree.has_value()});
  problem.key = key_of(point.model, offspring, seed);
  problem.observer = observer;
  problem.arity = arity;
  problem.has_complexity =
      problem.has_complexity && problem.reconstruction() && !observer.informs();
  if (problem.carried() && !observer.bayes())
    throw InputError("--tilt needs one channel for all edges; give --reveal");
  return problem;
}

Equilibrium make_equilibrium(const Point& point, const Approach& approach, std::uint64_t seed,
                             std::string_view vary) {
  const auto& build =
      recursion_of(point, &Description::equilibrium, "the replica-symmetric recursion");
  const kernels::Inputs offspring = unobserved_offspring(point);
  Equilibrium built = build({point.model, offspring, {}, vary}, approach);
  built.problem.family = Family::thermal;
  built.problem.arity = arity_of(point.model);
  built.problem.key =
      key_of(point.model, offspring, seed).with("symmetric").with(static_cast<int>(approach.start));
  return built;
}

Problem make_survey(const Point& point, std::uint64_t seed) {
  const auto& build = recursion_of(point, &Description::survey, "survey propagation");
  const kernels::Inputs offspring = unobserved_offspring(point);
  if (point.get("beta") || point.get("temperature") > 0)
    throw InputError(
        "survey propagation is for hard constraints; leave out --beta and --temperature");
  Problem problem = build({point.model, offspring});
  problem.family = Family::thermal;
  problem.key = key_of(point.model, offspring, seed).with("survey");
  return problem;
}

}  // namespace cavity
