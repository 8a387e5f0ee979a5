// Draws a hypergraph on SIMD lanes. The build compiles this once per instruction set.
#pragma once

#include "kernels/cpu/philox.hpp"
#include "kernels/peel/job.hpp"

namespace cavity::kernels::peel::HWY_NAMESPACE {

__attribute__((flatten)) inline void draw(const Shape& given, std::uint32_t sample,
                                          std::uint32_t* sockets) {
  namespace simd = kernels::HWY_NAMESPACE;
  const Shape shape = given;
  const simd::TileRandom random({shape.key, Purpose::sockets, sample});
  const std::uint32_t step = shape.words_per_socket();
  for (std::uint32_t first = 0; first < shape.drawn(); first += simd::lane_count) {
    const std::uint32_t lanes = lesser(simd::lane_count, shape.drawn() - first);
    std::array<std::array<std::int32_t, simd::lane_count>, 4> words;
    for (std::uint32_t j = 0; j < shape.arity; ++j) {
      const std::uint32_t at = j * step % 4;
      if (at == 0) {
        const auto drawn = random.words(first, j * step / 4);
        for (int i = 0; i < 4; ++i) drawn[i].store(words[i].data());
      }
      for (std::uint32_t lane = 0; lane < lanes; ++lane) {
        sockets[std::size_t{first + lane} * shape.arity + j] =
            shape.variable(words[at][lane], step == 2 ? words[at + 1][lane] : 0);
      }
    }
  }
}

inline constexpr CpuKernels entries{draw};

}  // namespace cavity::kernels::peel::HWY_NAMESPACE

template <cavity::kernels::InstructionSet Set>
const cavity::kernels::peel::CpuKernels* cavity::kernels::peel::cpu_kernels() {
  return &HWY_NAMESPACE::entries;
}
