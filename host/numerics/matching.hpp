// The assignment problem.
#pragma once

#include <cmath>
#include <vector>

#include "cavity/model.hpp"

namespace cavity {

/// The largest Σ_a gains[a][σ(a)] over the permutations σ. Each row in turn is matched along a
/// cheapest augmenting path, with prices that keep all reduced costs at 0 or above (Kuhn's method).
inline double best_matching(const Matrix& gains) {
  const std::size_t size = gains.size();
  std::vector<double> row_price(size + 1);
  // Column `size` stands for the start of a path, and row `size` for none.
  std::vector<double> column_price(size + 1);
  std::vector<std::size_t> row_of(size + 1, size);
  for (std::size_t row = 0; row < size; ++row) {
    std::vector<double> distance(size + 1, INFINITY);
    std::vector<std::size_t> before(size);
    std::vector<double> reached(size + 1);
    std::size_t column = size;
    for (row_of[size] = row; row_of[column] != size;) {
      reached[column] = 1;
      const std::size_t from = row_of[column];
      std::size_t nearest = size;
      for (std::size_t next = 0; next < size; ++next) {
        if (reached[next] > 0) continue;
        const double cost = -gains[from][next] - row_price[from] - column_price[next];
        if (cost < distance[next]) before[next] = column;
        distance[next] = std::min(distance[next], cost);
        if (nearest == size || distance[next] < distance[nearest]) nearest = next;
      }
      const double shift = distance[nearest];
      for (std::size_t next = 0; next <= size; ++next) {
        row_price[row_of[next]] += shift * reached[next];
        column_price[next] -= shift * reached[next];
        distance[next] -= shift;
      }
      column = nearest;
    }
    for (; column != size; column = before[column]) row_of[column] = row_of[before[column]];
  }
  double total = 0;
  for (std::size_t column = 0; column < size; ++column) total += gains[row_of[column]][column];
  return total;
}

}  // namespace cavity
