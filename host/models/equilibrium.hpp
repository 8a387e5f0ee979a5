// A model's replica-symmetric recursion at one point, with whatever is known of it exactly.
#pragma once

#include <fmt/format.h>

#include <initializer_list>

#include "cavity/errors.hpp"
#include "cavity/symmetric.hpp"
#include "host/models/problem.hpp"
#include "host/numerics/statistics.hpp"
#include "kernels/population/parts/thermal.hpp"

namespace cavity {

namespace thermal = kernels::thermal;

/// Which solution is wanted.
struct Approach {
  enum class Aim : std::uint8_t {
    solution,
    glass,        ///< the one that reconstruction builds on: in zero field, the symmetric one
    ferromagnet,  ///< the symmetric one, with the growth of a uniform perturbation
    spinodal,     ///< the ordered one, where it is only metastable
    decoding,
  };
  Aim aim = Aim::solution;
  Boundary start = Boundary::automatic;
  std::optional<int> depth{};

  /// For a model that has no ordered phase. Throws InputError if one is asked about.
  void refuse_order(std::string_view model) const {
    if (aim == Aim::decoding) throw InputError("`kind` decoding applies to ldpc");
    if (aim == Aim::ferromagnet || aim == Aim::spinodal) {
      throw InputError(fmt::format(
          "`kind` ferromagnetic, spinodal and coexistence apply to ising and potts, not to {}",
          model));
    }
    if (start == Boundary::plus) throw InputError(fmt::format("{} has no `start` plus", model));
  }
};

/// A fixed point, stable or not.
struct ExactPoint {
  double control = 0;
  double order = 0;
};

/// A branch in closed form, along a control that the signal grows with.
struct ExactBranch {
  /// The transitions that the informed start meets. The order of a continuous one is 0.
  std::vector<ExactPoint> onsets;
  std::vector<ExactPoint> points;  ///< by rising order
};

/// `at` takes a number from 0 to `most`, with which the order rises. The branch leaves order 0 at
/// the control `linear`.
ExactBranch trace_exactly(const std::function<ExactPoint(double)>& at, double most,
                          std::optional<double> linear);

struct Equilibrium {
  Problem problem;
  /// The solution, if no population is needed for it.
  std::optional<Means> exact;
  /// The fixed point of order 0. Empty if the problem is biased.
  Means uninformed;
  /// The free start may end in another solution, of greater free entropy.
  bool has_rival = false;
  /// Empty unless it is known.
  std::function<ExactBranch()> branch{};
  /// The problem's runs give `exact` and `branch` too.
  bool samplable = false;
};

/// Observables that are not named are 0.
inline Means exact_means(std::initializer_list<std::pair<int, double>> values) {
  Means means(column_of(thermal::count));
  // The rules' exp stops short of 0.
  for (const auto& [observable, value] : values)
    means[column_of(observable)].value = std::abs(value) < 1e-280 ? 0 : value;
  return means;
}

}  // namespace cavity
