// One piece of a sweep on SIMD lanes. The build compiles this once per instruction set.
#pragma once

#include "kernels/bp/cpu_lanes.hpp"
#include "kernels/bp/dispatch.hpp"
#include "kernels/bp/job.hpp"

namespace cavity::kernels::bp::HWY_NAMESPACE {

// Flattening leaves no shared inline function behind for the linker to use on a lesser CPU.
template <class Rule, class Real>
__attribute__((flatten, noinline)) void sweep_tiles(const View<Real>& shared, const Piece& piece) {
  using Wide =
      std::conditional_t<Rule::in_registers && HWY_LANES(float) >= 8, TwinLanes<Real>, Lanes<Real>>;
  using Value = typename Wide::Value;
  constexpr std::uint32_t lanes = Wide::count;
  // Copies, so that the compiler knows that no store to a buffer changes them.
  const View<Real> view = shared;
  const Group group = view.groups[piece.group];
  const Value zero(Real{0});
  std::array<LaneTally<Value>, tile_nodes / lanes> tallies;
  for (auto& tally : tallies) tally = {zero, zero, zero, zero};
  for (std::uint32_t tile = piece.first_tile; tile < piece.first_tile + piece.tiles; ++tile) {
    const std::uint32_t items = lesser(tile_nodes, group.count - tile * tile_nodes)
                                << view.set_bits;
    for (std::uint32_t item = 0; item < items; item += lanes) {
      Cursor<Wide> at(view, group, tile, {item, view.set_bits});
      Rule::update(at);
      at.finish(tallies[item % tile_nodes / lanes]);
    }
  }

  Tally* by_set = view.tallies + (std::size_t{piece.tally} << view.set_bits);
  for (int set = 0; set < view.sets(); ++set) by_set[set] = {};
  for (std::uint32_t first = 0; first < tile_nodes; first += lanes) {
    const LaneTally<Value>& tally = tallies[first / lanes];
    std::array<std::array<Real, lanes>, 4> values;
    const Wide plain{0, 0};
    plain.store(values[0].data(), tally.change);
    plain.store(values[1].data(), tally.visible);
    plain.store(values[2].data(), tally.agreement);
    plain.store(values[3].data(), tally.last_squares);
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
      by_set[(first + lane) & (view.sets() - 1)].add({values[0][lane], values[1][lane],
                                                      static_cast<std::int64_t>(values[2][lane]),
                                                      static_cast<std::int64_t>(values[3][lane])});
    }
  }
}

template <class Real>
void sweep_piece(const View<Real>& view, const Piece& piece) {
  with_rule(view.groups[piece.group], [&]<class Rule>(Rule) { sweep_tiles<Rule>(view, piece); });
}

inline constexpr CpuKernels entries{sweep_piece<float>, sweep_piece<double>};

}  // namespace cavity::kernels::bp::HWY_NAMESPACE

template <cavity::kernels::InstructionSet Set>
const cavity::kernels::bp::CpuKernels* cavity::kernels::bp::cpu_kernels() {
  return &HWY_NAMESPACE::entries;
}
