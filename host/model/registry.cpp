#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/model/description.hpp"
#include "host/model/ensemble.hpp"
#include "host/model/parameters.hpp"

namespace cavity {
namespace {

const std::vector<Description>& registry() {
  static const std::vector<Description> models{describe_potts(), describe_coloring()};
  return models;
}

/// Two spellings of one tree, such as 3 children and degree 4, get the same key.
Key key_of(const Model& model, const kernels::Inputs& offspring, std::uint64_t seed) {
  Key key = Key(seed).with(model.name);
  for (const auto& [name, value] : model.values) key = key.with(name).with(value);
  for (const double share : offspring.cumulative) key = key.with(share);
  return key.with(offspring.mean);
}

}  // namespace

std::vector<std::string> model_names() {
  std::vector<std::string> names;
  for (const Description& model : registry()) names.emplace_back(model.name);
  return names;
}

const Description& describe(std::string_view model) {
  const auto found = std::ranges::find(registry(), model, &Description::name);
  if (found == registry().end()) {
    throw InputError(fmt::format("there is no model '{}'; the models are {}", model,
                                 fmt::join(model_names(), ", ")));
  }
  return *found;
}

Problem make_problem(const Point& point, Root root, std::uint64_t seed, std::string_view vary) {
  const Description& model = describe(point.model.name);
  for (const auto& [name, value] : point.model.values) {
    if (std::ranges::count(model.parameters, name) == 0) {
      throw InputError(fmt::format("--{} does not apply to {}, which takes --{}", name, model.name,
                                   fmt::join(model.parameters, ", --")));
    }
  }
  check_values(point.model.values, Parameter::Owner::model);
  const kernels::Inputs offspring = offspring_law(point.ensemble);
  Problem problem = model.build({point.model.values, offspring, root, vary});
  problem.key = key_of(point.model, offspring, seed);
  return problem;
}

}  // namespace cavity
