// What SIMD lanes do with a chunk once it is computed, whatever the rule: sum it, in the order of
// cuda_chunk.hpp, and mix its bands.
#pragma once

#include <array>

#include "kernels/population/cpu_rotation.hpp"
#include "kernels/population/plan.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

/// One observable of a chunk. Each band adds its tiles in float, and the rest is in double.
class ChunkSum {
 public:
  CAVITY_INLINE void add(int band, std::uint32_t lane, Float sum) {
    sum.store(&bands_[band][lane]);
  }

  /// Over the bands, and then in the order of a warp's shuffles.
  [[nodiscard]] __attribute__((flatten, noinline)) double total(int bands) const {
    std::array<double, tile_size> sums;
    for (std::uint32_t lane = 0; lane < tile_size; ++lane) sums[lane] = bands_[0][lane];
    for (int band = 1; band < bands; ++band) {
      for (std::uint32_t lane = 0; lane < tile_size; ++lane) sums[lane] += bands_[band][lane];
    }
#pragma GCC unroll 5
    for (std::uint32_t half = tile_size / 2; half > 0; half /= 2) {
      for (std::uint32_t lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
    }
    return sums[0];
  }

 private:
  alignas(64) std::array<std::array<float, tile_size>, max_bands> bands_;
};

/// Of a bundle: over the parts and tiles in float, and then over the lanes.
CAVITY_INLINE void sum_moments(const Population& p, std::uint32_t chunk, const float* members) {
  const int width = p.shape.width;
  int index = p.observables;
  for (int a = 0; a < width; ++a) {
    for (int b = 0; b <= a; ++b) {
      std::array<Float, tile_size / lane_count> totals;
      for (Float& total : totals) total = 0.0F;
      const float* part = members;
      for (std::uint32_t left = p.geometry.tiles * p.shape.parts; left > 0; --left) {
        for (std::size_t i = 0; i < totals.size(); ++i) {
          totals[i] = totals[i] + Float::load(part + a * row_floats + i * lane_count) *
                                      Float::load(part + b * row_floats + i * lane_count);
        }
        part += width * row_floats;
      }
      ChunkSum sum;
      for (std::uint32_t i = 0; i < totals.size(); ++i) sum.add(0, i * lane_count, totals[i]);
      p.sums_of(index++)[chunk] = sum.total(1);
    }
  }
}

/// A round of exchanges for each bit of the lanes' `flips`.
template <int Bands>
CAVITY_INLINE void mix_rows(const std::int32_t* flips, int rows, const float* from, float* to) {
  const std::ptrdiff_t band_floats = rows * row_floats;
  for (std::ptrdiff_t at = 0; at < band_floats; at += lane_count) {
    const Int flip = Int::load(flips + at % row_floats);
    std::array<Float, Bands> v;
    for (int band = 0; band < Bands; ++band) v[band] = Float::load(from + band * band_floats + at);
#pragma GCC unroll 3
    for (int bit = 1; bit < Bands; bit *= 2) {
      const Mask moves = (flip & Int(bit)) > Int(0);
      const std::array<Float, Bands> before = v;
      for (int band = 0; band < Bands; ++band)
        v[band] = select(moves, before[band ^ bit], before[band]);
    }
    for (int band = 0; band < Bands; ++band) v[band].store(to + band * band_floats + at);
  }
}

/// A band has `rows` rows: the components of all its tiles.
CAVITY_INLINE void mix_bands(const Population& p, std::uint32_t chunk, int rows, const float* from,
                             float* to) {
  std::array<std::int32_t, tile_size> flips;
  for (std::uint32_t lane = 0; lane < tile_size; ++lane)
    flips[lane] = static_cast<std::int32_t>(band_flip(p, chunk, lane));
  if (p.geometry.bands == 2) mix_rows<2>(flips.data(), rows, from, to);
  if (p.geometry.bands == 4) mix_rows<4>(flips.data(), rows, from, to);
  if (p.geometry.bands == max_bands) mix_rows<max_bands>(flips.data(), rows, from, to);
}

}  // namespace cavity::kernels::HWY_NAMESPACE
