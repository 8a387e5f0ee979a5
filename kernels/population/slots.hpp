// Who reads whom in one step: stratified degrees, and a permutation of tiles per slot.
#pragma once

#include <cmath>

#include "kernels/lanes/random.hpp"
#include "kernels/population/population.hpp"

namespace cavity::kernels {

/// A Poisson law has less than 1e-16 of its mass outside [floor, ceiling].
CAVITY_INLINE int poisson_floor(double mean) {
  return static_cast<int>(greater(0.0, mean - 9 * std::sqrt(mean)));
}
CAVITY_INLINE int poisson_ceiling(double mean) {
  return static_cast<int>(mean + 9 * std::sqrt(mean)) + 20;
}

/// Gives the member of rank i the degree F⁻¹((i + u)/M), with one uniform u per step.
CAVITY_INLINE void plan_degrees(Population& p, std::uint32_t step) {
  const InputLaw& law = p.laws[p.stage(step)];
  const double u = random_words({p.key, Purpose::step, step}, 0, 0)[0] * 0x1p-32;
  int count = 0;
  const auto add_input = [&](double share_without) {
    const double first = share_without * p.members + u;
    if (first >= p.members) return false;
    for (int branch = 0; branch < p.shape.fan; ++branch) {
      p.slots[count++].first_rank = static_cast<std::uint32_t>(first);
    }
    return true;
  };
  for (int j = 0; j < neighbors; ++j) add_input(0);

  if (law.cumulative != nullptr) {
    int j = 0;
    while (j < law.size && add_input(law.cumulative[j])) ++j;
  } else {
    const bool steered = p.steering.knob == Knob::degree && p.ends_generation(step);
    const double mean = steered ? p.knob : law.poisson_mean;
    const int low = poisson_floor(mean);
    const int high = poisson_ceiling(mean);
    // Ratios of successive terms need no exp(), whose last bit differs between machines.
    double total = 0;
    double term = 1;
    for (int j = low; j <= high; ++j) {
      total += term;
      term *= mean / (j + 1);
    }
    for (int j = 0; j < low; ++j) add_input(0);
    double below = 0;
    term = 1 / total;
    for (int j = low; j < high; ++j) {
      below += term;
      term *= mean / (j + 1);
      if (!add_input(below)) break;
    }
  }
  p.graph_degree = static_cast<float>(
      p.steering.knob == Knob::degree ? p.knob : p.laws[p.stages - 1].graph_degree);
  p.slot_count = count;
}

CAVITY_INLINE bool coprime(std::uint32_t a, std::uint32_t b) {
  if ((b & (b - 1)) == 0) return (a & 1U) != 0;
  while (b != 0) {
    const std::uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a == 1;
}

/// The lane part of the shifts, common to the slots of a step: words for `lane_shift`.
CAVITY_INLINE Words lane_words(const Population& p, std::uint32_t step) {
  return random_words({p.key, Purpose::step, step}, 0, 1);
}

/// The first 32 slots shift lanes by different amounts, so they never read the same member. A
/// bundle has no symmetry to cancel a tilt that alternates from lane to lane, and evenly spaced
/// shifts would add it up over the inputs, so there they are scrambled.
CAVITY_INLINE std::uint32_t lane_shift(const Population& p, const Words& lanes,
                                       std::uint32_t index) {
  if (p.shape.parts == 1) return (lanes[0] + index * (lanes[1] | 1U)) % tile_size;
  std::uint32_t shift = index;
  for (const std::uint32_t word : lanes) {
    const std::uint32_t key = word * (2 * (index / tile_size) + 1);
    shift = (shift * (key >> 27 | 1U) + (key >> 22)) % tile_size;
    shift ^= shift >> 2;
  }
  return shift;
}

CAVITY_INLINE void draw_slot(const Population& p, std::uint32_t step, const Words& lanes,
                             std::uint32_t index) {
  const Words words = random_words({p.key, Purpose::slots, step}, index, 0);
  const std::uint32_t runs = p.members >> p.run_bits();
  const auto below = [](std::uint32_t word, std::uint32_t count) {
    return static_cast<std::uint32_t>((std::uint64_t{word} * count) >> 32);
  };
  // runs − 1 is coprime to runs, which ends the search.
  std::uint32_t multiplier = below(words[0], runs);
  while (!coprime(multiplier, runs)) ++multiplier;
  Slot& slot = p.slots[index];
  slot.multiplier = multiplier;
  slot.quotient = static_cast<std::uint32_t>((std::uint64_t{multiplier} << 32) / runs);
  slot.shift = below(words[1], p.members / tile_size) * tile_size + lane_shift(p, lanes, index);
}

/// The first of the 32 members that are read through `slot` by the tile that starts at `member`.
CAVITY_INLINE std::uint32_t first_input(const Slot& slot, std::uint32_t member,
                                        std::uint32_t members, int run_bits) {
  const std::uint32_t runs = members >> run_bits;
  const std::uint32_t run = member >> run_bits;
  const auto estimate = static_cast<std::uint32_t>((std::uint64_t{slot.quotient} * run) >> 32);
  std::uint32_t image = slot.multiplier * run - estimate * runs;
  if (image >= runs) image -= runs;
  const std::uint32_t first = member + ((image - run) << run_bits) + slot.shift;
  return first >= members ? first - members : first;
}

/// The ranks of a tile's members in the order of degrees. Sorted, a tile wastes no lanes, but
/// neighbors grow trees of one shape, which multiplies the noise that the shape causes.
/// Interleaved, a tile has one member from each 32nd of the law, in a random order.
class Ranks {
 public:
  CAVITY_INLINE Ranks(const Population& p, std::uint32_t step, std::uint32_t tile)
      : lowest_(tile * tile_size) {
    if (!p.laws[p.stage(step)].interleaved) return;
    lowest_ = tile;
    spacing_ = p.members / tile_size;
    shuffle_ = random_words({p.key, Purpose::ranks, step}, tile, 0)[0];
  }

  [[nodiscard]] CAVITY_INLINE std::uint32_t lowest() const { return lowest_; }
  [[nodiscard]] CAVITY_INLINE std::uint32_t highest() const {
    return lowest_ + (tile_size - 1) * spacing_;
  }
  [[nodiscard]] CAVITY_INLINE std::uint32_t of(std::uint32_t lane) const {
    const std::uint32_t place = (lane ^ shuffle_) * (shuffle_ >> 8 | 1U) + (shuffle_ >> 16);
    return lowest_ + place % tile_size * spacing_;
  }

 private:
  std::uint32_t lowest_;
  std::uint32_t spacing_ = 1;
  std::uint32_t shuffle_ = 0;
};

/// The number of slots, the neighbors' included, that the member of this rank reads.
CAVITY_INLINE int slots_of(const Population& p, std::uint32_t rank) {
  int low = neighbors;
  int high = p.slot_count;
  if (p.slots[high - 1].first_rank <= rank) return high;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (p.slots[middle].first_rank <= rank) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace cavity::kernels
