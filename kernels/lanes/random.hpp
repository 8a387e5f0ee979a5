// Random numbers are addressed, not streamed: Philox4x32-10 of a key and a counter.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/lanes/scalar.hpp"

#ifdef __CUDACC__
#include <vector_types.h>
// After vector_types.h, which it needs and does not include.
#include <curand_philox4x32_x.h>
#endif

namespace cavity::kernels {

/// A tile of consecutive outputs reads consecutive inputs. It is one CUDA warp.
inline constexpr std::uint32_t tile_size = 32;

/// Every use of random numbers. No two share a counter.
enum class Purpose : std::uint8_t {
  start,
  update,
  measure,
  selection,
  slots,
  step,
  ranks,
  move,
  sockets
};

/// With a member and a block number, this names four random words.
struct Address {
  std::uint64_t key;
  Purpose purpose;
  std::uint32_t step;
};

using Words = std::array<std::uint32_t, 4>;

inline constexpr std::uint32_t philox_multiplier_0 = 0xD2511F53;
inline constexpr std::uint32_t philox_multiplier_1 = 0xCD9E8D57;
inline constexpr std::uint32_t philox_increment_0 = 0x9E3779B9;
inline constexpr std::uint32_t philox_increment_1 = 0xBB67AE85;
inline constexpr int philox_rounds = 10;

CAVITY_INLINE Words philox(Words c, std::uint64_t key) {
  auto k0 = static_cast<std::uint32_t>(key);
  auto k1 = static_cast<std::uint32_t>(key >> 32);
#ifdef __CUDA_ARCH__
  const uint4 words = curand_Philox4x32_10({c[0], c[1], c[2], c[3]}, {k0, k1});
  return {words.x, words.y, words.z, words.w};
#else
  for (int round = 0; round < philox_rounds; ++round) {
    const std::uint64_t p0 = std::uint64_t{philox_multiplier_0} * c[0];
    const std::uint64_t p1 = std::uint64_t{philox_multiplier_1} * c[2];
    c = {static_cast<std::uint32_t>(p1 >> 32) ^ c[1] ^ k0, static_cast<std::uint32_t>(p1),
         static_cast<std::uint32_t>(p0 >> 32) ^ c[3] ^ k1, static_cast<std::uint32_t>(p0)};
    k0 += philox_increment_0;
    k1 += philox_increment_1;
  }
  return c;
#endif
}

CAVITY_INLINE Words random_words(const Address& address, std::uint32_t member,
                                 std::uint32_t block) {
  return philox({static_cast<std::uint32_t>(address.purpose), address.step, block, member},
                address.key);
}

}  // namespace cavity::kernels
