#include "host/instances/glauber/series.hpp"

#include <bit>
#include <boost/math/distributions/students_t.hpp>
#include <ranges>

#include "host/instances/glauber/starts.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {
namespace {

auto up_to(std::size_t count) { return std::views::iota(std::size_t{0}, count); }

}  // namespace

bool differs_from_zero(const Estimate& mean, std::size_t samples) {
  const boost::math::students_t law(static_cast<double>(samples - 1));
  return std::abs(mean.value) > boost::math::quantile(law, 1 - 5e-5) * mean.error + 1e-12;
}

Series::Series(std::size_t replicas, std::size_t sweeps)
    : replicas_(replicas),
      sweeps_(sweeps),
      blocks_(std::min<std::size_t>(64, std::bit_floor(sweeps))),
      sums_(blocks_ * replicas) {}

double Series::mean_of_blocks(std::size_t replica, std::size_t first, std::size_t last) const {
  const auto start = [&](std::size_t block) { return (block * sweeps_ + blocks_ - 1) / blocks_; };
  double sum = 0;
  for (std::size_t block = first; block < last; ++block) sum += sums_[block * replicas_ + replica];
  return sum / static_cast<double>(start(last) - start(first));
}

Estimate Series::mean() const {
  Estimate mean =
      mean_of(up_to(replicas_), [&](std::size_t r) { return mean_of_blocks(r, 0, blocks_); });
  mean.value += origin_.value_or(0);
  return mean;
}

/// A mean over L ≫ τ sweeps has 2τ/L of the variance of one.
Estimate Series::time_from(std::size_t parts, double variance) const {
  const std::size_t size = blocks_ / parts;
  const double center = mean().value - origin_.value_or(0);
  const double scale = static_cast<double>(sweeps_) / static_cast<double>(parts) / (2 * variance) /
                       static_cast<double>(parts - 1.0 / static_cast<double>(replicas_));
  return mean_of(up_to(replicas_), [&](std::size_t replica) {
    double squares = 0;
    for (std::size_t first = 0; first < blocks_; first += size)
      squares += std::pow(mean_of_blocks(replica, first, first + size) - center, 2);
    return squares * scale;
  });
}

std::optional<Estimate> Series::autocorrelation_time() const {
  const double variance = squares_ / static_cast<double>(replicas_ * sweeps_) -
                          std::pow(mean().value - origin_.value_or(0), 2);
  if (variance <= 1e-26) return std::nullopt;
  // More parts give a smaller error, and a bias of τ/L.
  Estimate time = time_from(1, variance);
  for (std::size_t parts = 2; parts <= blocks_; parts *= 2) {
    const auto samples = static_cast<double>(parts * replicas_);
    const double length = static_cast<double>(sweeps_) / static_cast<double>(parts);
    if (length < std::max(50.0, std::sqrt(samples)) * (time.value + 2 * time.error)) break;
    time = time_from(parts, variance);
  }
  time.error = std::hypot(time.error, time.value * time.value / static_cast<double>(sweeps_));
  return time;
}

bool Series::drifts() const {
  const auto change = [&](std::size_t r) {
    return mean_of_blocks(r, blocks_ / 2, blocks_) - mean_of_blocks(r, 0, blocks_ / 2);
  };
  return differs_from_zero(mean_of(up_to(replicas_), change), replicas_);
}

bool Series::remembers_start() const {
  std::array<std::vector<double>, 2> groups;
  for (std::size_t replica = 0; replica < replicas_; ++replica)
    groups[starts_ordered(replica) ? 1 : 0].push_back(mean_of_blocks(replica, 0, blocks_));
  const Estimate random = mean_of(groups[0], std::identity());
  const Estimate ordered = mean_of(groups[1], std::identity());
  return differs_from_zero({ordered.value - random.value, std::hypot(ordered.error, random.error)},
                           replicas_ - 1);
}

}  // namespace cavity
