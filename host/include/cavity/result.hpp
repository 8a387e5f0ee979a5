// Numbers with error bars, and the flat row that every output format is written from.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "cavity/model.hpp"

namespace cavity {

/// A value and its standard error.
struct Estimate {
  double value = 0;
  double error = 0;

  bool operator==(const Estimate&) const = default;
};

/// As in `0.99099(1)`. An error whose first digit is 1 keeps two.
std::string to_string(const Estimate& estimate);
std::ostream& operator<<(std::ostream& out, const Estimate& estimate);

enum class Status : std::uint8_t { ok, not_converged, interrupted, contradiction };
std::string to_string(Status status);

/// Empty where it does not apply. An estimate, even an empty one, fills `x` and `x_err`.
using Cell = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string,
                          std::optional<Estimate>>;
using Row = std::vector<std::pair<std::string, Cell>>;

/// The model's name, then the parameters under their option names.
Row to_row(const Point& point);

}  // namespace cavity
