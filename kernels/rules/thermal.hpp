// What the replica-symmetric, survey and density-evolution rules sum, in this order.
#pragma once

#include <array>

namespace cavity::kernels::thermal {

// Summed in every generation.
inline constexpr int order = 0;
/// The factor by which a generation multiplies the mean square of a small perturbation.
inline constexpr int growth = 1;
/// The same for one that tells apart the colors on which there is no field.
inline constexpr int transverse_growth = 2;
inline constexpr int cheap_count = 3;

// Per vertex of the graph.
inline constexpr int free_entropy = 3;  ///< of a survey, the complexity
inline constexpr int energy = 4;
inline constexpr int entropy = 5;
inline constexpr int magnetization = 6;  ///< or the density of occupied vertices
inline constexpr int overlap = 7;
inline constexpr int bit_error = 8;
/// 0 at a fixed point: a thermodynamic identity, or `alarm` for each message that has run away.
inline constexpr int mismatch = 9;
inline constexpr int count = 10;

inline constexpr float alarm = 1e4F;

template <class Float>
using Sums = std::array<Float, count>;

/// A perturbation is kept above this, so that it can grow again.
inline constexpr float least_perturbation = 1e-20F;

}  // namespace cavity::kernels::thermal
