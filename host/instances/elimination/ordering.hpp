// An order in which to eliminate variables that keeps the tables small.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "host/numerics/graph/structure.hpp"

namespace cavity {

/// Variables with one state take no part. Throws InputError if no order is found whose tables fit.
std::vector<std::uint32_t> elimination_order(
    const std::vector<int>& states, const std::vector<std::span<const std::uint32_t>>& scopes);

/// Refuses in linear time a large instance that is far too wide, as most random ones are.
void check_width(const Scopes& scopes, const std::function<bool(std::uint32_t)>& is_free);

[[noreturn]] void refuse_width();

}  // namespace cavity
