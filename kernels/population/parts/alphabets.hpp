// The alphabet sizes whose loops are unrolled at compile time.
#pragma once

#include "kernels/population/compiled_rule.hpp"

namespace cavity::kernels {

/// The extent of the variant that reads q at run time, and the largest q it takes.
inline constexpr int any_alphabet = 0;
inline constexpr int max_alphabet = 128;

template <template <int> class Rule>
using ForAlphabets = Variants<Rule<2>, Rule<3>, Rule<4>, Rule<5>, Rule<6>, Rule<7>, Rule<8>,
                              Rule<10>, Rule<15>, Rule<any_alphabet>>;

}  // namespace cavity::kernels
