// The alphabet sizes whose loops are unrolled at compile time.
#pragma once

#include "kernels/population/compiled_rule.hpp"

namespace cavity::kernels {

/// The extent of the variant that reads q at run time, and the largest q it takes.
inline constexpr int any_alphabet = 0;
inline constexpr int max_alphabet = 128;

template <template <int> class Rule>
using ForAlphabets =
    Variants<Rule<2>, Rule<3>, Rule<4>, Rule<5>, Rule<6>, Rule<7>, Rule<8>, Rule<10>, Rule<15>,
             Rule<12>, Rule<16>, Rule<22>, Rule<32>, Rule<48>, Rule<64>, Rule<any_alphabet>>;

/// The least alphabet that an extent of that list serves. A range is narrow enough that its least
/// does not cost much more than code of its own would.
constexpr int narrowest_alphabet(int extent) {
  int least = 9;
  for (const int most : {12, 16, 22, 32, 48, 64}) {
    if (extent == most) return least;
    least = most + 1;
  }
  return extent == any_alphabet ? least : extent;
}

}  // namespace cavity::kernels
