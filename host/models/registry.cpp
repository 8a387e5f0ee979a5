// Which models there are, and which of them and of their parameters a calculation takes.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"

namespace cavity {
namespace {

const std::vector<Description>& registry() {
  static const std::vector<Description> models = [] {
#define CAVITY_DESCRIBE(model) describe_##model(),
    std::vector all{CAVITY_MODELS(CAVITY_DESCRIBE)};
    for (Description& model : all) {
      if (model.build)
        model.parameters.insert(model.parameters.end(),
                                {parameter::reveal, parameter::tilt, parameter::init});
    }
    return all;
  }();
  return models;
}

bool takes(Calculation calculation, const Description& model) {
  switch (calculation) {
    case Calculation::threshold:
      return model.build || model.equilibrium;
    case Calculation::reconstruction:
      return model.build != nullptr;
    case Calculation::replica_symmetric:
      return model.equilibrium != nullptr;
    case Calculation::survey:
      return model.survey != nullptr;
    case Calculation::bounds:
      return model.build && !model.carries_priors;
    case Calculation::instance:
      return model.instance.weights != nullptr || model.name.empty();
    case Calculation::sampling:
      return model.instance.sampled;
    default:
      return true;
  }
}

bool takes(Calculation calculation, const Parameter& parameter) {
  using enum Parameter::Use;
  if (calculation == Calculation::any || parameter.use == any) return true;
  if (calculation >= Calculation::instance) return parameter.use == instance;
  return parameter.use == tree ||
         (parameter.use == reconstruction && calculation <= Calculation::reconstruction);
}

}  // namespace

std::vector<std::string> model_names(Calculation calculation) {
  std::vector<std::string> names;
  for (const Description& model : registry()) {
    if (takes(calculation, model)) names.emplace_back(model.name);
  }
  return names;
}

std::vector<Parameter> parameters(Calculation calculation) {
  std::vector<Parameter> all;
  const auto add = [&](const Parameter& one) {
    const auto same = [&](const Parameter& other) {
      return other.name == one.name && other.help == one.help;
    };
    if (takes(calculation, one) && std::ranges::none_of(all, same)) all.push_back(one);
  };
  for (const Description& model : registry()) {
    if (takes(calculation, model)) std::ranges::for_each(model.parameters, add);
  }
  std::ranges::for_each(ensemble_parameters(), add);
  return all;
}

std::vector<Parameter> parameters(const Model& model) {
  std::vector<Parameter> all = describe(model).parameters;
  std::ranges::copy(ensemble_parameters(), std::back_inserter(all));
  return all;
}

const Description& describe(const Model& model) {
  static const Description nothing{};
  if (model.own || model.name.empty()) return model.own ? *model.own : nothing;
  const auto found = std::ranges::find(registry(), model.name, &Description::name);
  if (found == registry().end()) {
    throw InputError(fmt::format("there is no model '{}'; the models are {}", model.name,
                                 fmt::join(model_names(), ", ")));
  }
  return *found;
}

const Parameter* find_parameter(const Model& model, std::string_view name) {
  const Parameter* own = find_in(describe(model).parameters, name);
  return own != nullptr ? own : find_in(ensemble_parameters(), name);
}

const Description& check_point(const Point& point, Calculation calculation) {
  constexpr std::array subjects{"this",
                                "a threshold",
                                "reconstruction",
                                "the replica-symmetric recursion",
                                "survey propagation",
                                "a bound",
                                "a finite instance",
                                "sample"};
  const Description& model = describe(point.model);
  if (!takes(calculation, model)) {
    throw InputError(fmt::format("{} applies to {}, not to {}",
                                 subjects.at(static_cast<std::size_t>(calculation)),
                                 fmt::join(model_names(calculation), ", "), model.name));
  }
  std::vector<std::string_view> taken;
  for (const Parameter& one : parameters(point.model)) {
    constexpr std::array uses{"", "a tree", "reconstruction", "an instance", "a linear system"};
    if (takes(calculation, one) && !one.of_ensemble) taken.push_back(one.name);
    if (takes(calculation, one) || !point.get(one.name)) continue;
    throw InputError(fmt::format("for {}, `{}` applies only to {}", model.name, one.name,
                                 uses.at(static_cast<std::size_t>(one.use))));
  }
  for (const auto& [name, value] : point.model.values) {
    if (std::ranges::count(taken, name) > 0) continue;
    throw InputError(fmt::format("`{}` does not apply to {}, which takes `{}`", name, model.name,
                                 fmt::join(taken, "`, `")));
  }
  check_values(point.model.values, model.parameters);
  check_values(point.ensemble.values);
  return model;
}

Model named(const char* name,
            std::initializer_list<std::pair<const char*, std::optional<double>>> values) {
  Model model{name};
  for (const auto& [parameter, value] : values) {
    if (value) model.values[parameter] = *value;
  }
  return model;
}

Model read_model(const std::string& name, const Texts& texts, const Notice& notice) {
  const Description& model = describe({name});
  for (const auto& [option, text] : texts) {
    if (find_in(model.parameters, option) != nullptr) continue;
    std::vector<std::string_view> owners;
    for (const Description& other : registry()) {
      if (find_in(other.parameters, option) != nullptr) owners.push_back(other.name);
    }
    throw InputError(
        fmt::format("`{}` applies to {}, not to {}", option, fmt::join(owners, " and "), name));
  }
  return model.read_tables != nullptr ? model.read_tables(texts, notice) : Model{name};
}

}  // namespace cavity
