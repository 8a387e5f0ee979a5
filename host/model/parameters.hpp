// Looking up and checking entries of the parameter table.
#pragma once

#include <string_view>

#include "cavity/model.hpp"

namespace cavity {

inline constexpr int max_degree = 10'000;

/// With the one that only a user's rule has.
std::span<const Parameter> all_parameters();

/// Null if there is none of that name.
const Parameter* find_parameter(std::string_view name);

/// Throws InputError unless each value is in the table, belongs to `owner` and is in range.
void check_values(const Values& values, Parameter::Owner owner);
void check_values(const Model& given);

}  // namespace cavity
