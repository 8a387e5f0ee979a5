// A model on one instance: a weight for each variable's state, and one for each factor's.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cavity/inference.hpp"
#include "host/numerics/graph/structure.hpp"
#include "kernels/bp/network.hpp"

namespace cavity {

using SharedValues = std::shared_ptr<const std::vector<double>>;

/// Of one factor, given a log weight for each state of each of its variables, one after another.
struct FactorSum {
  double log_z;
  double mean_log_weight;
};

struct Specification : Scopes {
  using Node = kernels::bp::Node;

  explicit Specification(std::shared_ptr<const Instance> on)
      : Scopes(*on), instance(std::move(on)) {}

  std::shared_ptr<const Instance> instance;
  /// `ising`, `potts` or `matrix` on a graph, and `variable` on a factor graph.
  Node node = Node::variable;
  int q = 0;
  /// Log weights. Two Potts states get `same` × coupling if they are equal, and else `other`. Ising
  /// spins get ± `same` × coupling. A violated constraint gets `same`.
  double same = 0;
  double other = 0;
  Matrix log_matrix;
  std::vector<double> prior;
  // Null if all couplings are 1, or if no spin has a field of its own.
  SharedValues couplings;
  SharedValues fields;
  std::span<const int> evidence;
  /// A block model also has the weight exp(−Σ_ij affinity(x_i, x_j)/2n), over all i and j.
  Matrix affinity;
  /// The energy is −E log(the factors' weights)/β. With no β, the variables' weights count too.
  double beta = 0;

  /// On a graph, with a uniform prior.
  void set_states(Node edges, int count) {
    node = edges;
    q = count;
    prior.assign(q, 0);
  }
  [[nodiscard]] int states(std::size_t variable) const {
    return q > 0 ? q : instance->factors()->states()[variable];
  }
  [[nodiscard]] double coupling(std::size_t edge) const {
    return couplings ? (*couplings)[edge] : 1;
  }
  [[nodiscard]] Node kind(std::size_t factor) const;
  /// Without the prior.
  [[nodiscard]] double own_log_weight(std::size_t variable, int state) const;
  [[nodiscard]] double vertex_log_weight(std::size_t variable, int state) const {
    return (prior.empty() ? 0 : prior[state]) + own_log_weight(variable, state);
  }
  [[nodiscard]] double log_weight(std::size_t factor, std::span<const int> states) const;
  [[nodiscard]] FactorSum sum(std::size_t factor, std::span<const double> logs) const;

  /// Whether some factor rules a state out, and how far apart the logs of its other weights are.
  [[nodiscard]] bool is_hard(std::size_t factor) const;
  [[nodiscard]] double range(std::size_t factor) const;
};

}  // namespace cavity
