#include "host/graph/ensembles.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "cavity/errors.hpp"
#include "host/channel/tables.hpp"
#include "host/model/parameters.hpp"
#include "kernels/rules/alphabets.hpp"

namespace cavity {
namespace {

const std::vector<std::pair<std::string, std::vector<std::string_view>>>& models() {
  static const std::vector<std::pair<std::string, std::vector<std::string_view>>> all{
      {"ising", {"beta", "temperature", "antiferro", "couplings", "field", "random-field"}},
      {"potts", {"q", "eps", "beta", "temperature", "antiferro", "couplings", "field"}},
      {"coloring", {"q"}},
      {"hard-core", {"fugacity"}},
      {"sbm", {"q", "cin", "cout", "noise"}},
      {"channel", {"noise"}},
      {"ksat", {"arity", "beta", "temperature"}},
      {"nae", {"arity", "beta", "temperature"}},
      {"xorsat", {"arity", "beta", "temperature"}},
      {"factors", {"beta", "temperature"}}};
  return all;
}

Blocks clean_blocks(const Point& point) {
  if (const auto& tables = point.model.tables) {
    for (const char* name : {"q", "cin", "cout"}) {
      if (point.get(name))
        throw InputError(
            fmt::format("--affinity gives the whole model, so --{} does not apply", name));
    }
    Blocks blocks{tables->broadcast.law, tables->broadcast.kernels.front().rows};
    for (auto& row : blocks.affinity) {
      for (std::size_t b = 0; b < row.size(); ++b)
        row[b] *= tables->mean_degree.value_or(1) / blocks.sizes[b];
    }
    return blocks;
  }
  const auto q = static_cast<std::size_t>(need(point, "q"));
  if (q > kernels::max_alphabet)
    throw InputError(fmt::format("--q may be at most {} for sbm", kernels::max_alphabet));
  Blocks blocks{std::vector(q, 1 / static_cast<double>(q)),
                Matrix(q, std::vector(q, need(point, "cout")))};
  for (std::size_t a = 0; a < q; ++a) blocks.affinity[a][a] = need(point, "cin");
  return blocks;
}

}  // namespace

std::vector<std::string> instance_model_names() {
  std::vector<std::string> names;
  for (const auto& [name, parameters] : models()) names.push_back(name);
  return names;
}

double need(const Point& point, std::string_view name) {
  const std::optional<double> value = point.get(name);
  if (!value) throw InputError(fmt::format("--{} is needed. {}", name, find_parameter(name)->help));
  return *value;
}

void check_instance_point(const Point& point) {
  const std::string& name = point.model.name;
  const auto model =
      std::ranges::find_if(models(), [&](const auto& entry) { return entry.first == name; });
  if (model == models().end() && !(name.empty() && point.model.values.empty())) {
    throw InputError(
        fmt::format("name a model for an instance: {}", fmt::join(instance_model_names(), ", ")));
  }
  for (const auto& [parameter, value] : point.model.values) {
    if (std::ranges::count(model->second, parameter) > 0) continue;
    throw InputError(fmt::format("--{} does not apply to {} on an instance, which takes --{}",
                                 parameter, name, fmt::join(model->second, ", --")));
  }
  check_values(point.model);
  check_values(point.ensemble.values, Parameter::Owner::ensemble);
}

Blocks blocks_of(const Point& point) {
  Blocks blocks = clean_blocks(point);
  double mean = 0;
  for (std::size_t a = 0; a < blocks.sizes.size(); ++a) {
    for (std::size_t b = 0; b < blocks.sizes.size(); ++b)
      mean += blocks.sizes[a] * blocks.sizes[b] * blocks.affinity[a][b];
  }
  if (mean == 0) throw InputError("--cin and --cout cannot both be 0");
  const double wanted = point.get("poisson").value_or(2 * point.get("alpha").value_or(mean / 2));
  const double noise = point.get("noise").value_or(0);
  for (auto& row : blocks.affinity) {
    for (double& entry : row) entry = ((1 - noise) * entry / mean + noise) * wanted;
  }
  return blocks;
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
  if (point.model.name != "sbm") return key;
  const Blocks blocks = blocks_of(point);
  for (std::size_t a = 0; a < blocks.sizes.size(); ++a) {
    key = key.with(blocks.sizes[a]);
    for (const double entry : blocks.affinity[a]) key = key.with(entry);
  }
  return key;
}

}  // namespace cavity
