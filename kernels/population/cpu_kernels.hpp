// The population kernels on SIMD lanes. `cavity_add_rule` compiles this once per instruction set.
#pragma once

#include <hwy/cache_control.h>

#include <array>

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/cpu_access.hpp"
#include "kernels/population/cpu_chunk.hpp"
#include "kernels/population/steering.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

// Flattening leaves no shared inline function behind for the linker to use on a lesser CPU.
template <class Rule>
__attribute__((flatten)) void start_chunks(const Population& p, std::uint32_t first,
                                           std::uint32_t last) {
  using One = Vectors<Rule, 1>;
  const std::uint32_t size = p.geometry.chunk_size();
  for (std::uint32_t number = first * size; number < last * size; number += lane_count) {
    for (int part = 0; part < p.shape.parts; ++part) {
      typename One::Part member;
      start_part<Rule, One>(p, One::numbers(number), part, member);
      for (std::uint32_t buffer = 0; buffer < 2; ++buffer) {
        float* tile = p.tile(buffer, number / tile_size, p.shape.floats());
        One::store(p.shape.width, member,
                   tile + part * p.shape.width * row_floats + number % tile_size);
      }
    }
  }
}

/// One step of one population.
template <class Rule, bool Plain>
class Sweep {
 public:
  CAVITY_INLINE Sweep(const Population& p, std::uint32_t step, Scratch scratch)
      : p_(p),
        constants_(constants_of<Rule>(p)),
        rotation_(Rule::width(constants_)),
        scratch_(scratch),
        step_(step),
        summed_(p.plan.summed),
        lowest_window_(lowest_slot<Rule>(p) >> p.geometry.window_bits),
        common_windows_(windows_for(p.plan.inputs[p.geometry.bands - 1])),
        mix_(p.plan.irregular),
        prefetch_(exceeds(cached_bytes) && floats() <= prefetched_floats),
        // Less than a cache line at a time would overflow the write-combining buffers.
        stream_(lane_count == line_floats && !Bundled<Rule> && !mix_ && !p.plan.selects &&
                exceeds(streamed_bytes)) {}

  CAVITY_INLINE void update(std::uint32_t chunk) {  // NOLINT(*-complexity): a nest of plain loops
    const int bands = p_.geometry.bands;
    const Band top = band_of(p_, chunk, bands - 1, band_tiles);
    open_windows(chunk, windows_for(top.most));
    float* place = p_.tile(step_ + 1, chunk * p_.geometry.tiles, floats());
    float* output = mix_ ? scratch_.output : place;
    std::array<ChunkSum, most_summed> totals;
    for (int band = 0; band < bands; ++band) {
      const Band degrees = band + 1 < bands ? band_of(p_, chunk, band, band_tiles) : top;
      for (std::uint32_t lane = 0; lane < tile_size; lane += Lanes::lanes) {
        std::array<typename Lanes::Float, most_summed> sums;
        for (auto& sum : sums) sum = 0.0F;
#pragma GCC unroll 1
        for (std::uint32_t tile = band * band_tiles; tile < (band + 1U) * band_tiles; ++tile) {
          const std::ptrdiff_t offset = tile * floats() * row_floats + lane;
          if (prefetch_ && lane % line_floats == 0) fetch_ahead(chunk, tile, lane);
          Access<Rule, together> access{{},
                                        p_,
                                        constants_,
                                        rotation_,
                                        scratch_.tiles,
                                        place + offset,
                                        output + offset,
                                        chunk * p_.geometry.chunk_size(),
                                        tile,
                                        lane,
                                        stream_};
          Source<Rule, Access<Rule, together>, Plain> source(p_, constants_, step_, degrees,
                                                             access);
          Sums<Rule, Lanes> own;
          run_stage<Rule>(constants_, step_, source, own);
          for (int i = 0; i < most_summed; ++i) sums[i] = sums[i] + own[i];
        }
        for (int i = 0; i < most_summed; ++i) {
          for (int j = 0; j < together; ++j) totals[i].add(band, lane + j * lane_count, sums[i][j]);
        }
      }
    }
    for (int i = 0; i < summed_; ++i) p_.put_sum(step_, i, chunk, totals[i].total(bands));
    if constexpr (Bundled<Rule>) sum_moments(p_, chunk, output);
    if (mix_) mix_bands(p_, chunk, band_tiles * floats(), output, place);
  }

  CAVITY_INLINE void finish() const {
    if (stream_) hwy::FlushStream();
  }

 private:
  static constexpr int band_tiles = Tiling<Rule>::band_tiles;
  /// One vector's operations wait too long for each other, and two have to fit in the registers.
  static constexpr int together = Plain && Tiling<Rule>::footprint <= 6 ? 2 : 1;
  using Lanes = Vectors<Rule, together>;
  static constexpr int most_summed = sums_taken<Rule>(Plain);
  static constexpr std::uint32_t line_floats = 16;
  /// A larger buffer is not in the second-level cache.
  static constexpr std::size_t cached_bytes = std::size_t{512} << 10;
  /// Two larger ones are in no cache, and writing past it spares the read of what is overwritten.
  static constexpr std::size_t streamed_bytes = std::size_t{16} << 20;
  /// The hardware fetches a longer tile ahead by itself.
  static constexpr int prefetched_floats = 64;

  [[nodiscard]] CAVITY_INLINE int floats() const { return floats_of<Rule>(p_, constants_); }
  [[nodiscard]] CAVITY_INLINE bool exceeds(std::size_t bytes) const {
    return sizeof(float) * p_.members * floats() > bytes;
  }
  [[nodiscard]] CAVITY_INLINE int windows_for(int inputs) const {
    return p_.geometry.windows(p_.geometry.first_slot + inputs * fan_of<Rule>(p_));
  }

  CAVITY_INLINE void open_windows(std::uint32_t chunk, int count) {
    const std::uint32_t tiles = p_.geometry.tiles;
    float* message = scratch_.messages;
    for (int window = lowest_window_; window < count; ++window) {
      const float** table = scratch_.tiles + std::size_t{tiles} * window;
      for (std::uint32_t tile = 0; tile < tiles; ++tile)
        table[tile] = p_.tile(step_, source_of(p_, chunk, window, tile), floats());
      if constexpr (Sending<Rule>) {
        if (window < windows_for(0)) continue;
        for (std::uint32_t tile = 0; tile < tiles; ++tile) {
          send_tile(window, (chunk * tiles + tile) * tile_size, table[tile], message);
          table[tile] = message;
          message += (floats() + (rotates_late<Rule> ? 1 : 0)) * row_floats;
        }
      }
    }
  }

  CAVITY_INLINE void send_tile(int window, std::uint32_t number, const float* from, float* to) {
#pragma GCC unroll 1
    for (std::uint32_t lane = 0; lane < tile_size; lane += Lanes::lanes) {
      const int width = Rule::width(constants_);
      typename Lanes::Part member;
      Lanes::load(width, from + lane, member);
      const auto places =
          send<Rule, Lanes>(p_, constants_, window, Lanes::numbers(number + lane), member);
      if constexpr (rotates_late<Rule>) {
        for (int i = 0; i < together; ++i)
          from_bits(Int(width) - places[i]).store(to + width * row_floats + lane + i * lane_count);
      } else {
        rotate(member, width, places, 1);
      }
      Lanes::store(width, member, to + lane);
    }
  }

  /// Each vector asks for its share of what the next chunk reads and writes. In one burst, the
  /// requests would overflow the queue and stall the arithmetic.
  CAVITY_INLINE void fetch_ahead(std::uint32_t chunk, std::uint32_t tile,
                                 std::uint32_t lane) const {
    if (chunk + 1 == p_.geometry.chunks) return;
    for (int window = lowest_window_; window < common_windows_; ++window) {
      const float* from = p_.tile(step_, source_of(p_, chunk + 1, window, tile), floats()) + lane;
      fetch_rows(from);
    }
    if (stream_) return;
    fetch_rows(p_.tile(step_ + 1, (chunk + 1) * p_.geometry.tiles + tile, floats()) + lane);
  }

  CAVITY_INLINE void fetch_rows(const float* first) const {
    for (int x = 0; x < floats(); ++x) {
      for (std::uint32_t lane = 0; lane < Lanes::lanes; lane += line_floats)
        __builtin_prefetch(first + x * row_floats + lane, 0, 2);
    }
  }

  // Copies, so that the compiler knows that no store to a buffer changes them.
  const Population p_;
  const typename Rule::Constants constants_;
  const Rotation<Rule> rotation_;
  Scratch scratch_;
  std::uint32_t step_;
  int summed_;
  int lowest_window_;
  int common_windows_;  ///< those that every chunk has
  bool mix_;
  bool prefetch_;
  bool stream_;
};

template <class Rule, bool Plain>
__attribute__((flatten, noinline)) void sweep(const Population& p, std::uint32_t step,
                                              std::uint32_t first, std::uint32_t last,
                                              Scratch scratch) {
  Sweep<Rule, Plain> chunks(p, step, scratch);
  for (std::uint32_t chunk = first; chunk < last; ++chunk) chunks.update(chunk);
  chunks.finish();
}

template <class Rule>
void update_chunks(const Population& p, std::uint32_t step, std::uint32_t first, std::uint32_t last,
                   Scratch scratch) {
  if constexpr (Tiling<Rule>::has_plain_code) {
    if (p.plan.plain()) return sweep<Rule, true>(p, step, first, last, scratch);
  }
  sweep<Rule, false>(p, step, first, last, scratch);
}

template <class Rule>
__attribute__((flatten)) void advance(Population& p, std::uint32_t next, const double* means) {
  advance_to<Rule>(p, next, means, OneThread());
}

template <class List>
struct Table;

template <class... Rules>
struct Table<Variants<Rules...>> {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): std::array::data would be a shared inline function
  static constexpr CpuKernels entries[]{
      {start_chunks<Rules>, update_chunks<Rules>, advance<Rules>}...};
};

}  // namespace cavity::kernels::HWY_NAMESPACE

template <class List, cavity::kernels::InstructionSet Set>
const cavity::kernels::CpuKernels* cavity::kernels::cpu_kernels() {
  return HWY_NAMESPACE::Table<List>::entries;
}
