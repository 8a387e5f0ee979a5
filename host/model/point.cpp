// The typed models and ensembles as named values, and grids of them.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "host/model/parameters.hpp"

namespace cavity {
namespace {

Ensemble with_one(const std::string& name, std::optional<double> value) {
  if (value) return {.values = {{name, *value}}};
  return {.unknown = name};
}

bool of_ensemble(std::string_view name) {
  const Parameter* parameter = find_parameter(name);
  return parameter != nullptr && parameter->owner == Parameter::Owner::ensemble;
}

}  // namespace

Potts::operator Model() const {
  Model model{"potts", {{"q", q}}};
  if (eps) model.values["eps"] = *eps;
  if (beta) model.values["beta"] = *beta;
  if (temperature) model.values["temperature"] = *temperature;
  if (antiferro) model.values["antiferro"] = 1;
  return model;
}

Coloring::operator Model() const { return {"coloring", {{"q", q}}}; }
Children::operator Ensemble() const { return with_one("children", count); }
Degree::operator Ensemble() const { return with_one("degree", degree); }
Poisson::operator Ensemble() const { return with_one("poisson", mean); }
Degrees::operator Ensemble() const { return {.degrees = law}; }
Offspring::operator Ensemble() const { return {.offspring = law}; }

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
          fmt::format("--{} makes a scan of more than {} points; split it", name, max_scan_points));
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
