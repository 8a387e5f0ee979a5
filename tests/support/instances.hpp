// Instances to test on, and their solution by listing every configuration.
#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <numeric>

#include "host/numerics/graph/structure.hpp"
#include "host/numerics/random.hpp"
#include "tests/support/support.hpp"

namespace cavity::test {

inline Ensemble sized(const Ensemble& ensemble, double vertices) {
  return with(ensemble, {{"n", vertices}});
}
inline Ensemble flags(const Values& values) { return {.values = values}; }
inline double value(const std::optional<Estimate>& estimate) {
  return estimate ? estimate->value : NAN;
}

template <class Structure>
InstanceOptions on(Structure structure) {
  return {.instance = std::make_shared<Instance>(Instance{std::move(structure)}),
          .keep_marginals = true};
}

/// With weights from −1.5 to 1.5.
inline Graph random_tree(std::size_t vertices, Random& random) {
  Graph tree{vertices};
  for (std::uint32_t v = 1; v < vertices; ++v) {
    tree.edges.push_back({static_cast<std::uint32_t>(random.below(v)), v});
    tree.weights.push_back(3 * random.uniform() - 1.5);
  }
  return tree;
}

/// Every kind of factor, on variables of 1 to 4 states, with zeros. Without `cycles`, each factor
/// has one variable of the earlier ones.
inline FactorGraph random_factors(int variables, bool cycles, Random& random) {
  std::vector<int> states(variables);
  for (int& count : states) count = random.below(3) > 0 ? 2 : 1 + static_cast<int>(random.below(4));
  FactorGraph graph(states);
  for (std::uint32_t next = 1; next < states.size();) {
    std::vector scope{static_cast<std::uint32_t>(random.below(next))};
    if (const auto other = static_cast<std::uint32_t>(random.below(next));
        cycles && other != scope[0])
      scope.push_back(other);
    for (std::size_t more = random.below(4); more > 0 && next < states.size(); --more)
      scope.push_back(next++);
    random.shuffle(std::span(scope));
    int size = 1;
    std::vector<Literal> literals;
    for (const std::uint32_t v : scope) {
      size *= states[v];
      if (states[v] == 2) literals.push_back({v, random.coin()});
    }
    if (literals.size() == scope.size() && scope.size() > 1 && random.below(4) > 0) {
      graph.add_constraint(static_cast<FactorKind>(1 + random.below(3)), literals);
      continue;
    }
    std::vector<double> table(size);
    for (double& weight : table)
      weight = size > 2 && random.below(6) == 0 ? 0 : std::exp(2 * random.gaussian());
    graph.add_table(scope, table);
  }
  return graph;
}

struct Listed {
  double z = 0;
  double entropy = 0;
  std::vector<double> marginals;
};

inline Listed list_configurations(const std::vector<int>& states,
                                  const std::function<double(const std::vector<int>&)>& weight) {
  Listed all{.marginals = std::vector<double>(std::accumulate(states.begin(), states.end(), 0))};
  std::vector<int> x(states.size());
  do {
    const double w = weight(x);
    all.z += w;
    all.entropy -= w > 0 ? w * std::log(w) : 0;
    for (std::size_t v = 0, first = 0; v < x.size(); first += states[v++])
      all.marginals[first + x[v]] += w;
  } while (next_assignment(x, states));
  all.entropy = all.entropy / all.z + std::log(all.z);
  for (double& p : all.marginals) p /= all.z;
  return all;
}

inline double largest_difference(std::span<const double> a, std::span<const double> b) {
  if (a.size() != b.size() || a.empty()) return INFINITY;
  double most = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    most = std::abs(a[i] - b[i]) <= most ? most : std::abs(a[i] - b[i]);
  return most;
}

}  // namespace cavity::test
