// How a named model becomes a problem for the solvers.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "cavity/model.hpp"
#include "cavity/reconstruct.hpp"
#include "host/model/equilibrium.hpp"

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
  std::vector<std::string_view> parameters;
  std::string_view default_vary;
  /// Of reconstruction. This and the last two throw InputError for values that are missing or do
  /// not go together, and are empty for a model that has no such recursion.
  std::function<Problem(const Setting&)> build;
  /// The Poisson mean to use if no ensemble is given.
  std::optional<double> (*own_degree)(const Model& model) = nullptr;
  std::function<Equilibrium(const Setting&, const Approach&)> equilibrium{};
  std::function<Problem(const Setting&)> survey{};
  Sites sites = Sites::spins;
};

// Each is in its model's file, and listed in registry.cpp.
Description describe_potts();
Description describe_coloring();
Description describe_ising();
Description describe_hard_core();
Description describe_channel();
Description describe_block_model();
Description describe_ksat();
Description describe_ldpc();
Description describe_nae();
Description describe_xorsat();

/// Throws InputError for a name that is not registered.
const Description& describe(const Model& model);

/// Spins, for a name that only instances know.
Sites sites_of(const Model& model);

/// Checks the point and builds its problem, keyed by the seed and the point's values.
Problem make_problem(const Point& point, Root root, std::uint64_t seed, std::string_view vary = {});
Equilibrium make_equilibrium(const Point& point, const Approach& approach, std::uint64_t seed,
                             std::string_view vary = {});
Problem make_survey(const Point& point, std::uint64_t seed);

}  // namespace cavity
