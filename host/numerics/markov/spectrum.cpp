// The linear algebra of a channel.
#include "host/numerics/markov/broadcast.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;

/// The action on the differences between each component and the last.
MatrixXd without_constants(const Matrix& matrix) {
  const Index size = std::ssize(matrix) - 1;
  MatrixXd reduced(size, size);
  for (Index x = 0; x < size; ++x) {
    for (Index y = 0; y < size; ++y) reduced(x, y) = matrix[x][y] - matrix.back()[y];
  }
  return reduced;
}

Eigen::VectorXcd eigenvalues(const MatrixXd& matrix) {
  const Eigen::EigenSolver<MatrixXd> solver(matrix, false);
  if (solver.info() != Eigen::Success) throw Error("the channel's eigenvalues did not converge");
  return solver.eigenvalues();
}

/// Adds weight × (V → A V Aᵀ), on the entries of a symmetric V at and below its diagonal.
void add_covariance_map(const MatrixXd& a, double weight, MatrixXd& map) {
  for (Index i = 0, row = 0; i < a.rows(); ++i) {
    for (Index j = 0; j <= i; ++j, ++row) {
      for (Index k = 0, column = 0; k < a.rows(); ++k) {
        for (Index l = 0; l <= k; ++l, ++column) {
          map(row, column) += weight * (a(i, k) * a(j, l) + (k == l ? 0 : a(i, l) * a(j, k)));
        }
      }
    }
  }
}

}  // namespace

// Eliminating states one by one (Grassmann, Taksar and Heyman) never subtracts, so a rare state's
// probability keeps its relative precision.
std::vector<double> stationary_law(Matrix matrix) {
  const std::size_t states = matrix.size();
  for (std::size_t last = states - 1; last > 0; --last) {
    const double leaving = sum_of(std::span(matrix[last]).first(last));
    for (std::size_t x = 0; x < last; ++x) {
      matrix[x][last] /= leaving;
      for (std::size_t y = 0; y < last; ++y) matrix[x][y] += matrix[x][last] * matrix[last][y];
    }
  }
  std::vector<double> law(states);
  law[0] = 1;
  for (std::size_t y = 1; y < states; ++y) {
    for (std::size_t x = 0; x < y; ++x) law[y] += law[x] * matrix[x][y];
  }
  return normalized(law);
}

double transmission(const Broadcast& broadcast) {
  double radius = 0;
  if (broadcast.is_matrix()) {
    radius = eigenvalues(without_constants(broadcast.kernels.front().rows)).cwiseAbs2().maxCoeff();
  } else {
    const Index size = Index{broadcast.states()} * (broadcast.states() - 1) / 2;
    MatrixXd map = MatrixXd::Zero(size, size);
    for (const Kernel& kernel : broadcast.kernels) {
      for (int child = 0; child < broadcast.children(kernel); ++child) {
        add_covariance_map(without_constants(broadcast.marginal(kernel, child)), kernel.weight,
                           map);
      }
    }
    radius = eigenvalues(map).cwiseAbs().maxCoeff();
  }
  // Rounding splits a repeated eigenvalue 0 by far more than its own size.
  return radius < 1e-9 ? 0 : radius;
}

std::vector<double> symmetric_spectrum(const Matrix& matrix) {
  const Index size = std::ssize(matrix);
  const auto entry = [&](Index x, Index y) { return matrix[x][y]; };
  const Eigen::VectorXd real = eigenvalues(MatrixXd::NullaryExpr(size, size, entry)).real();
  std::vector<double> spectrum(real.begin(), real.end());
  std::ranges::sort(spectrum);
  return spectrum;
}

}  // namespace cavity
