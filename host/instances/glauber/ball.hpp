// The exact law of a vertex, given the states of all vertices from some distance on.
#pragma once

#include <functional>
#include <unordered_map>

#include "host/reference/specification.hpp"

namespace cavity {

class Ball {
 public:
  /// Throws InputError if it has too many cycles to be summed over.
  Ball(const Specification& model, const Incidence& incidence, std::uint32_t root, int radius);

  /// The table entries that one replica takes.
  [[nodiscard]] double cost() const { return cost_; }

  /// [state][replica]. Each replica's states must have a positive weight.
  [[nodiscard]] Matrix root_laws(
      std::size_t replicas, const std::function<int(std::uint32_t, std::size_t)>& state_of) const;

 private:
  /// Sums over one vertex. Vertices are numbered in the order of the steps, so the root is last.
  struct Step {
    std::uint32_t vertex;
    std::vector<std::uint32_t> scope;  ///< the later ones on which the sum depends, in rising order
    std::vector<std::uint32_t> earlier;  ///< the steps whose sums it takes in
  };
  /// [entry][replica], in logs. The last of the scope changes fastest.
  using Table = std::vector<double>;

  [[nodiscard]] Table own_weights(
      std::uint32_t index, std::size_t replicas,
      const std::function<int(std::uint32_t, std::size_t)>& state_of) const;
  [[nodiscard]] Table product(std::uint32_t index, const Table& own,
                              const std::vector<Table>& sums) const;

  const Specification& model_;
  const Incidence& incidence_;
  std::unordered_map<std::uint32_t, std::uint32_t> inside_;  ///< a vertex's step
  std::vector<Step> steps_;
  double cost_ = 0;
};

}  // namespace cavity
