// `random_words` for all the members of a tile at once.
#pragma once

#include <array>

#include "kernels/cpu/lanes.hpp"
#include "kernels/lanes/random.hpp"

namespace cavity::kernels::HWY_NAMESPACE {

/// A counter word lives in the low half of a 64-bit lane, where the multiplication reads it and
/// leaves the low word of its product. The high halves are ignored, so no round needs a shuffle.
class TileRandom {
 public:
  CAVITY_INLINE explicit TileRandom(const Address& address) : address_(address) {
    auto k0 = static_cast<std::uint32_t>(address.key);
    auto k1 = static_cast<std::uint32_t>(address.key >> 32);
    for (auto& key : keys_) {
      key = {hn::Set(WordTag(), k0), hn::Set(WordTag(), k1)};
      k0 += philox_increment_0;
      k1 += philox_increment_1;
    }
  }

  /// Writes at least `count` words per member, in whole blocks of four, as [draw][lane].
  CAVITY_INLINE void fill(std::uint32_t tile, int count, std::int32_t* to) const {
    for (std::uint32_t block = 0; static_cast<int>(4 * block) < count; ++block) {
      for (std::uint32_t lane = 0; lane < tile_size; lane += lane_count) {
        const auto drawn = words(tile * tile_size + lane, block);
        for (std::size_t i = 0; i < 4; ++i) drawn[i].store(to + (4 * block + i) * tile_size + lane);
      }
    }
  }

  /// One block of four words, for a vector of consecutive members.
  [[nodiscard]] CAVITY_INLINE std::array<Vector<std::int32_t>, 4> words(std::uint32_t first_member,
                                                                        std::uint32_t block) const {
    const WordTag tag;
    const Word members = hn::Add(hn::Iota(tag, 0), hn::Set(tag, first_member));
    Counter even{hn::Set(tag, static_cast<std::uint32_t>(address_.purpose)),
                 hn::Set(tag, address_.step), hn::Set(tag, block), members};
    Counter odd = even;
    odd[3] = high_half(members);
    for (const auto& key : keys_) {
      even = round(even, key);
      odd = round(odd, key);
    }
    std::array<Vector<std::int32_t>, 4> merged;
    for (std::size_t i = 0; i < 4; ++i)
      merged[i] = hn::BitCast(IntTag(), hn::OddEven(hn::DupEven(odd[i]), even[i]));
    return merged;
  }

 private:
  using Word = hn::Vec<WordTag>;
  using Counter = std::array<Word, 4>;

  CAVITY_INLINE static Word high_half(Word pair) {
    const hn::ScalableTag<std::uint64_t> wide;
    return hn::BitCast(WordTag(), hn::ShiftRight<32>(hn::BitCast(wide, pair)));
  }

  CAVITY_INLINE static Word product(Word word, std::uint32_t multiplier) {
    return hn::BitCast(WordTag(), hn::MulEven(word, hn::Set(WordTag(), multiplier)));
  }

  CAVITY_INLINE static Counter round(const Counter& c, const std::array<Word, 2>& key) {
    const Word p0 = product(c[0], philox_multiplier_0);
    const Word p1 = product(c[2], philox_multiplier_1);
    return {hn::Xor(high_half(p1), hn::Xor(c[1], key[0])), p1,
            hn::Xor(high_half(p0), hn::Xor(c[3], key[1])), p0};
  }

  Address address_;
  std::array<std::array<Word, 2>, philox_rounds> keys_;
};

}  // namespace cavity::kernels::HWY_NAMESPACE
