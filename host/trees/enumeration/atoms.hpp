// A law on likelihood vectors with finitely many values, given each true state.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace cavity {

class Atoms {
 public:
  explicit Atoms(int states) : states_(states), slots_(16, none) {}

  [[nodiscard]] std::size_t size() const { return values_.size() / (2 * states_); }
  /// It sums to 1.
  [[nodiscard]] std::span<const double> likelihood(std::size_t atom) const {
    return std::span(values_).subspan(2 * states_ * atom, states_);
  }
  /// The atom's probability given each true state. Under a tilt, the likelihood does not give it.
  [[nodiscard]] std::span<const double> mass(std::size_t atom) const {
    return std::span(values_).subspan(2 * states_ * atom + states_, states_);
  }

  /// Normalizes `likelihood`, and adds `weight` × `mass` to the atom that has it to 12 digits.
  void add(std::span<double> likelihood, std::span<const double> mass, double weight);
  void add(const Atoms& other, double weight);

 private:
  static constexpr std::uint32_t none = ~0U;

  /// The slot that holds this likelihood's atom, or the free one where it would go.
  std::uint32_t& slot_of(std::span<const double> likelihood);

  std::size_t states_;
  std::vector<double> values_;
  std::vector<std::uint32_t> slots_;  ///< a hash table of atom numbers, at most half full
};

}  // namespace cavity
