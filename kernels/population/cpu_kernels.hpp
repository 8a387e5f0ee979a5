// The population kernels on SIMD lanes. `cavity_add_rule` compiles this once per instruction set.
#pragma once

#include <hwy/cache_control.h>

#include <array>

#include "kernels/cpu/philox.hpp"
#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/cpu_source.hpp"
#include "kernels/population/slots.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

template <class Rule>
__attribute__((flatten)) void start_chunks(const Population& p, std::uint32_t first,
                                           std::uint32_t last, Scratch scratch) {
  const auto& constants = *static_cast<const typename Rule::Constants*>(p.constants);
  const TileRandom random({p.key, Purpose::start, 0});
  for (std::uint32_t tile = first * chunk_tiles; tile < last * chunk_tiles; ++tile) {
    random.fill(tile, 1, scratch.words);
    for (std::uint32_t lane = 0; lane < tile_size; lane += lane_count) {
      const Mask informed = happens(Int::load(scratch.words + lane), p.informed_chance);
      for (int part = 0; part < p.shape.parts; ++part) {
        Member<Rule, SimdLanes> member;
        start_part<Rule, SimdLanes>(constants, informed, part, member);
        for (float* buffer : p.buffers) {
          store<Rule>(constants, member, tile * tile_size + lane,
                      buffer + p.stride() * part * p.shape.width, p.stride());
        }
      }
    }
  }
}

/// The order of a warp's shuffle reduction.
CAVITY_INLINE double sum_lanes(const std::array<float, tile_size>& lanes) {
  std::array<double, tile_size> sums;
  for (std::uint32_t lane = 0; lane < tile_size; ++lane) sums[lane] = lanes[lane];
#pragma GCC unroll 5
  for (std::uint32_t half = tile_size / 2; half > 0; half /= 2) {
    for (std::uint32_t lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
  }
  return sums[0];
}

/// One step of one population.
template <class Rule>
class Sweep {
 public:
  CAVITY_INLINE Sweep(const Population& p, std::uint32_t step, Scratch scratch)
      : p_(p),
        constants_(*static_cast<const typename Rule::Constants*>(p.constants)),
        random_({p.key, Purpose::update, step}),
        measure_random_({p.key, Purpose::measure, step}),
        selection_random_({p.key, Purpose::selection, step}),
        scratch_(scratch),
        step_(step),
        summed_(p.summed(step)),
        measure_(p.measures(step)),
        select_(p.selects(step)),
        export_(p.exporting(step)),
        prefetch_(exceeds(p, cached_bytes)),
        // Less than a cache line at a time would overflow the write-combining buffers.
        stream_(lane_count == line_floats && !select_ && exceeds(p, streamed_bytes)) {}

  CAVITY_INLINE void run(std::uint32_t first, std::uint32_t last) {
    Tile next = locate(first * chunk_tiles);
    for (std::uint32_t chunk = first; chunk < last; ++chunk) {
      for (std::uint32_t index = chunk * chunk_tiles; index < (chunk + 1) * chunk_tiles; ++index) {
        Tile tile = next;
        if (index + 1 < last * chunk_tiles) next = locate(index + 1);
        update(index, tile, next);
      }
      for (int i = 0; i < summed_; ++i) {
        p_.put_sum(step_, i, chunk, sum_lanes(totals_[i]));
        for (std::uint32_t lane = 0; lane < tile_size; lane += lane_count)
          Float(0.0F).store(&totals_[i][lane]);
      }
      if constexpr (Bundled<Rule>) sum_moments(chunk);
    }
    if (stream_) hwy::FlushStream();
  }

 private:
  /// A larger buffer is not in the second-level cache.
  static constexpr std::size_t cached_bytes = std::size_t{512} << 10;
  /// Two larger ones are in no cache, and writing past it spares the read of what is overwritten.
  static constexpr std::size_t streamed_bytes = std::size_t{16} << 20;
  static constexpr int measure_blocks = (Rule::measure_draws + 3) / 4;

  CAVITY_INLINE static bool exceeds(const Population& p, std::size_t bytes) {
    return !Bundled<Rule> && p.stride() * p.shape.width * sizeof(float) > bytes;
  }

  /// Finds a tile's inputs, one tile ahead of their use.
  CAVITY_INLINE Tile locate(std::uint32_t index) {
    const std::uint32_t member = index * tile_size;
    std::uint32_t* inputs = scratch_.inputs + std::size_t{index % 2} * p_.slot_count;
    const Ranks ranks(p_, step_, index);
    const int slots = slots_of(p_, ranks.highest());
    const bool even = p_.slots[slots - 1].first_rank <= ranks.lowest();
    std::int32_t* by_lane = ranks_[index % 2].data();
    if (!even) {
      for (std::uint32_t lane = 0; lane < tile_size; ++lane) {
        by_lane[lane] = static_cast<std::int32_t>(ranks.of(lane));
      }
    }
    constexpr bool mixes = requires { Rule::mixes; };
    for (int slot = measure_ || mixes ? 0 : neighbors * fan_of<Rule>(p_); slot < slots; ++slot) {
      inputs[slot] = first_input(p_.slots[slot], member, p_.members, p_.run_bits());
      // `Source::read_neighbor` fetches the rest, and within a run this line too.
      if (!prefetch_ || member % (1U << p_.run_bits()) != 0) continue;
      for (int x = 0; x < Rule::width(constants_); ++x)
        __builtin_prefetch(p_.buffers[step_ % 2] + x * p_.stride() + inputs[slot]);
    }
    return {member,
            slots,
            slots / fan_of<Rule>(p_) - neighbors,
            even ? slots : slots_of(p_, ranks.lowest()),
            by_lane,
            inputs,
            scratch_.words,
            measure_words_.data(),
            selection_words_.data()};
  }

  CAVITY_INLINE void update(std::uint32_t index, const Tile& tile, const Tile& next) {
    int draws = Rule::member_draws + Rule::input_draws * tile.children;
    if constexpr (requires { Rule::draws(constants_, 0, 0); }) {
      draws = Rule::draws(constants_, step_ % Rule::stages, tile.children);
    }
    random_.fill(index, draws, scratch_.words);
    if (measure_) measure_random_.fill(index, Rule::measure_draws, measure_words_.data());
    if (select_) selection_random_.fill(index, 1, selection_words_.data());
    const std::size_t stride = p_.stride();
    const float* from = p_.buffers[step_ % 2];
    float* to = p_.buffers[(step_ + 1) % 2];

    for (std::uint32_t lane = 0; lane < tile_size; lane += lane_count) {
      const std::uint32_t* ahead = prefetch_ && lane % line_floats == 0 ? next.firsts : nullptr;
      Source<Rule> source{{},     p_,    constants_, tile,     ahead,   from + lane, to,
                          stride, step_, lane,       measure_, select_, export_,     stream_};
      Sums<Rule, SimdLanes> sums;
      run_stage<Rule>(constants_, step_, source, sums);
      for (int i = 0; i < Rule::observables; ++i) {
        if (i == summed_) break;
        (Float::load(&totals_[i][lane]) + sums[i]).store(&totals_[i][lane]);
      }
    }
  }

  /// Over the chunk just written, in a warp's order: parts, then tiles, then lanes.
  CAVITY_INLINE void sum_moments(std::uint32_t chunk) const {
    const std::size_t stride = p_.stride();
    const int width = Rule::width(constants_);
    int index = p_.observables;
    for (int a = 0; a < width; ++a) {
      for (int b = 0; b <= a; ++b) {
        std::array<Float, tile_size / lane_count> totals;
        for (Float& total : totals) total = 0.0F;
        const float* part = p_.buffers[(step_ + 1) % 2] + std::size_t{chunk} * chunk_size;
        for (int left = p_.shape.parts; left > 0; --left, part += width * stride) {
          for (std::uint32_t i = 0; i < chunk_size; i += lane_count) {
            Float& total = totals[i % tile_size / lane_count];
            total = total + Float::load(part + a * stride + i) * Float::load(part + b * stride + i);
          }
        }
        std::array<float, tile_size> lanes;
        for (std::size_t i = 0; i < totals.size(); ++i) totals[i].store(&lanes[i * lane_count]);
        p_.sums_of(index++)[chunk] = sum_lanes(lanes);
      }
    }
  }

  // Copies, so that the compiler knows that no store to a buffer changes them.
  const Population p_;
  const typename Rule::Constants constants_;
  TileRandom random_;
  TileRandom measure_random_;
  TileRandom selection_random_;
  alignas(64) std::array<std::array<float, tile_size>, Rule::observables> totals_{};
  std::array<std::int32_t, std::size_t{measure_blocks} * 4 * tile_size> measure_words_;
  std::array<std::int32_t, std::size_t{4} * tile_size> selection_words_;
  std::array<std::array<std::int32_t, tile_size>, 2> ranks_;
  Scratch scratch_;
  std::uint32_t step_;
  int summed_;
  bool measure_;
  bool select_;
  bool export_;
  bool prefetch_;
  bool stream_;
};

// Flattening leaves no shared inline function behind for the linker to use on a lesser CPU.
template <class Rule>
__attribute__((flatten)) void update_chunks(const Population& p, std::uint32_t step,
                                            std::uint32_t first, std::uint32_t last,
                                            Scratch scratch) {
  Sweep<Rule>(p, step, scratch).run(first, last);
}

template <class List>
struct Table;

template <class... Rules>
struct Table<Variants<Rules...>> {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array::data would be a shared inline function
  static constexpr CpuKernels entries[]{{start_chunks<Rules>, update_chunks<Rules>}...};
};

}  // namespace cavity::kernels::HWY_NAMESPACE

template <class List, cavity::kernels::InstructionSet Set>
const cavity::kernels::CpuKernels* cavity::kernels::cpu_kernels() {
  return HWY_NAMESPACE::Table<List>::entries;
}
