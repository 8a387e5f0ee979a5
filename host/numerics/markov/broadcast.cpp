#include "host/numerics/markov/broadcast.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

namespace cavity {
namespace {

std::size_t column_in_table(std::span<const int> tuple, int states) {
  std::size_t column = 0;
  for (const int state : tuple) column = column * states + state;
  return column;
}

/// Whether `holds(kernel, parent and children, P(children | parent))` for every entry.
bool all_entries(const Broadcast& broadcast,
                 const std::function<bool(const Kernel&, std::vector<int>&, double)>& holds) {
  for (const Kernel& kernel : broadcast.kernels) {
    const int children = broadcast.children(kernel);
    const std::size_t columns = kernel.rows.front().size();
    for (std::size_t entry = 0; entry < columns * broadcast.states(); ++entry) {
      std::vector<int> vertices = tuple_of(entry, broadcast.states(), children + 1);
      if (!holds(kernel, vertices, kernel.rows[entry / columns][entry % columns])) return false;
    }
  }
  return true;
}

double entry_at(const Kernel& kernel, std::span<const int> vertices) {
  return kernel.rows[vertices[0]]
                    [column_in_table(vertices.subspan(1), static_cast<int>(kernel.rows.size()))];
}

double contract_row(std::span<const double> row, std::span<const double* const> children,
                    std::size_t states) {
  if (children.size() == 1) return std::inner_product(row.begin(), row.end(), children[0], 0.0);
  const std::size_t run = row.size() / states;
  double sum = 0;
  for (std::size_t y = 0; y < states; ++y) {
    sum += children[0][y] * contract_row(row.subspan(y * run, run), children.subspan(1), states);
  }
  return sum;
}

}  // namespace

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

std::vector<double> normalized(std::vector<double> weights) {
  const double sum = sum_of(weights);
  for (double& weight : weights) weight /= sum;
  return weights;
}

std::vector<int> tuple_of(std::size_t column, int states, int children) {
  std::vector<int> tuple(children);
  for (int j = children - 1; j >= 0; --j, column /= states) {
    tuple[j] = static_cast<int>(column % states);
  }
  return tuple;
}

void contract(const Kernel& kernel, std::span<const double* const> children,
              std::span<double> message) {
  for (std::size_t x = 0; x < message.size(); ++x) {
    message[x] = contract_row(kernel.rows[x], children, message.size());
  }
}

int Broadcast::children(const Kernel& kernel) const {
  int count = 0;
  for (std::size_t columns = 1; columns < kernel.rows.front().size(); columns *= states()) ++count;
  return count;
}

double Broadcast::branching() const {
  double extra = 0;
  for (const Kernel& kernel : kernels) extra += kernel.weight * (children(kernel) - 1);
  return 1 + extra;
}

double Broadcast::arity() const {
  double per_edge = 0;
  for (const Kernel& kernel : kernels) per_edge += kernel.weight / (children(kernel) + 1);
  return 1 / per_edge;
}

Matrix Broadcast::marginal(const Kernel& kernel, int child) const {
  Matrix matrix(states(), std::vector<double>(states()));
  for (std::size_t column = 0; column < kernel.rows.front().size(); ++column) {
    const int y = tuple_of(column, states(), children(kernel))[child];
    for (int x = 0; x < states(); ++x) matrix[x][y] += kernel.rows[x][column];
  }
  return matrix;
}

Matrix Broadcast::mean_matrix() const {
  Matrix mean(states(), std::vector<double>(states()));
  for (const Kernel& kernel : kernels) {
    for (int child = 0; child < children(kernel); ++child) {
      const Matrix own = marginal(kernel, child);
      for (int x = 0; x < states(); ++x) {
        for (int y = 0; y < states(); ++y) mean[x][y] += kernel.weight * own[x][y];
      }
    }
  }
  for (auto& row : mean) row = normalized(row);
  return mean;
}

Broadcast Broadcast::pure_noise() const {
  Broadcast noise = *this;
  for (Kernel& kernel : noise.kernels) {
    std::vector<double> row(kernel.rows.front().size(), 1.0);
    for (std::size_t column = 0; column < row.size(); ++column) {
      for (const int y : tuple_of(column, states(), children(kernel))) row[column] *= law[y];
    }
    kernel.rows.assign(states(), row);
  }
  return noise;
}

bool Broadcast::exchangeable() const {
  return all_entries(*this, [&](const Kernel& kernel, std::vector<int>& vertices, double entry) {
    const double own = law[vertices[0]] * entry;
    std::ranges::sort(vertices);
    const double sorted = law[vertices[0]] * entry_at(kernel, vertices);
    return std::abs(own - sorted) <= 1e-3 * (own + sorted);
  });
}

bool Broadcast::homogeneous() const {
  const auto invariant = [&](const auto& subtract) {
    return all_entries(*this, [&](const Kernel& kernel, std::vector<int>& vertices, double entry) {
      const int parent = vertices[0];
      for (int& state : vertices) state = subtract(state, parent);
      return std::abs(entry - entry_at(kernel, vertices)) <= 1e-12;
    });
  };
  return invariant([&](int a, int b) { return (a - b + states()) % states(); }) ||
         (std::has_single_bit(law.size()) && invariant(std::bit_xor()));
}

// Two states whose children have the same law cannot be told apart. So they may be merged among the
// children too, and that may merge more.
int Broadcast::distinguishable_states() const {
  std::vector<int> classes(states());
  std::iota(classes.begin(), classes.end(), 0);
  for (std::size_t count = states();;) {
    std::map<std::vector<long long>, int> rows;
    std::vector<int> merged;
    for (int x = 0; x < states(); ++x) {
      std::vector<long long> row;
      for (const Kernel& kernel : kernels) {
        std::vector<double> lumped(kernel.rows[x].size());
        for (std::size_t column = 0; column < lumped.size(); ++column) {
          std::vector<int> tuple = tuple_of(column, states(), children(kernel));
          for (int& state : tuple) state = classes[state];
          lumped[column_in_table(tuple, states())] += kernel.rows[x][column];
        }
        for (const double entry : lumped) row.push_back(std::llround(entry * 0x1p40));
      }
      merged.push_back(rows.try_emplace(row, rows.size()).first->second);
    }
    if (rows.size() >= count || rows.size() == 1) return static_cast<int>(rows.size());
    count = rows.size();
    classes = merged;
  }
}

Broadcast mix(const Broadcast& first, const Broadcast& last, double share) {
  const auto blend = [share](std::vector<double>& own, const std::vector<double>& other) {
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = (1 - share) * own[i] + share * other[i];
    own = normalized(std::move(own));
  };
  Broadcast mixed = first;
  for (std::size_t k = 0; k < mixed.kernels.size(); ++k) {
    for (int x = 0; x < mixed.states(); ++x) {
      blend(mixed.kernels[k].rows[x], last.kernels[k].rows[x]);
    }
  }
  blend(mixed.law, last.law);
  blend(mixed.root_law, last.root_law);
  return mixed;
}

}  // namespace cavity
