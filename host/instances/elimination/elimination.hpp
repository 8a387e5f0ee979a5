// Sums a product of tables over all its variables, and gives each table's marginal.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>
#include "host/numerics/graph/structure.hpp"

namespace cavity {

/// The last variable's state changes fastest. A variable may be in the scope twice.
struct LogTable {
  std::vector<std::uint32_t> scope;
  std::vector<double> logs;
  std::vector<double> marginal{};
};

struct Eliminated {
  double log_z;
  int width;
};

/// `observed` has a state or −1 for each variable. Fills the marginals, unless log Z is −∞.
/// Throws InputError if the width is too large. Empty if it was cancelled.
std::optional<Eliminated> eliminate(const std::vector<int>& states,
                                    const std::vector<int>& observed, std::vector<LogTable>& tables,
                                    const std::function<bool()>& cancelled);

/// Variables with one state take no part. Throws InputError if no order is found whose tables fit.
std::vector<std::uint32_t> elimination_order(
    const std::vector<int>& states, const std::vector<std::span<const std::uint32_t>>& scopes);

/// Refuses in linear time a large instance that is far too wide, as most random ones are.
void check_width(const Scopes& scopes, const std::function<bool(std::uint32_t)>& is_free);

[[noreturn]] void refuse_width();

}  // namespace cavity
