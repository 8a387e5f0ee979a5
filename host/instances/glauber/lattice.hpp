// A model on a graph, laid out for the Glauber kernels.
#pragma once

#include "cavity/sample.hpp"
#include "host/reference/specification.hpp"
#include "kernels/glauber/job.hpp"

namespace cavity {

struct Lattice {
  /// `may_pack` allows 32 replicas to a word, where the model does.
  Lattice(const Specification& model, Dynamics dynamics, bool may_pack);

  /// From what the kernels sum.
  [[nodiscard]] double energy(double bonds, double in_first_state) const;
  /// Whether some hard constraint is violated.
  [[nodiscard]] bool violates(double bonds) const;

  kernels::glauber::Network network;
  std::vector<std::uint32_t> rows;  ///< by vertex of the instance
  bool hard_core = false;
  bool symmetric = true;  ///< under every permutation of the states
  // No coupling has the other sign.
  bool ferromagnet = true;
  bool repulsive = true;
  bool contradicts = false;  ///< a self-loop in a coloring
  double total_field = 0;    ///< on state 0

 private:
  void connect(const Specification& model);
  void tabulate(double strength, const std::vector<double>& fields);
  [[nodiscard]] double aligned(double bonds) const;

  double magnitude_ = 1;  ///< of every coupling, if packed
  double positive_ = 0;   ///< the edges with J > 0
  // The energy is linear in Σ J δ and in the vertices in state 0.
  double constant_ = 0;
  double per_bond_ = 0;
  double per_vertex_ = 0;
  std::optional<double> allowed_;  ///< Σ J δ, if hard constraints fix it
};

}  // namespace cavity
