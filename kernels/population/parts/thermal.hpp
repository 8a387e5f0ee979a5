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
/// The Bethe functional: the free entropy of messages, and the complexity of surveys of them.
inline constexpr int bethe = 3;
inline constexpr int energy = 4;
inline constexpr int entropy = 5;
inline constexpr int site_mean = 6;  ///< of a vertex's spin or occupation number
inline constexpr int overlap = 7;
inline constexpr int bit_error = 8;
/// 0 at a fixed point: a thermodynamic identity, or `alarm` for each message that has run away.
inline constexpr int mismatch = 9;
inline constexpr int count = 10;
inline constexpr std::array names{"order",     "growth",  "transverse_growth", "bethe",
                                  "energy",    "entropy", "site_mean",         "overlap",
                                  "bit_error", "mismatch"};

inline constexpr float alarm = 1e4F;

template <class Float>
using Sums = std::array<Float, count>;

/// A perturbation is kept above this, so that it can grow again.
inline constexpr float least_perturbation = 1e-20F;

}  // namespace cavity::kernels::thermal
