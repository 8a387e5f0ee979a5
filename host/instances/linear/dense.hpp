// Gaussian elimination over GF(2).
#pragma once

#include <bitset>
#include <span>
#include <vector>

namespace cavity {

struct DenseSolution {
  std::size_t rank = 0;
  bool satisfiable = true;
  std::vector<int> values;  ///< with every free unknown 0
};

/// A row has a bit for each unknown, and then the right-hand side.
class DenseSystem {
 public:
  static constexpr std::size_t strip_bits = 512;
  using Strip = std::bitset<strip_bits>;

  /// Throws InputError if it would take too long.
  DenseSystem(std::size_t rows, std::size_t unknowns);

  [[nodiscard]] std::size_t strips() const { return unknowns_ / strip_bits + 1; }
  std::span<Strip> row(std::size_t index) { return {&bits_[index * strips()], strips()}; }

  /// This uses the rows up.
  DenseSolution solve();

 private:
  std::size_t rows_;
  std::size_t unknowns_;
  std::vector<Strip> bits_;
};

}  // namespace cavity
