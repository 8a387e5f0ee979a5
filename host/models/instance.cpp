#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"
#include "host/numerics/random.hpp"

namespace cavity {

SharedValues Disorder::couplings(std::optional<double> choice) {
  const Graph& graph = *instance->graph();
  const auto kind = static_cast<Couplings>(choice.value_or(0));
  SharedValues& shared = couplings_[choice];
  if (shared || (choice && kind == Couplings::ferro)) return shared;
  if (!choice) {
    if (instance->listing.conflicts > 0) {
      throw InputError(
          fmt::format("{} edges of the graph have two different weights. Give `multigraph` to "
                      "keep both, or `couplings` to use neither",
                      instance->listing.conflicts));
    }
    if (!std::ranges::all_of(graph.weights,
                             [](double weight) { return std::abs(weight) <= 1e9; })) {
      throw InputError(
          "a weight of the graph is not a number of at most 1e9. Give `couplings` to use none");
    }
    if (std::ranges::count(graph.weights, 1.0) < std::ssize(graph.weights))
      shared = {instance, &graph.weights};
    return shared;
  }
  Random random(key_.with("couplings"));
  std::vector<double> drawn(graph.edges.size());
  for (double& coupling : drawn) {
    coupling =
        kind == Couplings::gaussian ? random.gaussian() : std::copysign(1, random.uniform() - 0.5);
  }
  return shared = std::make_shared<std::vector<double>>(std::move(drawn));
}

SharedValues Disorder::fields(double spread) {
  if (spread == 0 && options.fields.empty()) return nullptr;
  SharedValues& shared = fields_[spread];
  if (shared) return shared;
  std::vector<double> fields = options.fields;
  fields.resize(instance->variables());
  Random random(key_.with("fields"));
  for (double& field : fields) field += spread * random.gaussian();
  return shared = std::make_shared<std::vector<double>>(std::move(fields));
}

double need(const Point& point, std::string_view name) {
  if (const std::optional<double> value = point.get(name)) return *value;
  const Parameter* known = find_parameter(point.model, name);
  throw InputError(fmt::format("`{}` is needed. {}", name, known != nullptr ? known->help : ""));
}

std::optional<double> read_beta(const Point& point) {
  // A smaller β is raised to this, so that the energy can be read off the log weights.
  constexpr double least_beta = 1e-100;
  const auto given =
      std::ranges::count_if(std::array{"beta", "temperature", "eps"},
                            [&](const char* name) { return point.get(name).has_value(); });
  if (given > 1) throw InputError("give only one of `beta`, `temperature` and `eps`");
  if (const std::optional<double> temperature = point.get("temperature")) return 1 / *temperature;
  if (const std::optional<double> eps = point.get("eps")) {
    return std::max(least_beta, std::abs(std::log((need(point, "q") - 1) * (1 - *eps) / *eps)));
  }
  return given > 0 ? std::optional(std::max(least_beta, need(point, "beta"))) : std::nullopt;
}

Matrix logs_of(Matrix matrix) {
  for (auto& row : matrix) {
    for (double& entry : row) entry = std::log(entry);
  }
  return matrix;
}

Key instance_key(const Point& point, std::uint64_t graph_seed) {
  Key key = Key(graph_seed).with("instance");
  for (const auto& [name, value] : point.ensemble.values) key = key.with(name).with(value);
  for (const DegreeLaw* law : {&point.ensemble.degrees, &point.ensemble.offspring}) {
    key = key.with(law->size());
    for (const auto& [degree, share] : *law) key = key.with(degree).with(share);
  }
  if (const std::optional<double> arity = point.get("arity"))
    key = key.with(point.model.name).with(*arity);
  if (is_set(point, "planted")) key = key.with(point.get("q").value_or(2));
  const OnInstance& model = describe(point.model).instance;
  if (!model.always_planted) return key;
  const Blocks blocks = model.groups(point);
  for (std::size_t a = 0; a < blocks.sizes.size(); ++a) {
    key = key.with(blocks.sizes[a]);
    for (const double entry : blocks.affinity[a]) key = key.with(entry);
  }
  return key;
}

}  // namespace cavity
