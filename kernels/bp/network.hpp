// A graph as the belief-propagation kernels see it: plain data, the same on the host and a device.
//
// Nodes that are alike form a group, cut into tiles of 32. A node writes its outgoing messages to
// its own rows of the tile, and gathers the incoming ones. Every array of messages is
// [tile][row][node][set], so a thread or a lane per (node, set) writes contiguously.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/lanes/scalar.hpp"

namespace cavity::kernels::bp {

inline constexpr std::uint32_t tile_nodes = 32;
inline constexpr int max_sets = 32;
/// A vertex of a larger degree is a hub. A block sums its messages, and each edge is a node.
inline constexpr int hub_degree = 64;
inline constexpr int max_table_arity = 64;

/// Messages are logarithms. This stands for log 0, and unlike −∞ it can be subtracted.
inline constexpr double log_zero = -1e30;
/// Anything below is a zero, and only a constraint makes one: nothing else goes below the floor.
inline constexpr double zero_below = -1e29;
inline constexpr double log_floor = -1e12;

enum class Node : std::uint8_t {
  // Vertices of a graph, which apply each edge's potential to what they send.
  ising,  ///< a message is one number, log m(+)/m(−)
  potts,
  matrix,
  // The nodes of a factor graph.
  variable,
  table,
  clause,
  nae,
  parity,
};

inline constexpr std::size_t absent = ~std::size_t{0};

struct Group {
  Node node;
  bool spokes;  ///< each node is one edge of a hub
  int degree;
  int width;  ///< of a message; for a table, of all its messages
  std::uint32_t count;
  // Where its part of each array begins.
  std::size_t messages;
  std::size_t slots;  ///< `sources` and `weights`, [tile][slot][node]
  std::size_t own;    ///< [tile][state][node], or absent
  std::size_t links;  ///< [tile][node]: a spoke's hub in `work`, or a factor's table
  std::size_t shape;  ///< in `links`: the number of states in each slot of a table
  std::size_t work;
  std::size_t first_node;  ///< `shares` and the marginals

  [[nodiscard]] CAVITY_INLINE std::uint32_t tiles() const {
    return (count + tile_nodes - 1) / tile_nodes;
  }
  [[nodiscard]] CAVITY_INLINE bool is_factor() const { return node > Node::variable; }
  [[nodiscard]] CAVITY_INLINE std::size_t rows() const {
    return node == Node::table ? width : std::size_t{1} * degree * width;
  }
  /// The widths whose vectors fit in registers.
  [[nodiscard]] CAVITY_INLINE bool unrolled() const {
    return node == Node::potts ? width >= 3 && width <= 5
                               : width <= 2 && (width == 2 || node == Node::ising);
  }
  [[nodiscard]] CAVITY_INLINE std::size_t work_rows() const {
    if (node == Node::table) return std::size_t{2} * width;
    if (is_factor()) return std::size_t{node == Node::nae ? 4U : 2U} * degree;
    return unrolled() ? 0 : std::size_t{4} * width;
  }
};

struct Hub {
  std::size_t first_slot;
  std::size_t own;  ///< one value per state, or absent
  std::uint32_t degree;
  std::uint32_t totals;  ///< in `work`: rows of sums, then rows of counts of zeros
  int width;
};

/// The rows of `settings`, each of 32 values that repeat the sets' own.
namespace setting {
inline constexpr int step = 0;            ///< the share of each change that is taken
inline constexpr int inverse_change = 1;  ///< of the last sweep's largest change
inline constexpr int inverse_step = 2;    ///< of the last sweep's step
/// The log weights of equal and unequal states, or of a violated constraint and nothing.
inline constexpr int same = 3;
inline constexpr int other = 4;
inline constexpr int count = 5;
}  // namespace setting

/// What a piece of a sweep found for one set. Maxima and integers do not depend on the order.
struct Tally {
  double change = 0;   ///< the largest |new − old|/(1 + |new|)
  double visible = 0;  ///< the same, but for components that are vanishingly small and shrinking
  std::int64_t agreement = 0;  ///< Σ this change × the last one
  std::int64_t last_squares = 0;

  CAVITY_INLINE void add(const Tally& more) {
    change = greater(change, more.change);
    visible = greater(visible, more.visible);
    agreement += more.agreement;
    last_squares += more.last_squares;
  }
};

/// A change this large reports a contradiction.
inline constexpr double contradicted = 1e30;

enum class Outcome : std::uint8_t { running, converged, contradiction, exhausted };

/// One message set's iteration.
struct Run {
  double tolerance = 0;
  std::uint32_t most_sweeps = 0;
  bool adapts = false;
  /// Hard constraints on a cycle can drive messages towards zero for ever.
  bool may_saturate = false;
  double step = 1;

  Outcome outcome = Outcome::running;
  std::uint32_t sweeps = 0;
  double residual = 0;
  /// Sweeps within 100 tolerances. The distance left is about a fifth of this many tolerances.
  std::uint32_t closing = 0;

  // The controller's memory.
  double last_step = 1;
  double ceiling = 1;
  double agreement = 0;
  double window_start = 0;
  double best = contradicted;
  std::uint32_t stalled = 0;
  std::uint32_t quiet = 0;
};

/// A run of tiles of one group: the work of one CUDA block.
struct Piece {
  std::uint32_t job;
  std::uint32_t group;
  std::uint32_t first_tile;
  std::uint32_t tiles;
  std::uint32_t tally;  ///< its place among the job's
};

/// A network with its message sets.
template <class Real>
struct View {
  const Group* groups;
  const Hub* hubs;
  const std::uint32_t* sources;
  const std::uint32_t* links;
  const Real* weights;  ///< couplings, or the signs of literals; null if all are 1
  const Real* own;      ///< the vertices' log weights
  const Real* tables;
  const Real* shares;  ///< of the vertices that a node stands for; null without a mean field

  int set_bits;
  int states;  ///< of a model on a graph, and else 0
  Real* settings;
  std::array<Real*, 2> buffers;
  Real* work;
  Real* marginals;  ///< [tile][state][node][set], times the shares
  std::size_t marginal_tiles;
  Tally* tallies;  ///< [piece][set]
  std::uint32_t pieces;
  Run* runs;

  /// The next sweep reads buffer `sweeps` mod 2.
  std::uint32_t sweeps;
  bool finished;

  [[nodiscard]] CAVITY_INLINE int sets() const { return 1 << set_bits; }
  // The rows of `settings` that follow the fixed ones.
  [[nodiscard]] CAVITY_INLINE int prior_row(int x) const { return setting::count + x; }
  [[nodiscard]] CAVITY_INLINE int field_row(int x) const { return prior_row(states + x); }
  /// Log weights, or with a mean field the affinities after them.
  [[nodiscard]] CAVITY_INLINE int matrix_row(int x, int y) const {
    return field_row((x + 1) * states + y);
  }
  [[nodiscard]] CAVITY_INLINE int affinity_row(int x, int y) const {
    return matrix_row(states + x, y);
  }

  [[nodiscard]] CAVITY_INLINE Real get(int row, int set) const {
    return settings[std::size_t{tile_nodes} * row + set];
  }
  CAVITY_INLINE void put(int row, int set, double value) const {
    for (std::uint32_t at = set; at < tile_nodes; at += sets()) {
      settings[std::size_t{tile_nodes} * row + at] = static_cast<Real>(value);
    }
  }
};

}  // namespace cavity::kernels::bp
