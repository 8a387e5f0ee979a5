// An order in which to eliminate variables that keeps the tables small.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cavity {

/// Variables with one state take no part. Throws InputError if no order is found whose tables fit.
std::vector<std::uint32_t> elimination_order(
    const std::vector<int>& states, const std::vector<std::span<const std::uint32_t>>& scopes);

[[noreturn]] void refuse_width();

}  // namespace cavity
