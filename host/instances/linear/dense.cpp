#include "host/instances/linear/dense.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"

namespace cavity {
namespace {

using Strip = DenseSystem::Strip;
constexpr std::size_t strip_bits = DenseSystem::strip_bits;

/// Rows × unknowns × rank, which takes some minutes, and rows × unknowns, which is 4 GB.
constexpr double most_work = 3e14;
constexpr double most_bits = 3.2e10;
/// So many rows stay in the cache while each earlier pivot passes by once.
constexpr std::size_t rows_at_once = 64;

bool has(std::span<const Strip> row, std::size_t column) {
  return row[column / strip_bits][column % strip_bits];
}

/// Past the end if there is none.
std::size_t first_bit(std::span<const Strip> row) {
  std::size_t column = strip_bits * (std::ranges::find_if(row, &Strip::any) - row.begin());
  while (column < strip_bits * row.size() && !has(row, column)) ++column;
  return column;
}

/// A row, which has nothing before this column and nothing in an earlier pivot's.
struct Pivot {
  std::span<const Strip> row;
  std::size_t column;

  void clear_from(std::span<Strip> other) const {
    if (!has(other, column)) return;
    for (std::size_t strip = column / strip_bits; strip < row.size(); ++strip)
      other[strip] ^= row[strip];
  }
};

}  // namespace

DenseSystem::DenseSystem(std::size_t rows, std::size_t unknowns)
    : rows_(rows), unknowns_(unknowns) {
  const double bits = static_cast<double>(rows) * static_cast<double>(unknowns);
  if (bits > most_bits || bits * static_cast<double>(std::min(rows, unknowns)) > most_work) {
    throw InputError(fmt::format(
        "the core leaves a dense system of {} equations in {} unknowns, which is too large. The "
        "limit is about 65,000 of each",
        rows, unknowns));
  }
  bits_.resize(rows * strips());
}

DenseSolution DenseSystem::solve() {
  DenseSolution solution;
  std::vector<Pivot> pivots;
  for (std::size_t begin = 0; begin < rows_; begin += rows_at_once) {
    const std::size_t end = std::min(rows_, begin + rows_at_once);
    for (const Pivot& pivot : pivots) {
      for (std::size_t i = begin; i < end; ++i) pivot.clear_from(row(i));
    }
    for (std::size_t i = begin; i < end; ++i) {
      const std::size_t column = first_bit(row(i));
      solution.satisfiable = solution.satisfiable && column != unknowns_;
      if (column >= unknowns_) continue;
      pivots.push_back({row(i), column});
      for (std::size_t later = i + 1; later < end; ++later) pivots.back().clear_from(row(later));
    }
  }

  std::vector<Strip> known(strips());
  known.back().set(unknowns_ % strip_bits);
  solution.rank = pivots.size();
  solution.values.resize(unknowns_);
  for (; !pivots.empty(); pivots.pop_back()) {
    const auto [bits, column] = pivots.back();
    Strip sum;
    for (std::size_t strip = 0; strip < known.size(); ++strip) sum ^= bits[strip] & known[strip];
    solution.values[column] = static_cast<int>(sum.count() % 2);
    known[column / strip_bits][column % strip_bits] = solution.values[column] == 1;
  }
  return solution;
}

}  // namespace cavity
