// What the files that make rows share.
#pragma once

#include "cavity/result.hpp"
#include "host/models/description.hpp"

namespace cavity {

inline Row operator+(Row row, const Row& more) {
  row.insert(row.end(), more.begin(), more.end());
  return row;
}

template <class Number>
Cell cell_of(const std::optional<Number>& value) {
  return value ? Cell(*value) : Cell();
}

inline Row density_column(const Point& point, const std::optional<Estimate>& density) {
  return sites_of(point.model) == Sites::particles ? Row{{"density", density}} : Row{};
}

template <class Enum, std::size_t Count>
std::string name_of(Enum value, const std::array<const char*, Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

}  // namespace cavity
