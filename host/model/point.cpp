// The typed models and ensembles as named values, and grids of them.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "host/channel/tables.hpp"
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

using Given = std::initializer_list<std::pair<const char*, std::optional<double>>>;

Model named(const char* name, Given given) {
  Model model{name};
  for (const auto& [parameter, value] : given) {
    if (value) model.values[parameter] = *value;
  }
  return model;
}

std::optional<double> flag(bool set) { return set ? std::optional(1.0) : std::nullopt; }

}  // namespace

Model with(Model model, const Values& values) {
  for (const auto& [name, value] : values) model.values[name] = value;
  return model;
}

Ensemble with(Ensemble ensemble, const Values& values) {
  for (const auto& [name, value] : values) ensemble.values[name] = value;
  return ensemble;
}

Potts::operator Model() const {
  return named("potts", {{"q", q},
                         {"eps", eps},
                         {"beta", beta},
                         {"temperature", temperature},
                         {"antiferro", flag(antiferro)},
                         {"field", field}});
}

Coloring::operator Model() const { return named("coloring", {{"q", q}}); }

Ising::operator Model() const {
  Model model = named("ising", {{"beta", beta},
                                {"field", field},
                                {"antiferro", flag(antiferro)},
                                {"random-field", random_field}});
  if (couplings) model.values["couplings"] = static_cast<int>(*couplings);
  return model;
}

HardCore::operator Model() const { return named("hard-core", {{"fugacity", fugacity}}); }
Ksat::operator Model() const { return named("ksat", {{"arity", arity}, {"beta", beta}}); }
Nae::operator Model() const { return named("nae", {{"arity", arity}, {"beta", beta}}); }
Xorsat::operator Model() const { return named("xorsat", {{"arity", arity}, {"beta", beta}}); }

Ldpc::operator Model() const {
  return named("ldpc", {{"arity", arity}, {"medium", static_cast<int>(medium)}, {"noise", noise}});
}

Channel::operator Model() const {
  if (matrix.empty() == kernels.empty())
    throw InputError("channel needs one of --matrix and --kernels");
  Model model = named("channel", {{"noise", noise}});
  model.tables = matrix.empty() ? channel_tables(kernels, priors, "--kernels")
                                : channel_tables({{1, matrix}}, priors, "--matrix");
  return model;
}

BlockModel::operator Model() const {
  if (affinity.empty() && !priors.empty()) {
    throw InputError(
        "--priors needs --affinity: with --cin and --cout, unequal groups have unequal mean "
        "degrees");
  }
  Model model = named("sbm", {{"q", q}, {"cin", cin}, {"cout", cout}, {"noise", noise}});
  if (!affinity.empty()) model.tables = block_tables(affinity, priors);
  return model;
}

Children::operator Ensemble() const { return with_one("children", count); }
Degree::operator Ensemble() const { return with_one("degree", degree); }
Poisson::operator Ensemble() const { return with_one("poisson", mean); }
Alpha::operator Ensemble() const { return with_one("alpha", density); }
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
