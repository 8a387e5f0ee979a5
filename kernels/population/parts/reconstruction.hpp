// What every reconstruction rule sums, in this order.
#pragma once

#include <array>
#include <tuple>

namespace cavity::kernels::observable {

// Summed in every generation. The two agree for Bayes posteriors.
inline constexpr int order = 0;       ///< Ψ = Σ (η − p)²
inline constexpr int linear_psi = 1;  ///< η(true state) − p(true state)
inline constexpr int cheap_count = 2;

// At the root that the user chose. Each is zero for an uninformed root.
inline constexpr int psi = 2;
inline constexpr int information = 3;  ///< D(η‖p) in bits
inline constexpr int tv = 4;
inline constexpr int advantage = 5;  ///< max η − max p
inline constexpr int frozen = 6;
inline constexpr int overlap = 7;  ///< η(true state) − p(true state)

/// Σ of the population that was read, which is one generation older than the rest.
inline constexpr int complexity = 8;
/// ∂Σ/∂(Poisson mean) and ∂Σ/∂(the rule's parameter) at a fixed point, up to constant factors.
inline constexpr int degree_conjugate = 9;
inline constexpr int rule_conjugate = 10;
inline constexpr int count = 11;

inline constexpr std::array names{"order",      "linear_psi",       "psi",           "information",
                                  "tv",         "advantage",        "frozen",        "overlap",
                                  "complexity", "degree_conjugate", "rule_conjugate"};

/// Those names, and then a rule's own.
template <class... Names>
constexpr std::array<const char*, count + sizeof...(Names)> names_and(Names... own) {
  return std::apply([=](auto... shared) { return std::array{shared..., own...}; }, names);
}

}  // namespace cavity::kernels::observable

/// Where each member carries its own prior p, these are summed too.
namespace cavity::kernels::with_priors {

inline constexpr int prior_accuracy = observable::count;  ///< max p
inline constexpr int density = prior_accuracy + 1;        ///< p(1), at a vertex
inline constexpr int count = density + 1;
inline constexpr auto names = observable::names_and("prior_accuracy", "density");

}  // namespace cavity::kernels::with_priors
