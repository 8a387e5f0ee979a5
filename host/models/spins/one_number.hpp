// The replica-symmetric solution where it is one number, h = B + k u(h): on a regular graph, and in
// zero field, where h = 0 on any graph. It is solved for, so it need not be stable under iteration.
#pragma once

#include "host/models/equilibrium.hpp"
#include "kernels/population/rules/pair.hpp"

namespace cavity {

class OneNumber {
 public:
  /// In the units of kernels/population/parts/pair_model.hpp. The coupling is `sign` × `strength`.
  OneNumber(kernels::PairKind kind, int q, double sign, double strength, double field,
            const kernels::Inputs& offspring);

  // `leaf` is h at the leaves, which are free if it is empty.
  [[nodiscard]] double limiting_field(std::optional<double> leaf) const;
  [[nodiscard]] Means limit(std::optional<double> leaf) const {
    return means_at(limiting_field(leaf));
  }
  [[nodiscard]] Means at_depth(std::optional<double> leaf, int depth) const;

  /// At h = 0. With `linear`, the growth is that of a uniform perturbation.
  [[nodiscard]] Means symmetric_means(kernels::Bonds bonds, bool linear) const;
  /// The largest |du/dh|.
  [[nodiscard]] double steepest() const;
  /// The ordered solutions of a ferromagnet, along its coupling.
  [[nodiscard]] ExactBranch branch() const;

 private:
  using Model = kernels::PairModel<double, double>;

  [[nodiscard]] Model::Passed pass(double h) const;
  [[nodiscard]] double steepest_field() const;
  [[nodiscard]] std::vector<double> fixed_points() const;
  /// With every coupling `bond` times as large.
  [[nodiscard]] Means means_at(double h, double bond = 1, bool linear = false) const;

  Model model_;
  double sign_;
  double coupling_;
  double field_;
  double children_;
  double degree_;
};

}  // namespace cavity
