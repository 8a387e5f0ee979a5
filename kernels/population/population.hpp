// One population as the kernels see it: plain data, the same on the host and on a device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/lanes/random.hpp"

namespace cavity::kernels {

/// Sums are formed chunk by chunk, in one fixed order. A chunk is one CUDA block.
inline constexpr std::uint32_t chunk_tiles = 8;
inline constexpr std::uint32_t chunk_size = tile_size * chunk_tiles;
inline constexpr int max_stages = 2;
inline constexpr int max_observables = 20;
/// Inputs ahead of the children, for the extra members that a measurement reads.
inline constexpr int neighbors = 2;

/// How a rule's members are laid out and read.
struct Shape {
  int width = 0;  ///< floats in one part
  int parts = 1;  ///< more than one only for a bundled rule
  int fan = 1;    ///< slots per input
  int reads = 1;  ///< parts that the update of one part reads per input

  [[nodiscard]] CAVITY_INLINE int floats() const { return width * parts; }
  /// The products of two components, a ≥ b at [a (a + 1)/2 + b], that are summed over bundles.
  [[nodiscard]] CAVITY_INLINE int moments() const {
    return parts > 1 ? width * (width + 1) / 2 : 0;
  }
};

/// What the controller moves to hold the order parameter at its target.
enum class Knob : std::uint8_t {
  none,
  rule,       ///< the rule's own parameter
  degree,     ///< the mean of the last stage's Poisson law
  selection,  ///< κ in [−1, 1]; see `apply_selection`
};

struct Steering {
  Knob knob = Knob::none;
  double target = 0;
  double start = 0;
  /// Moving the knob by gain × (value − origin) raises log(order) by about 1 in one generation.
  double origin = 0;
  double gain = 1;
  double low = 0;
  double high = 0;
};

/// After `warmup` generations, a run records `blocks` means of `block_length` generations each.
struct Schedule {
  std::uint32_t warmup = 0;
  std::uint32_t blocks = 1;
  std::uint32_t block_length = 1;
  /// The costlier observables are summed once in this many generations. Divides `block_length`.
  std::uint32_t measure_every = 1;
  /// The first generations of the warmup, in which a rule holds its members at their start while
  /// what they carry settles.
  std::uint32_t settling = 0;

  [[nodiscard]] CAVITY_INLINE std::uint32_t generations() const {
    return warmup + blocks * block_length;
  }
  [[nodiscard]] CAVITY_INLINE bool measures(std::uint32_t generation) const {
    return generation >= warmup && (generation - warmup + 1) % measure_every == 0;
  }
};

/// A record holds these block means, then those of the rule's observables.
namespace column {
inline constexpr int knob = 0;
inline constexpr int squared_miss = 1;  ///< (order/target − 1)²
inline constexpr int clamped = 2;       ///< share of generations with the knob at an end
inline constexpr int order = 3;         ///< the rule's first observable
}  // namespace column

/// The number of inputs of a stage: Poisson, or P(inputs ≤ j) for j < size.
struct InputLaw {
  const double* cumulative;
  int size;
  double poisson_mean;
  double graph_degree;
  bool interleaved;  ///< see `Ranks`
};

/// Where one input of every member comes from during one step. Run r of consecutive members reads
/// run (multiplier r mod runs), moved on by `shift` members, so each member is read exactly once.
struct Slot {
  std::uint32_t multiplier;
  std::uint32_t quotient;  ///< ⌊multiplier 2³² / runs⌋, which spares the division
  std::uint32_t shift;
  std::uint32_t first_rank;  ///< members of a lower rank lack this input
};

struct Population {
  std::uint64_t key;
  std::uint32_t members;
  Shape shape;
  int stages;
  int observables;
  int cheap_observables;
  int feedback;  ///< the last of the cheap sums, which a record has at its end
  std::int32_t informed_chance;
  bool exports;              ///< the last generation is for the host to read
  std::uint32_t first_step;  ///< above 0 if the run goes on from a snapshot
  double control;
  Steering steering;
  Schedule schedule;
  std::array<InputLaw, max_stages> laws;

  /// Component x of member i is at [x × stride + i]. A row repeats its first tile at its end,
  /// so no read wraps around. Step s reads buffer s mod 2 and writes the other.
  std::array<float*, 2> buffers;
  double* chunk_sums;  ///< [observable or moment][chunk]
  double* moments;     ///< their means over the last generation
  Slot* slots;
  const void* parameters;
  void* constants;
  double* records;

  // What changes between steps.
  double knob;
  double integral;
  int slot_count;
  float graph_degree;
  std::int32_t selection_chance;

  [[nodiscard]] CAVITY_INLINE std::size_t stride() const {
    return std::size_t{members} + tile_size;
  }
  /// A run is a tile, or a chunk where the population outgrows the caches: longer runs stream.
  [[nodiscard]] CAVITY_INLINE int run_bits() const {
    return (std::uint64_t{members} + 1) * shape.parts > (1U << 18) ? 8 : 5;
  }
  [[nodiscard]] CAVITY_INLINE std::uint32_t chunks() const { return members / chunk_size; }
  [[nodiscard]] CAVITY_INLINE std::uint32_t steps() const {
    return schedule.generations() * stages;
  }
  // A GPU has no integer division, and there are one or two stages.
  [[nodiscard]] CAVITY_INLINE std::uint32_t stage(std::uint32_t step) const {
    return step & (stages - 1);
  }
  [[nodiscard]] CAVITY_INLINE std::uint32_t generation(std::uint32_t step) const {
    return step >> (stages - 1);
  }
  [[nodiscard]] CAVITY_INLINE bool ends_generation(std::uint32_t step) const {
    return stage(step + 1) == 0;
  }
  [[nodiscard]] CAVITY_INLINE bool measures(std::uint32_t step) const {
    return schedule.measures(generation(step));
  }
  [[nodiscard]] CAVITY_INLINE bool selects(std::uint32_t step) const {
    return steering.knob == Knob::selection && ends_generation(step) && !exporting(step);
  }
  [[nodiscard]] CAVITY_INLINE bool exporting(std::uint32_t step) const {
    return exports && step + 1 == steps();
  }
  /// How many of the rule's observables this step sums.
  [[nodiscard]] CAVITY_INLINE int summed(std::uint32_t step) const {
    if (measures(step)) return observables;
    return ends_generation(step) ? cheap_observables : 0;
  }
  [[nodiscard]] CAVITY_INLINE double* sums_of(int observable) const {
    return chunk_sums + std::size_t{chunks()} * observable;
  }
  /// A second stage adds to what the first has measured.
  CAVITY_INLINE void put_sum(std::uint32_t step, int observable, std::uint32_t chunk,
                             double sum) const {
    double& place = sums_of(observable)[chunk];
    place = stage(step) > 0 && measures(step) ? place + sum : sum;
  }
};

}  // namespace cavity::kernels
