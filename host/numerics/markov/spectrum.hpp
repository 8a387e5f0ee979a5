// The linear algebra of a channel.
#pragma once

#include <vector>

#include "host/numerics/markov/broadcast.hpp"

namespace cavity {

/// Of an irreducible stochastic matrix.
std::vector<double> stationary_law(Matrix matrix);

/// What one kernel passes on of a small order parameter: |λ₂|² for a matrix. In general it is the
/// spectral radius of V → Σ weight Π V Πᵀ over the children's marginals Π, where V is the
/// covariance of a likelihood and constants do not count.
double transmission(const Broadcast& broadcast);

/// The eigenvalues of a symmetric matrix, in increasing order.
std::vector<double> symmetric_spectrum(const Matrix& matrix);

}  // namespace cavity
