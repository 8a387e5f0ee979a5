// Replicas of one model on one graph, as the kernels see them.
//
// The vertices are numbered class by class, and no edge lies within a class. So a whole class can
// be updated at once, and the sweep is still a sequence of exact single-site moves.
//
// Each vertex has a row of 8 or 16 words. A word is the state of one replica or, packed, holds 32
// replicas of two states. Bit b of column c is then replica b × columns + c. Replicas r and r ^ 1
// are a pair.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/lanes/scalar.hpp"

namespace cavity::kernels::glauber {

inline constexpr std::uint32_t max_columns = 16;
inline constexpr int word_bits = 32;

/// A Metropolis update is tried with this chance. If it always were, a sweep in a fixed order would
/// not be ergodic: a free spin would just alternate.
inline constexpr float metropolis_share = 0.875F;

/// What is summed for each replica in a measured sweep.
namespace tallied {
/// Σ J δ(x, y) over the edges. Packed, the number of edges on which J x y < 0.
inline constexpr int bonds = 0;
inline constexpr int moves = 1;
inline constexpr int agreements = 2;  ///< with the other replica of the pair
/// For each state x ≥ 1, the vertices that have it, and those that have it in both replicas.
CAVITY_INLINE constexpr int count(int x) { return 1 + 2 * x; }
CAVITY_INLINE constexpr int shared(int x) { return 2 + 2 * x; }
}  // namespace tallied

/// State x of a vertex weighs exp(strength Σ J δ(x, neighbor) + field δ(x, 0)).
struct Model {
  int q = 2;
  bool packed = false;
  bool metropolis = false;
  float strength = 0;

  [[nodiscard]] CAVITY_INLINE int fields() const { return tallied::count(q); }
  [[nodiscard]] CAVITY_INLINE std::uint32_t replicas(std::uint32_t columns) const {
    return packed ? word_bits * columns : columns;
  }
};

/// Packed, this bit of a neighbor says that J < 0.
inline constexpr std::uint32_t negative_bit = 1U << 31;

struct View {
  Model model;
  std::uint32_t vertices;
  std::uint32_t class_count;
  const std::uint32_t* classes;  ///< the first vertex of each, and the end
  const std::uint32_t* first;    ///< of each vertex's neighbors, and the end
  const std::uint32_t* neighbors;
  // Not packed: J for each neighbor, or null if all are 1; the field on each vertex.
  const float* couplings;
  const float* fields;
  // Packed: chances[tables[v] + 2 k + s] is 2³² times the chance that vertex v goes from state s to
  // state 1, if k of its edges pull that way.
  const std::uint32_t* tables;
  const std::int32_t* chances;

  std::uint64_t key;
  std::uint32_t first_sweep;
  std::uint32_t sweeps;
  std::uint32_t columns;
  std::int32_t* states;

  bool measuring;
  std::uint32_t piece_length;  ///< in vertices
  std::uint32_t pieces;
  /// A row for each sweep. States are read through this cyclic shift, which is the global flip.
  const std::int32_t* shifts;
  std::int32_t* moves;  ///< each state's last change, bit by bit
  float* tallies;       ///< [piece][field][replica]
  double* records;      ///< [sweep][field][replica]

  [[nodiscard]] CAVITY_INLINE std::size_t row(std::uint32_t vertex) const {
    return std::size_t{vertex} * columns;
  }
  [[nodiscard]] CAVITY_INLINE std::size_t record_size() const {
    return std::size_t{model.replicas(columns)} * model.fields();
  }
};

}  // namespace cavity::kernels::glauber
