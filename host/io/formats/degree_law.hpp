// The degree laws that are supported.
#pragma once

#include "cavity/model.hpp"

namespace cavity {

inline constexpr int max_degree = 10'000;

double total(const DegreeLaw& law);
/// Throws InputError, naming `source`, unless this is a law on the degrees up to that.
void check_degree_law(const DegreeLaw& law, std::string_view source);

}  // namespace cavity
