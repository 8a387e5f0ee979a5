// Who reads whom in one step, and with which random words.
//
// A chunk of new members takes its inputs from a window: as many tiles as it has itself, drawn from
// all over the old population. Up to 16 inputs of each member come from one window, and further
// ones from further windows. So a window is fetched once and read many times. The windows of all
// chunks together hold each old member once, and a slot reads each member of its window once.
//
// Degrees are stratified. Each band of a chunk has a share of the ranks in the order of degrees, so
// that its members have about the same work, and each chunk spans the whole law. Once a chunk is
// written, its bands are mixed lane by lane. Otherwise a tile would hold one degree, and siblings,
// which come from different tiles, would be correlated 32 times as strongly as different members.
#pragma once

#include <cmath>

#include "kernels/lanes/random.hpp"
#include "kernels/population/member.hpp"

namespace cavity::kernels {

/// With more, two members of a chunk would often have two inputs in common. See `draw_slot`.
inline constexpr std::uint32_t most_window_slots = 16;

/// A Poisson law has less than 1e-16 of its mass outside [floor, ceiling].
CAVITY_INLINE int poisson_floor(double mean) {
  return static_cast<int>(greater(0.0, mean - 9 * std::sqrt(mean)));
}
CAVITY_INLINE int poisson_ceiling(double mean) {
  return static_cast<int>(mean + 9 * std::sqrt(mean)) + 20;
}

/// The threads that plan a step: one on a CPU, and a block on a GPU.
struct OneThread {
  CAVITY_INLINE static int rank() { return 0; }
  CAVITY_INLINE static int size() { return 1; }
  CAVITY_INLINE static void wait() {}
};

/// Ratios of successive terms need no exp(), whose last bit differs between machines.
template <class Team>
CAVITY_INLINE void tabulate_poisson(InputLaw& law, double mean, const Team& team) {
  double* table = in_main_memory(law.cumulative);
  const int low = poisson_floor(mean);
  const int high = poisson_ceiling(mean);
  CAVITY_KEEP_LOOP
  for (int j = team.rank(); j <= high; j += team.size()) table[j] = j < low ? 0 : mean / (j + 1);
  team.wait();
  if (team.rank() == 0) {
    double total = 0;
    double term = 1;
    CAVITY_KEEP_LOOP
    for (int j = low; j <= high; ++j) {
      total += term;
      term *= table[j];
      table[j] = total;
    }
    law.size = high;
    law.total = total;
  }
  team.wait();
}

/// The inputs of the member of this rank, which are known to be from `low` to `high`.
CAVITY_INLINE int inputs_of(const Plan& plan, std::uint32_t rank, int low, int high) {
  CAVITY_KEEP_LOOP
  while (low < high) {
    const int middle = (low + high) / 2;
    if (in_main_memory(plan.first_ranks)[middle] <= rank) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Gives the member of rank i the degree F⁻¹((i + u)/M), with one uniform u per step.
template <class Team>
CAVITY_INLINE void plan_degrees(Population& p, std::uint32_t step, double u, const Team& team) {
  InputLaw& law = p.laws[p.stage(step)];
  const bool steered = p.steering.knob == Knob::degree && p.ends_generation(step);
  if (law.poisson && (steered || step < p.first_step + p.stages))
    tabulate_poisson(law, steered ? p.knob : law.poisson_mean, team);
  const double scale = p.members / law.total;
  CAVITY_KEEP_LOOP
  for (int j = team.rank(); j < law.size; j += team.size()) {
    in_main_memory(p.plan.first_ranks)[j] = static_cast<std::uint32_t>(
        lesser(in_main_memory(law.cumulative)[j] * scale + u, 1.0 * p.members));
  }
  team.wait();
  const int bands = p.geometry.bands;
  CAVITY_KEEP_LOOP
  for (int band = team.rank(); band <= bands; band += team.size()) {
    const std::uint32_t rank = band * (p.members >> bits_for(bands)) - (band == bands ? 1 : 0);
    p.plan.inputs[band] = inputs_of(p.plan, rank, 0, law.size);
  }
  team.wait();
}

/// The tiles of successive slots step evenly through the window, so siblings are never in one tile.
/// Their lanes differ by successive powers in the field of 32 elements. No two pairs of slots are
/// then the same distance apart (a Sidon set), so no two members share two inputs from a window.
///
/// Any 32 successive slots take each lane once. So they never read the same member, and a tilt that
/// alternates from lane to lane does not add up over the inputs.
CAVITY_INLINE Slot draw_slot(const Population& p, std::uint32_t word, int slot) {
  // The shift register of x⁵ + x² + 1, five bits of which are a power of x.
  constexpr std::uint64_t powers = 0xAEC7CD21;
  const auto place =
      static_cast<std::uint32_t>(slot - p.geometry.first_slot + neighbors * p.shape.fan) %
      tile_size;
  const std::uint64_t power = place == 0 ? 0 : powers >> (scaled(word, 31) + place) % 31;
  // Each window has its own step, or slots 32 apart would pair the same members again and again.
  const std::uint32_t own = subkey(word, slot >> p.geometry.window_bits);
  const std::uint32_t tiles = own + slot * (own >> 8 | 1U);
  return {(tiles & (p.geometry.tiles - 1)) * tile_size,
          static_cast<std::uint32_t>(power ^ word) % tile_size};
}

CAVITY_INLINE std::array<Line, 2> lines_of(const Words& words) {
  const auto word = [&](int i) { return static_cast<std::int32_t>(words[i]); };
  return {{{word(0), word(1)}, {word(2), word(3)}}};
}

template <class Team>
CAVITY_INLINE void draw_lines(const Address& address, Line* lines, int count, const Team& team) {
  CAVITY_KEEP_LOOP
  for (int i = 2 * team.rank(); i < count; i += 2 * team.size()) {
    const std::array<Line, 2> pair = lines_of(random_words(address, i, 0));
    in_main_memory(lines)[i] = pair[0];
    in_main_memory(lines)[i + 1] = pair[1];
  }
}

/// Each tile of a window is from a random chunk. Their places in those chunks are a permutation.
template <class Team>
CAVITY_INLINE void draw_windows(const Population& p, std::uint32_t step, int first, int last,
                                const Team& team) {
  const Geometry geometry = p.geometry;
  const int crews = greater(team.size() / static_cast<int>(tile_size), 1);
  CAVITY_KEEP_LOOP
  for (int window = first + team.rank() / static_cast<int>(tile_size); window < last;
       window += crews) {
    const Words words = random_words({p.key, Purpose::slots, step}, window, 0);
    std::uint32_t* sources = in_main_memory(p.plan.sources) + std::size_t{geometry.tiles} * window;
    CAVITY_KEEP_LOOP
    for (std::uint32_t tile = team.rank() % tile_size; tile < geometry.tiles; tile += team.size()) {
      sources[tile] = scaled(subkey(words[0], tile), geometry.chunks) * geometry.tiles +
                      shuffled_bits(tile, bits_for(geometry.tiles), words[1]);
    }
  }
}

/// The first slot that a step can read.
template <class Rule>
CAVITY_INLINE int lowest_slot(const Population& p) {
  const bool all = p.plan.measures || reads_neighbors<Rule>(constants_of<Rule>(p));
  return all ? 0 : p.geometry.first_slot;
}

/// What a step has to do besides the update.
CAVITY_INLINE void plan_duties(Population& p, std::uint32_t step) {
  const Knob knob = p.steering.knob;
  const bool last_step = step + 1 == p.steps();
  const bool last_stage = p.ends_generation(step);
  Plan& plan = p.plan;
  plan.measures = p.schedule.measures(p.generation(step));
  plan.exports = last_step && p.exports;
  plan.selects = knob == Knob::selection && last_stage && !plan.exports;
  plan.summed = last_stage ? p.cheap_observables : 0;
  if (plan.measures) plan.summed = p.observables;
  plan.graph_degree =
      static_cast<float>(knob == Knob::degree ? p.knob : p.laws[p.stages - 1].graph_degree);
}

/// All of `team` must call this, and wait for each other before they use the plan.
template <class Rule, class Team>
CAVITY_INLINE void plan_step(Population& p, std::uint32_t step, const Team& team) {
  const Words words = random_words({p.key, Purpose::step, step}, 0, 0);
  Plan& plan = p.plan;
  if (team.rank() == 0) {
    plan_duties(p, step);
    plan.rank_key = words[1];
    plan.mix_key = words[2];
  }
  plan_degrees(p, step, words[0] * 0x1p-32, team);
  const int inputs = plan.inputs[p.geometry.bands];
  if (team.rank() == 0) plan.irregular = plan.inputs[0] != inputs;
  const int lowest = lowest_slot<Rule>(p);
  const int slots = p.geometry.first_slot + inputs * p.shape.fan;
  CAVITY_KEEP_LOOP
  for (int slot = lowest + team.rank(); slot < slots; slot += team.size())
    in_main_memory(plan.slots)[slot] = draw_slot(p, words[3], slot);
  const int windows = p.geometry.windows(slots);
  draw_windows(p, step, lowest >> p.geometry.window_bits, windows, team);
  draw_lines({p.key, Purpose::update, step}, plan.lines,
             Rule::member_draws + Rule::input_draws * inputs, team);
  if (plan.measures || plan.selects)
    draw_lines({p.key, Purpose::measure, step}, plan.other_lines, 1 + Rule::measure_draws, team);
  if constexpr (Sending<Rule>)
    draw_lines({p.key, Purpose::windows, step}, plan.window_lines, windows, team);
}

/// The tile of the old population that is at this place of a chunk's window.
CAVITY_INLINE std::uint32_t source_of(const Population& p, std::uint32_t chunk, int window,
                                      std::uint32_t tile) {
  const std::uint32_t tiles = p.geometry.tiles;
  const std::uint32_t source =
      chunk * tiles + in_main_memory(p.plan.sources)[window * tiles + tile];
  return lesser(source, source - p.members / tile_size);
}

/// The degrees of one band of one chunk.
struct Band {
  int fewest;  ///< inputs
  int most;
  std::uint32_t first_rank;
  // For `rank_in_band`.
  std::uint32_t chunk_key;
  std::uint32_t own_key;
};

/// Which chunk gets which part of a band's share of the ranks is drawn anew for each band and step.
/// In any fixed order, windows would carry the same pattern of degrees to all chunks.
CAVITY_INLINE Band band_of(const Population& p, std::uint32_t chunk, int band, int band_tiles) {
  const Plan& plan = p.plan;
  if (!plan.irregular) return {plan.inputs[0], plan.inputs[0], 0, 0, 0};
  const int low = plan.inputs[band];
  const int high = plan.inputs[band + 1];
  if (low == high) return {low, high, 0, 0, 0};
  const std::uint32_t size = band_tiles * tile_size;
  const std::uint32_t key = subkey(plan.rank_key, band);
  const std::uint32_t chunks = p.geometry.chunks;
  const std::uint32_t first = (band * chunks + shuffled(chunk, chunks, key)) * size;
  const int fewest = inputs_of(plan, first, low, high);
  return {fewest, inputs_of(plan, first + size - 1, fewest, high), first,
          subkey(plan.mix_key, chunk), subkey(~key, chunk)};
}

/// When a chunk is mixed, band b takes this lane from band b ^ `band_flip`.
CAVITY_INLINE std::uint32_t band_flip(const Population& p, std::uint32_t chunk,
                                      std::uint32_t lane) {
  return shuffled_bits(lane, bits_for(tile_size), subkey(p.plan.mix_key, chunk)) &
         (p.geometry.bands - 1);
}

/// The same permutation of the lanes, by its two other bits, shares out a band's ranks among its
/// tiles. So a mixed chunk is a Latin square: each tile and each lane spans the law. That makes the
/// bias the same multiple of 1/M in a small population, whose bands have many degrees each.
template <int BandTiles, class Int>
CAVITY_INLINE Int rank_in_band(const Band& band, Int tile, Int lane) {
  const Int order = shuffled_bits(lane, bits_for(tile_size), band.chunk_key);
  const Int part = (tile ^ order >> bits_for(max_bands)) & Int(BandTiles - 1);
  const Int turn = top_bits<5>(label_of(part + Int(static_cast<std::int32_t>(band.own_key))));
  return part * Int(static_cast<int>(tile_size)) + (order ^ turn);
}

}  // namespace cavity::kernels
