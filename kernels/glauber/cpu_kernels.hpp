// Glauber updates and tallies on SIMD lanes. The build compiles this once per instruction set.
#pragma once

#include "kernels/cpu/philox.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/glauber/tally.hpp"

namespace cavity::kernels::glauber::HWY_NAMESPACE {

namespace simd = kernels::HWY_NAMESPACE;

/// A vector of columns.
struct Columns : simd::SimdLanes {
  const simd::TileRandom* random;
  std::uint32_t first;

  template <class T>
  CAVITY_INLINE simd::Vector<T> load(const T* row) const {
    return simd::Vector<T>::load(row + first);
  }
  CAVITY_INLINE Int load_partner(const std::int32_t* row) const {
    return simd::hn::Reverse2(simd::IntTag(), load(row).raw);
  }
  template <class T>
  CAVITY_INLINE void store(T* row, simd::Vector<T> value) const {
    value.store(row + first);
  }
  [[nodiscard]] CAVITY_INLINE std::array<Int, 4> words(std::uint32_t vertex, int block) const {
    return random->words(block * max_columns + first, vertex);
  }
};

// Flattening leaves no shared inline function behind for the linker to use on a lesser CPU.
template <Move Kind>
__attribute__((flatten, noinline)) void update_as(const View& shared, std::uint32_t sweep,
                                                  std::uint32_t begin, std::uint32_t end) {
  // A copy, so that the compiler knows that no store to a state changes it.
  const View view = shared;
  const simd::TileRandom random({view.key, Purpose::move, view.first_sweep + sweep});
  constexpr std::uint32_t ahead = 24;
  const std::uint32_t last = view.first[end];
  for (std::uint32_t vertex = begin; vertex < end; ++vertex) {
    const std::uint32_t stop = lesser(view.first[vertex + 1] + ahead, last);
    for (std::uint32_t socket = view.first[vertex] + ahead; socket < stop; ++socket)
      __builtin_prefetch(view.states + view.row(view.neighbors[socket] & ~negative_bit));
    for (std::uint32_t column = 0; column < view.columns; column += simd::lane_count)
      update_vertex<Kind>(view, Columns{{}, &random, column}, vertex);
  }
}

__attribute__((flatten)) inline void update(const View& view, std::uint32_t sweep,
                                            std::uint32_t begin, std::uint32_t end) {
  const Move move = move_of(view.model);
  if (move == Move::packed) update_as<Move::packed>(view, sweep, begin, end);
  if (move == Move::heat_bath) update_as<Move::heat_bath>(view, sweep, begin, end);
  if (move == Move::metropolis) update_as<Move::metropolis>(view, sweep, begin, end);
}

__attribute__((flatten)) inline void tally(const View& shared, std::uint32_t sweep,
                                           std::uint32_t piece) {
  const View view = shared;
  for (std::uint32_t column = 0; column < view.columns; column += simd::lane_count) {
    const Columns at{{}, nullptr, column};
    const PieceTally<Columns> sums(view, at, sweep, piece);
    for (int which = 0; which < view.model.fields(); ++which) sums.sum(which);
  }
}

inline constexpr CpuKernels entries{simd::lane_count, update, tally};

}  // namespace cavity::kernels::glauber::HWY_NAMESPACE

template <cavity::kernels::InstructionSet Set>
const cavity::kernels::glauber::CpuKernels* cavity::kernels::glauber::cpu_kernels() {
  return &HWY_NAMESPACE::entries;
}
