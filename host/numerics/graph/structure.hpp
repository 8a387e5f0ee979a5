// Graphs and factor graphs alike as variables and factors, where an edge is a factor on two.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>
#include "cavity/graph.hpp"

namespace cavity {

class Scopes {
 public:
  explicit Scopes(const Instance& instance)
      : graph_(instance.graph()), factors_(instance.factors()), variables_(instance.variables()) {}

  [[nodiscard]] std::size_t variables() const { return variables_; }
  [[nodiscard]] std::size_t factors() const {
    return graph_ != nullptr ? graph_->edges.size() : factors_->factors();
  }
  [[nodiscard]] std::span<const std::uint32_t> scope(std::size_t factor) const {
    return graph_ != nullptr ? graph_->edges[factor] : factors_->scope(factor);
  }
  [[nodiscard]] std::size_t first_socket(std::size_t factor) const {
    return graph_ != nullptr ? 2 * factor : factors_->first_socket(factor);
  }
  [[nodiscard]] std::size_t sockets() const { return first_socket(factors()); }

  [[nodiscard]] std::vector<std::uint32_t> degrees() const;

 private:
  const Graph* graph_;
  const FactorGraph* factors_;
  std::size_t variables_;
};

/// Each variable's factors. One that names it twice is there twice.
class Incidence {
 public:
  explicit Incidence(const Scopes& scopes);

  std::span<const std::uint32_t> operator[](std::size_t variable) const {
    return {factors_.data() + first_[variable], factors_.data() + first_[variable + 1]};
  }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> factors_;
};

inline std::uint32_t other_end(const Edge& edge, std::uint32_t vertex) {
  return edge[0] ^ edge[1] ^ vertex;
}

/// The least color that no neighbor has. A vertex without one has −1.
int first_free_color(const Graph& graph, const Incidence& incidence, std::uint32_t vertex,
                     std::span<const int> colors);

struct Components {
  std::vector<std::uint32_t> root;  ///< by variable
  std::vector<bool> cyclic;         ///< by root
};
Components find_components(const Scopes& scopes);

/// Counts the self-loops and repeats. Unless `keep` is set, it drops the loops, and of edges
/// between the same two vertices keeps the first.
Listing simplify(Graph& graph, bool keep);

/// Throws InputError, naming `place`, for a size past the limit or the memory.
void check_size(double vertices, double sockets, const std::string& place);
/// Throws InputError for an instance that a caller has put together wrongly.
void check_instance(const Instance& instance);

/// A constraint reads its literals one by one, from the state 0. There are at most four states.
inline int advance(FactorKind kind, int state, bool literal) {
  if (kind == FactorKind::parity) return state ^ static_cast<int>(literal);
  return state | (literal ? 2 : 1);
}
inline bool satisfied(FactorKind kind, int state) {
  if (kind == FactorKind::parity) return state == 1;
  return kind == FactorKind::clause ? state >= 2 : state == 3;
}

/// Steps `digits` on, the last fastest. False once they are all 0 again.
inline bool next_assignment(std::span<int> digits, std::span<const int> sizes) {
  for (std::size_t j = digits.size(); j-- > 0;) {
    if (++digits[j] < sizes[j]) return true;
    digits[j] = 0;
  }
  return false;
}

/// Whether a constraint holds for these states of its variables.
bool holds(const FactorGraph& graph, std::size_t factor, std::span<const int> states);

struct Peeled {
  /// The variables in the order of their removal.
  std::vector<std::uint32_t> order;
  /// For each factor, the variable that took it along, or `in_core`.
  std::vector<std::uint32_t> taken_by;
  static constexpr std::uint32_t in_core = ~0U;
};

/// A variable that a factor names twice has two of its degree from it.
Peeled peel_instance(const Scopes& scopes, const Incidence& incidence, std::uint32_t least_degree);

}  // namespace cavity
