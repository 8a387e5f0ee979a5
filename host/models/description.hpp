// All that a model says of itself. potts.cpp and hard_core.cpp are examples.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "cavity/bounds.hpp"
#include "cavity/reconstruct.hpp"
#include "host/models/equilibrium.hpp"
#include "host/models/instance.hpp"
#include "host/models/list.hpp"
#include "host/models/parameters.hpp"

namespace cavity {

/// What `build` is given. Values are in range, and are ones that the model lists.
struct Setting {
  const Model& model;
  const kernels::Inputs& offspring;
  Observer observer;
  /// The parameter that a threshold is sought in, or empty. If it is one of the model's real
  /// parameters, it has no value.
  std::string_view vary;
  /// The ensemble is the model's own.
  bool own_ensemble = false;

  [[nodiscard]] std::optional<double> get(std::string_view name) const;
  /// Throws InputError if it is missing.
  [[nodiscard]] double need(std::string_view name) const;
  [[nodiscard]] bool antiferro() const { return get("antiferro").value_or(0) != 0; }
  /// Which of these is given or varied; empty if none. Throws InputError if several are.
  [[nodiscard]] std::string_view one_of(std::initializer_list<std::string_view> names) const;
  /// Whether every vertex has the same number of children.
  [[nodiscard]] bool regular() const;
  /// Throws InputError, naming `subject`, if the degree or q is varied.
  void refuse_windows(std::string_view subject) const;
};

/// What a model's vertices are, which decides the columns of its results.
enum class Sites : std::uint8_t {
  spins,      ///< with a `magnetization`
  particles,  ///< with a `density`
  bits,       ///< of a code, whose threshold is that of decoding
};

struct Description {
  std::string name;
  /// In the order of its columns. Those of reconstruction are added.
  std::vector<Parameter> parameters;
  std::string_view default_vary;
  /// The recursion of reconstruction. Like the other functions, it throws InputError for values
  /// that are missing or do not go together, and is empty if the model has no such thing.
  std::function<Problem(const Setting&)> build{};
  /// The Poisson mean to use if no ensemble is given.
  std::optional<double> (*own_degree)(const Model& model) = nullptr;
  std::function<Equilibrium(const Setting&, const Approach&)> equilibrium{};
  std::function<Problem(const Setting&)> survey{};
  Sites sites = Sites::spins;
  OnInstance instance{};
  bool carries_priors = false;  ///< on every tree, so that no bound applies
  /// From the values of its `file` and `list` parameters.
  Model (*read_tables)(const Texts& texts, const Notice& notice) = nullptr;
  ColoringBounds (*colorability)(int q) = nullptr;
};

#define CAVITY_DECLARE(model) Description describe_##model();
CAVITY_MODELS(CAVITY_DECLARE)
#undef CAVITY_DECLARE

/// Throws InputError for a name that is not in the list. Without a name, a model of nothing.
const Description& describe(const Model& model);
/// Throws InputError unless the calculation takes the model and its values, and they are in range.
const Description& check_point(const Point& point, Calculation calculation);
inline Sites sites_of(const Model& model) { return describe(model).sites; }
/// Of the model or of an ensemble; null if there is none of that name.
const Parameter* find_parameter(const Model& model, std::string_view name);

/// For the conversions of the typed models: those of the values that are given.
Model named(const char* name,
            std::initializer_list<std::pair<const char*, std::optional<double>>> values);
template <class Typed>
Model observed(const Model& model, const Typed& typed) {
  return with(
      model,
      named("", {{"reveal", typed.reveal}, {"tilt", typed.tilt}, {"init", typed.init}}).values);
}
inline std::optional<double> flag_value(bool set) {
  return set ? std::optional(1.0) : std::nullopt;
}

/// Checks the point and builds its problem, keyed by the seed and the point's values.
Problem make_problem(const Point& point, Root root, std::uint64_t seed, std::string_view vary = {});
Equilibrium make_equilibrium(const Point& point, const Approach& approach, std::uint64_t seed,
                             std::string_view vary = {});
Problem make_survey(const Point& point, std::uint64_t seed);

}  // namespace cavity
