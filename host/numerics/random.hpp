// A stream of random numbers that is the same with every standard library.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <span>

#include "host/numerics/key.hpp"

namespace cavity {

class Random {
 public:
  explicit Random(Key key) : engine_(key.bits()) {}

  /// On (0, 1).
  double uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }
  std::uint64_t bits() { return engine_(); }
  bool coin() { return engine_() >> 63 == 1; }
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }
  double gaussian() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  /// In time proportional to the mean, as what it counts takes anyway.
  std::size_t poisson(double mean) {
    std::size_t count = 0;
    while ((mean += std::log(uniform())) > 0) ++count;
    return count;
  }

  template <class T>
  void shuffle(std::span<T> values) {
    for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace cavity
