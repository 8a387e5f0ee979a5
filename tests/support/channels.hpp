// Channels to test on.
#pragma once

#include <cmath>
#include <random>

#include "host/numerics/markov/broadcast.hpp"

namespace cavity::test {

inline Matrix potts_matrix(int q, double eps) {
  Matrix rows(q, std::vector(q, eps / (q - 1)));
  for (int x = 0; x < q; ++x) rows[x][x] = 1 - eps;
  return rows;
}

/// A kernel with no symmetry, uneven entries and some zeros. Each state can lead to the next, so it
/// is irreducible.
inline Matrix random_rows(int q, int children, std::mt19937_64& random) {
  const auto columns = static_cast<int>(std::pow(q, children));
  Matrix rows(q);
  for (int x = 0; x < q; ++x) {
    for (int column = 0; column < columns; ++column) {
      const double u = static_cast<double>(random() >> 11) * 0x1p-53;
      rows[x].push_back((u < 0.2 ? 0 : std::pow(u, 4)) + (column == (x + 1) % q ? 0.1 : 0));
    }
    rows[x] = normalized(rows[x]);
  }
  return rows;
}

/// A factor on three vertices that is symmetric in them, with a stationary law of (0.7, 0.3).
inline Matrix symmetric_triple() {
  // The joint law by the number of ones: 0.56, 0.04, 0.06 and 0.14 for each such tuple.
  return {normalized({0.56, 0.04, 0.04, 0.06}), normalized({0.04, 0.06, 0.06, 0.14})};
}

}  // namespace cavity::test
