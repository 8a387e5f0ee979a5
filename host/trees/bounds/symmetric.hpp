// Bounds for a symmetric matrix π. Each gives the share s of the signal, in s π + (1 − s)/q, from
// which on it holds, or nothing if that is more than 1. They may throw TooMuchWork.
#pragma once

#include <optional>
#include <vector>

#include "cavity/model.hpp"
#include "kernels/population/job.hpp"

namespace cavity {

class SymmetricChannel {
 public:
  /// Empty unless the matrix is symmetric, up to the rounding of a printed table.
  static std::optional<SymmetricChannel> of(const Matrix& matrix);

  /// No eigenvalue but the first is positive: π is a constant minus a positive semidefinite matrix.
  [[nodiscard]] bool frustrated() const { return spectrum_.back() < 1e-9; }
  [[nodiscard]] bool is_potts() const { return potts_eigenvalue_.has_value(); }

  /// Σ of the trial law whose posteriors are δ with weight `certainty`, and uniform otherwise.
  [[nodiscard]] double trial_complexity(double certainty, const kernels::Inputs& offspring) const;
  /// Some trial law has Σ < 0.
  [[nodiscard]] std::optional<double> variational(const kernels::Inputs& offspring) const;

  // For the Potts channel alone.
  /// The bound of Mossel and Peres no longer rules reconstruction out.
  [[nodiscard]] std::optional<double> mossel_peres(const kernels::Inputs& offspring) const;
  /// Recursive majority beats a blind guess.
  [[nodiscard]] std::optional<double> majority(const kernels::Inputs& offspring) const;

 private:
  /// E log z for an edge and for a vertex, with this share of the signal between known states.
  [[nodiscard]] double edge(double share) const;
  [[nodiscard]] double vertex(double share, const kernels::Inputs& offspring) const;

  Matrix matrix_;
  int q_ = 0;
  std::vector<double> spectrum_;  ///< without the first eigenvalue
  std::optional<double> potts_eigenvalue_;
};

}  // namespace cavity
