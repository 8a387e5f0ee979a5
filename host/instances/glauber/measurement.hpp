// From the kernels' sums to the observables of one run, and the checks of its equilibrium.
#pragma once

#include "host/instances/glauber/lattice.hpp"
#include "host/instances/glauber/series.hpp"

namespace cavity {

class Measurement {
 public:
  Measurement(const Lattice& lattice, const SampleOptions& options, std::size_t replicas,
              std::size_t sweeps);

  /// The records of a job whose first replica and first sweep have these numbers here.
  void add(const kernels::glauber::Job& job, std::size_t first_replica, std::size_t first_sweep);

  /// Once all sweeps are added. It fills the observables, and `unsettled`.
  void report(Sampling& result) const;

 private:
  /// One replica's sums in one sweep.
  class Sums;

  void add_replica(const Sums& own, std::size_t sweep, std::size_t replica);
  void add_pair(const Sums& first, const Sums& second, std::size_t sweep, std::size_t pair);
  [[nodiscard]] double magnetization_of(double count) const;
  [[nodiscard]] std::optional<Estimate> slowest_time() const;
  [[nodiscard]] std::string first_failed_check() const;
  [[nodiscard]] std::vector<HistogramBin> histogram() const;

  const Lattice& lattice_;
  const SampleOptions& options_;
  std::size_t replicas_;
  std::size_t sweeps_;
  int q_;
  double vertices_;
  Series energy_;
  Series magnetization_;  ///< or the density
  Series order_;          ///< the magnetization towards the leading state
  Series moves_;
  Series overlap_;
  Series sphericity_;
  std::vector<int> leaders_;
  std::vector<double> reversals_;
  bool violated_ = false;
  // Counts of the vertices in one state: [bin][group of replicas].
  std::size_t groups_;
  std::size_t bin_width_;
  std::vector<double> bins_;
};

}  // namespace cavity
