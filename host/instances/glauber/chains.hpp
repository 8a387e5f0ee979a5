// The replicas of one model on one instance, from their start until they have been measured.
#pragma once

#include "host/instances/cases.hpp"
#include "host/instances/glauber/measurement.hpp"
#include "host/numerics/key.hpp"

namespace cavity {

/// Call `plan`, run the jobs, call `absorb`, and repeat until it is done.
class Chains {
 public:
  using Job = kernels::glauber::Job;

  Chains(const Point& point, Case on, const SampleOptions& options, bool may_pack);
  Chains(const Chains&) = delete;
  Chains& operator=(const Chains&) = delete;

  /// What the jobs take once they have started, with a driver's copies.
  [[nodiscard]] double bytes() const;
  [[nodiscard]] bool done() const { return done_; }
  [[nodiscard]] const Case& on() const { return on_; }
  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] Key key() const { return key_; }
  /// Of the last run that was measured to its end.
  [[nodiscard]] const Sampling& result() const { return result_; }
  [[nodiscard]] int state(std::uint32_t vertex, std::size_t replica) const;

  /// Sets the jobs' next sweeps.
  std::span<Job> plan();
  void absorb();

 private:
  void finish_run();
  [[nodiscard]] bool remembers() const;

  Case on_;
  const SampleOptions& options_;
  Lattice lattice_;
  Key key_;
  Sampling result_;
  std::vector<Job> jobs_;
  /// The jobs as they were when the measurement began.
  std::vector<Job> earlier_;
  std::optional<Measurement> measurement_;
  // In sweeps.
  std::uint32_t time_ = 0;
  std::uint32_t warmup_ = 0;
  std::uint32_t length_ = 0;
  std::uint32_t longest_ = 0;
  bool done_ = false;
};

}  // namespace cavity
