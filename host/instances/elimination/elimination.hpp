// Sums a product of tables over all its variables, and gives each table's marginal.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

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

}  // namespace cavity
