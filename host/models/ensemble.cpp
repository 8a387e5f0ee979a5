// From an ensemble to the offspring law of its trees.
#include "host/models/parameters.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

/// `weights` need no normalization. The graph is taken to have no isolated vertices.
kernels::Inputs from_offspring(DegreeLaw weights) {
  std::erase_if(weights, [](const auto& entry) { return entry.second == 0; });
  const double sum = total(weights);
  kernels::Inputs inputs;
  double below = 0;
  double inverse_degree = 0;
  for (const auto& [children, weight] : weights) {
    inputs.cumulative.resize(children, below);
    below += weight / sum;
    inputs.mean += children * weight / sum;
    inverse_degree += weight / sum / (children + 1);
  }
  inputs.graph_degree = 1 / inverse_degree;
  return inputs;
}

kernels::Inputs from_degrees(const DegreeLaw& degrees) {
  DegreeLaw biased;
  for (const auto& [degree, probability] : degrees) {
    if (degree > 0) biased[degree - 1] = degree * probability;
  }
  const double mean_degree = total(biased) / total(degrees);
  if (mean_degree == 0) throw InputError("`degrees` gives a graph with no edges");
  kernels::Inputs inputs = from_offspring(biased);
  inputs.graph_degree = mean_degree;
  return inputs;
}

}  // namespace

kernels::Inputs offspring_law(const Ensemble& ensemble, double arity) {
  check_values(ensemble.values);
  std::vector<std::string> given;
  for (const auto& [name, value] : ensemble.values) given.push_back(name);
  if (!ensemble.degrees.empty()) given.emplace_back("degrees");
  if (!ensemble.offspring.empty()) given.emplace_back("offspring");
  if (given.empty()) {
    throw InputError(
        "give an ensemble: `children`, `degree`, `poisson`, `alpha`, `degrees` or `offspring`");
  }
  if (given.size() > 1) {
    throw InputError(fmt::format("`{}` and `{}` are two ensembles; give one", given[0], given[1]));
  }

  const std::string& name = given.front();
  if (name == "degrees") {
    check_degree_law(ensemble.degrees, "`degrees`");
    return from_degrees(ensemble.degrees);
  }
  if (name == "offspring") {
    check_degree_law(ensemble.offspring, "`offspring`");
    return from_offspring(ensemble.offspring);
  }
  const double value = ensemble.values.at(name);
  if (name == "poisson" || name == "alpha") {
    const double mean = name == "alpha" ? arity * value : value;
    if (mean > max_degree) {
      throw InputError(
          fmt::format("`alpha` gives a mean degree of {:g}; the most is {}", mean, max_degree));
    }
    return {.poisson = true, .mean = mean, .graph_degree = mean};
  }
  if (value > max_degree) {
    throw InputError(
        fmt::format("`{}` must be an integer from 1 to {}, not {}", name, max_degree, value));
  }
  return from_offspring({{static_cast<int>(name == "degree" ? value - 1 : value), 1.0}});
}

}  // namespace cavity
