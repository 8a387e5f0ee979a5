// A broadcast process in doubles: what the exact methods, the bounds and `reference` work from.
#pragma once

#include <span>
#include <vector>
#include "cavity/model.hpp"

namespace cavity {

struct Broadcast {
  /// The weights and every row sum to 1.
  std::vector<Kernel> kernels;
  std::vector<double> law;  ///< stationary
  std::vector<double> root_law;

  [[nodiscard]] int states() const { return static_cast<int>(law.size()); }
  [[nodiscard]] int children(const Kernel& kernel) const;
  [[nodiscard]] bool is_matrix() const {
    return kernels.size() == 1 && children(kernels.front()) == 1;
  }
  /// Children per kernel, and vertices per kernel of the graph, on average.
  [[nodiscard]] double branching() const;
  [[nodiscard]] double arity() const;

  /// P(child's state | parent's) for one child of a kernel, and for a random child.
  [[nodiscard]] Matrix marginal(const Kernel& kernel, int child) const;
  [[nodiscard]] Matrix mean_matrix() const;

  /// Children that ignore their parent and follow the stationary law.
  [[nodiscard]] Broadcast pure_noise() const;
  /// Whether each kernel with the stationary law is symmetric in its vertices, up to the rounding
  /// of a printed table. Then it is the cavity tree of a graph, and has a complexity.
  [[nodiscard]] bool exchangeable() const;
  /// Whether adding a constant to every state, modulo q or bit by bit, changes nothing.
  [[nodiscard]] bool homogeneous() const;
  /// How many classes of states their distant descendants could tell apart.
  [[nodiscard]] int distinguishable_states() const;
};

/// (1 − share) × first + share × last. The laws of the two ends may be given up to one factor.
Broadcast mix(const Broadcast& first, const Broadcast& last, double share);

/// The states of a kernel's children in one column of its table.
std::vector<int> tuple_of(std::size_t column, int states, int children);

double sum_of(std::span<const double> values);
std::vector<double> normalized(std::vector<double> weights);

/// The message that a kernel makes of its children's likelihoods: Σ_y π(y|x) Π_j η_j(y_j).
void contract(const Kernel& kernel, std::span<const double* const> children,
              std::span<double> message);

/// Of an irreducible stochastic matrix.
std::vector<double> stationary_law(Matrix matrix);

/// What one kernel passes on of a small order parameter: |λ₂|² for a matrix. In general it is the
/// spectral radius of V → Σ weight Π V Πᵀ over the children's marginals Π, where V is the
/// covariance of a likelihood and constants do not count.
double transmission(const Broadcast& broadcast);

/// The eigenvalues of a symmetric matrix, in increasing order.
std::vector<double> symmetric_spectrum(const Matrix& matrix);

}  // namespace cavity
