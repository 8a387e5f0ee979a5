#include "host/io/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"

namespace cavity {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view padding = " \t\r\"";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

/// The number that a person would have typed, so that a row is the same alone and in a range.
double tidy(double value) { return parse_number(fmt::format("{:.14g}", value)).value_or(value); }

void append_range(const std::vector<double>& parts, std::string_view item, std::string_view option,
                  std::vector<double>& values) {
  const double first = parts[0];
  const double last = parts[1];
  const bool counted = parts.size() == 3;
  const double count = counted ? parts[2] : std::abs(last - first) + 1;
  if (!counted && (first != std::floor(first) || last != std::floor(last))) {
    throw InputError(
        fmt::format("{}: '{}' needs a number of points, as in {}:11", option, item, item));
  }
  const double least = first == last ? 1 : 2;
  const auto room = static_cast<double>(max_scan_points - std::min(values.size(), max_scan_points));
  if (count != std::floor(count) || count < least || count > room) {
    throw InputError(fmt::format("{}: '{}' must have a whole number of points, from 2 to {}",
                                 option, item, max_scan_points));
  }
  for (int i = 0; i < count - 1; ++i) {
    values.push_back(i == 0 ? first : tidy((first * (count - 1 - i) + last * i) / (count - 1)));
  }
  values.push_back(last);
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lower;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::vector<double> parse_scan(std::string_view text, std::string_view option) {
  std::vector<double> values;
  for (const std::string_view item : split(text, ",")) {
    std::vector<double> parts;
    for (const std::string_view part : split(item, ":")) {
      const std::optional<double> number = parse_number(part);
      if (!number || parts.size() == 3) {
        throw InputError(fmt::format(
            "{} takes a finite number, a list such as 5,7,10 or a range such as 0.2:0.3:11, not "
            "'{}'",
            option, text));
      }
      parts.push_back(*number);
    }
    if (parts.size() == 1) {
      values.push_back(parts.front());
    } else {
      append_range(parts, item, option, values);
    }
  }
  return values;
}

}  // namespace cavity
