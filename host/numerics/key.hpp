// Names for streams of random numbers, built from what a run is and never from when it ran.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <string_view>

#include "kernels/lanes/random.hpp"

namespace cavity {

class Key {
 public:
  Key() = default;
  explicit Key(std::uint64_t bits) : bits_(bits) {}

  [[nodiscard]] std::uint64_t bits() const { return bits_; }

  template <std::integral Integer>
  [[nodiscard]] Key with(Integer number) const {
    const auto wide = static_cast<std::uint64_t>(number);
    const kernels::Words words = kernels::philox(
        {static_cast<std::uint32_t>(wide), static_cast<std::uint32_t>(wide >> 32), ~0U, ~0U},
        bits_);
    return Key(std::uint64_t{words[0]} << 32 | words[1]);
  }

  /// Adding 0 makes the two zeros one.
  [[nodiscard]] Key with(double number) const {
    return with(std::bit_cast<std::uint64_t>(number + 0.0));
  }

  [[nodiscard]] Key with(std::string_view text) const {
    Key key = with(text.size());
    for (const char letter : text) key = key.with(static_cast<unsigned char>(letter));
    return key;
  }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace cavity
