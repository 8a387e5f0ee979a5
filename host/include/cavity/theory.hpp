// Closed forms for the Ising ferromagnet, from Sections 1.1, 2.5 and 3.3 of Dembo and Montanari.
// Each takes an `Ising` with `beta` or a temperature, and throws InputError for what does not
// apply.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cavity/result.hpp"

namespace cavity {

/// The weight is exp(β/n Σ_{i<j} x x + B Σ x). All but `log_z` are per spin.
struct CurieWeiss {
  double beta = 0;
  double field = 0;
  std::optional<std::int64_t> spins;
  std::optional<double> log_z;
  double free_entropy = 0;
  double magnetization = 0;  ///< of infinitely many spins in zero field, the limit B → 0⁺
  double abs_magnetization = 0;
  double energy = 0;
  double entropy = 0;
  /// law[j] is the chance that j spins are +1.
  std::vector<double> law;
};

/// With the value `n` in `size`, exactly; without, in the limit.
CurieWeiss curie_weiss(const Model& model, const Ensemble& size = {});

/// The root has `degree` children, and every other inner vertex one less. The leaves are free.
struct RegularTree {
  int degree = 0;
  double beta = 0;
  double field = 0;
  std::optional<int> depth;
  // Empty in the limit. The first two also where a double cannot hold them.
  std::optional<double> vertices;
  std::optional<double> log_z;
  std::optional<double> root_magnetization;
  // Per vertex.
  double free_entropy = 0;
  double magnetization = 0;
};

/// With the value `tree-depth` in `tree`, exactly; without, the limit, which is the canopy tree.
RegularTree regular_tree(const Model& model, const Ensemble& tree);

/// η = lim (1/n) log E Z over the configurations with a share u of minus spins, in zero field.
struct Annealed {
  int degree = 0;
  double beta = 0;
  double u = 0;
  double eta = 0;
  double delta = 0;  ///< half the share of the edges that join unlike spins
};

Annealed annealed(const Model& model, const Ensemble& regular, double u);

Row to_row(const CurieWeiss& result);
std::vector<Row> histogram_rows(const CurieWeiss& result);
Row to_row(const RegularTree& result);
Row to_row(const Annealed& result);

}  // namespace cavity
