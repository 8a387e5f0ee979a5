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

/// A tile is so many consecutive members, with one in each lane of a CUDA warp.
inline constexpr std::uint32_t tile_size = 32;

/// Every use of random numbers. No two share a counter.
enum class Purpose : std::uint8_t {
  start,
  update,
  measure,
  selection,
  slots,
  step,
  windows,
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

/// A bijection of the words, after which each bit depends on all of them.
template <class Int>
CAVITY_INLINE Int scrambled(Int word) {
  word = wrapped_product(word ^ top_bits<16>(word), 0x7FEB352D);
  return word ^ top_bits<16>(word);
}

/// A different word for each number, with no pattern in those of consecutive numbers.
template <class Int>
CAVITY_INLINE Int label_of(Int number) {
  return scrambled(wrapped_product(number, static_cast<std::int32_t>(philox_increment_0)));
}

/// One of many unrelated keys that come from one random word.
CAVITY_INLINE std::uint32_t subkey(std::uint32_t key, std::uint32_t number) {
  return static_cast<std::uint32_t>(
      scrambled(static_cast<std::int32_t>(key + number * philox_increment_1)));
}

/// One random word for every member: slope × label + offset, modulo 2³². With both drawn by Philox,
/// a member's words from different lines are independent, and so are the leading bits of two
/// members' words from one line. The variance of a mean depends on nothing more.
///
/// Members' own numbers would not do as labels. Siblings lie at fixed distances, so their words
/// would differ by a constant that the whole population shares, and that noise would not average
/// out.
struct alignas(8) Line {
  std::int32_t slope;
  std::int32_t offset;

  template <class Int>
  [[nodiscard]] CAVITY_INLINE Int at(Int label) const {
    return wrapped_product(label, slope) + Int(offset);
  }
};

/// A permutation of the numbers of so many bits, chosen by a random key.
template <class Int>
CAVITY_INLINE Int shuffled_bits(Int number, int bits, std::uint32_t key) {
  CAVITY_UNROLL
  for (std::uint32_t round = 0; round < 3; ++round) {
    const auto word = static_cast<std::int32_t>(subkey(key, round));
    number = (number * Int(word | 1) + Int(word >> 8)) & Int((1 << bits) - 1);
    number = number ^ number >> greater(bits / 2, 1);
  }
  return number;
}

/// A permutation of the numbers below `count`: that one, repeated until the result is in range.
CAVITY_INLINE std::uint32_t shuffled(std::uint32_t number, std::uint32_t count, std::uint32_t key) {
  number = shuffled_bits(number, bits_for(count), key);
  while (number >= count) number = shuffled_bits(number, bits_for(count), key);
  return number;
}

}  // namespace cavity::kernels
