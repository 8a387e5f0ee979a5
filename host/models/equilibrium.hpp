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

/// Where the fixed point that the start leads to first appears.
struct ExactOnset {
  double control = 0;
  double order = 0;  ///< 0 if the onset is continuous, and so at the linear instability
};

struct Equilibrium {
  Problem problem;
  /// The solution, if no population is needed for it.
  std::optional<Means> exact;
  /// The fixed point of order 0. Empty if the problem is biased.
  Means uninformed;
  /// The free start may end in another solution, of greater free entropy.
  bool has_rival = false;
  /// Empty unless the onset along the control is known exactly; then it gives it, if there is one.
  std::function<std::optional<ExactOnset>()> onset;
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
