// What every reconstruction rule sums, in this order.
#pragma once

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

/// The Potts rule also sums 1/Z − 1 in every generation, where Z is the likelihood ratio of the
/// children's being siblings. So its mean is 0, and it follows most of the noise in Ψ.
inline constexpr int variate = 11;

// Where each member carries its own prior p, these too are means.
inline constexpr int prior_accuracy = 11;  ///< max p
inline constexpr int density = 12;         ///< p(1), at a vertex
inline constexpr int carried_count = 13;

}  // namespace cavity::kernels::observable
