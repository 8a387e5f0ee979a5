// What the files that make rows share.
#pragma once

#include "cavity/result.hpp"
#include "host/model/description.hpp"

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

}  // namespace cavity
