// The typed models and ensembles as named values, and grids of them.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "host/models/parameters.hpp"

namespace cavity {
namespace {

Ensemble sized(Ensemble ensemble, std::optional<std::int64_t> n) {
  if (n) ensemble.values["n"] = static_cast<double>(*n);
  return ensemble;
}

Ensemble with_one(const std::string& name, std::optional<double> value) {
  if (value) return {.values = {{name, *value}}};
  return {.unknown = name};
}

bool of_ensemble(std::string_view name) { return find_in(ensemble_parameters(), name) != nullptr; }

}  // namespace

Model with(Model model, const Values& values) {
  for (const auto& [name, value] : values) model.values[name] = value;
  return model;
}

Ensemble with(Ensemble ensemble, const Values& values) {
  for (const auto& [name, value] : values) ensemble.values[name] = value;
  return ensemble;
}

Children::operator Ensemble() const { return with_one("children", count); }
Degree::operator Ensemble() const { return sized(with_one("degree", degree), n); }
Poisson::operator Ensemble() const { return sized(with_one("poisson", mean), n); }
Alpha::operator Ensemble() const { return sized(with_one("alpha", density), n); }
Degrees::operator Ensemble() const { return sized({.degrees = law}, n); }
Offspring::operator Ensemble() const { return sized({.offspring = law}, n); }

void Point::set(std::string_view name, double value) {
  (of_ensemble(name) ? ensemble.values : model.values)[std::string(name)] = value;
}

std::optional<double> Point::get(std::string_view name) const {
  const Values& values = of_ensemble(name) ? ensemble.values : model.values;
  const auto found = values.find(name);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Point> scan(const Point& base, std::span<const ScanAxis> axes) {
  std::vector<Point> points{base};
  for (const auto& [name, values] : axes) {
    if (points.size() * values.size() > max_scan_points) {
      throw InputError(
          fmt::format("`{}` makes a scan of more than {} points; split it", name, max_scan_points));
    }
    std::vector<Point> grown;
    for (const Point& point : points) {
      for (const double value : values) grown.emplace_back(point).set(name, value);
    }
    points = std::move(grown);
  }
  return points;
}

}  // namespace cavity
