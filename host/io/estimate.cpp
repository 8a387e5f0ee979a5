#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "cavity/result.hpp"

namespace cavity {

std::string to_string(const Estimate& estimate) {
  constexpr int most_decimals = 9;
  if (estimate.error <= 0) return fmt::format("{:.9g}", estimate.value);
  // The error is shown as a whole number from 2 to 19.
  const int decimals =
      std::clamp(static_cast<int>(std::ceil(std::log10(1.95 / estimate.error))), 0, most_decimals);
  const double scale = std::pow(10.0, decimals);
  // Adding 0 turns a rounded −0 into 0.
  return fmt::format("{:.{}f}({:.0f})", std::round(estimate.value * scale) / scale + 0.0, decimals,
                     std::max(1.0, estimate.error * scale));
}

std::ostream& operator<<(std::ostream& out, const Estimate& estimate) {
  return out << to_string(estimate);
}

}  // namespace cavity
