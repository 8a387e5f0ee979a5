// Reading numbers as people type them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cavity {

/// The pieces between any of `separators`, without the blanks and quotes around them.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

std::string lower_case(std::string_view text);

/// Empty unless all of `text` is one finite number.
std::optional<double> parse_number(std::string_view text);

/// Reads `5`, a list `5,7,10`, the integers `2:8`, or `0.20:0.25:11` for 11 points with the ends
/// included. A list may hold ranges. Throws InputError, naming `option`.
std::vector<double> parse_scan(std::string_view text, std::string_view option);

}  // namespace cavity
