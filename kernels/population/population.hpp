// One population as the kernels see it: plain data, the same on the host and on a device.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/lanes/random.hpp"

namespace cavity::kernels {

/// The size of a population is a multiple of this.
inline constexpr std::uint32_t member_multiple = 256;
/// A chunk is the members that are updated together, and read from the same windows. See plan.hpp.
inline constexpr std::uint32_t largest_chunk = 1024;
/// A band is the tiles of a chunk that have about one degree. It is the work of one CUDA warp.
inline constexpr int max_bands = 8;
/// Sums go in one fixed order: over a band, a chunk, a group of so many chunks, and the groups.
inline constexpr std::uint32_t group_chunks = 256;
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
    // With a branch around the division, nvcc spills.
    const std::uint32_t recorded = greater(generation + 1, warmup) - warmup;
    return recorded % measure_every + (recorded == 0 ? 1 : 0) == 0;
  }
};

/// A record holds these block means, then those of the rule's observables.
namespace column {
inline constexpr int knob = 0;
inline constexpr int squared_miss = 1;  ///< (order/target − 1)²
inline constexpr int clamped = 2;       ///< share of generations with the knob at an end
inline constexpr int order = 3;         ///< the rule's first observable
}  // namespace column

/// The number of inputs of a stage: P(inputs ≤ j) = cumulative[j]/total for j < size, and then 1.
struct InputLaw {
  double* cumulative;
  int size;
  double total;
  bool poisson;  ///< the table is then made by `plan_step`
  double poisson_mean;
  double graph_degree;
};

/// Where in its window each member of a chunk finds one input.
struct alignas(8) Slot {
  std::uint32_t shift;  ///< added to the member's place: a multiple of the tile size
  std::uint32_t flip;   ///< the bits in which the lanes differ
};

/// What one step does, and its random choices. plan.hpp makes and explains them.
struct Plan {
  bool measures;
  bool exports;    ///< the host will read what it writes
  bool selects;    ///< see `apply_selection`
  bool irregular;  ///< its members differ in their numbers of inputs
  int summed;      ///< of the rule's observables
  Slot* slots;
  std::uint32_t* sources;      ///< [window][tile]: the tiles that the first chunk reads
  std::uint32_t* first_ranks;  ///< by input: members of a lower rank lack it
  Line* lines;                 ///< of the rule's words
  Line* other_lines;           ///< of the selection's word, and then of a measurement's
  Line* window_lines;          ///< of the word that each staged member gets
  /// The inputs of the first member of each band's share of the ranks, and of the very last.
  std::array<int, max_bands + 1> inputs;
  std::uint32_t rank_key;
  std::uint32_t mix_key;
  float graph_degree;

  /// Most steps are plain, and have leaner code of their own.
  [[nodiscard]] CAVITY_INLINE bool plain() const { return !measures && !exports; }
};

/// How one population is cut up. Its tiles and bands are powers of two.
struct Geometry {
  std::uint32_t chunks;
  std::uint32_t tiles;  ///< in a chunk, and in a window
  int bands;
  int window_bits;  ///< 2 to this power is the number of slots that read one window
  /// The slot of the first input. The neighbors' come before, in windows of their own.
  int first_slot;

  [[nodiscard]] CAVITY_INLINE std::uint32_t chunk_size() const { return tiles * tile_size; }
  [[nodiscard]] CAVITY_INLINE std::uint32_t groups() const {
    return (chunks + group_chunks - 1) / group_chunks;
  }
  /// The windows that the slots below this one read.
  [[nodiscard]] CAVITY_INLINE int windows(int slots) const {
    return (slots + (1 << window_bits) - 1) >> window_bits;
  }
};

struct Population {
  std::uint64_t key;
  std::uint32_t members;
  Shape shape;
  Geometry geometry;
  int stages;
  int observables;
  int cheap_observables;
  int feedback;  ///< the last of the cheap sums, which a record has at its end
  std::int32_t informed_chance;
  Line start_line;           ///< of the word that says whether a member starts informed
  bool exports;              ///< the last generation is for the host to read
  std::uint32_t first_step;  ///< above 0 if the run goes on from a snapshot
  double control;
  Steering steering;
  Schedule schedule;
  std::array<InputLaw, max_stages> laws;

  /// [tile][component][lane]. Step s reads buffer s mod 2 and writes the other.
  std::array<float*, 2> buffers;
  double* sums;            ///< [observable or moment][each chunk, and then each group]
  double* moments;         ///< their means over the last generation
  std::uint32_t* tickets;  ///< the finished chunks of each group, and then the finished groups
  const void* parameters;
  void* constants;
  double* records;

  // What changes between steps.
  double knob;
  double integral;
  std::int32_t selection_chance;
  Plan plan;

  /// The tile of this number in the buffer that `step` reads.
  [[nodiscard]] CAVITY_INLINE float* tile(std::uint32_t step, std::uint32_t number,
                                          int floats) const {
    return in_main_memory(buffers[step % 2]) + std::size_t{number} * (floats * tile_size);
  }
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
  [[nodiscard]] CAVITY_INLINE double* sums_of(int observable) const {
    return in_main_memory(sums) + std::size_t{geometry.chunks + geometry.groups()} * observable;
  }
  /// A second stage adds to what the first has measured.
  CAVITY_INLINE void put_sum(std::uint32_t step, int observable, std::uint32_t chunk,
                             double sum) const {
    double& place = sums_of(observable)[chunk];
    place = stage(step) > 0 && plan.measures ? place + sum : sum;
  }
};

}  // namespace cavity::kernels
