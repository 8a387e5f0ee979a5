// One observable of independent replicas through a run, in blocks of sweeps.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cavity/result.hpp"

namespace cavity {

/// Whether a mean of so many samples is further from 0 than 1 in 10⁴ would be by chance.
bool differs_from_zero(const Estimate& mean, std::size_t samples);

class Series {
 public:
  Series(std::size_t replicas, std::size_t sweeps);

  /// The sweeps are numbered from 0, and there is a value for each replica in each.
  void add(std::size_t sweep, std::size_t replica, double value) {
    if (!origin_) origin_ = value;
    value -= *origin_;
    sums_[sweep * blocks_ / sweeps_ * replicas_ + replica] += value;
    squares_ += value * value;
  }

  [[nodiscard]] Estimate mean() const;
  /// The integrated time, which is ½ for independent sweeps. Empty if the value never changes.
  [[nodiscard]] std::optional<Estimate> autocorrelation_time() const;
  /// Whether the second half of the run differs from the first.
  [[nodiscard]] bool drifts() const;
  /// Whether the replicas that started ordered differ from the others.
  [[nodiscard]] bool remembers_start() const;

 private:
  /// Over the blocks [first, last), less the origin.
  [[nodiscard]] double mean_of_blocks(std::size_t replica, std::size_t first,
                                      std::size_t last) const;
  [[nodiscard]] Estimate time_from(std::size_t parts, double variance) const;

  std::size_t replicas_;
  std::size_t sweeps_;
  std::size_t blocks_;
  /// The first value. Sums are taken from it, so that a constant has a variance of exactly 0.
  std::optional<double> origin_;
  std::vector<double> sums_;
  double squares_ = 0;
};

}  // namespace cavity
