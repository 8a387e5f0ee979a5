// A launch returns at once, so a loop can queue minutes of work and never see a request to stop.
// These keep the work in flight to a small part of a second. No result depends on them.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/cuda/runtime.hpp"

namespace cavity::kernels::cuda {

/// How many steps to launch before the host waits for the device: as many as take about 25 ms.
class Pace {
 public:
  explicit Pace(std::uint32_t most) : most_(most) {}

  [[nodiscard]] std::uint32_t steps() const { return steps_; }

  /// Call this after each wait.
  void adapt() {
    const Clock::time_point now = Clock::now();
    if (now - last_ < aim / 2) steps_ = std::min(2 * steps_, most_);
    if (now - last_ > aim * 2) steps_ = std::max(steps_ / 2, 1U);
    last_ = now;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds aim{25};

  std::uint32_t most_;
  std::uint32_t steps_ = 1;
  Clock::time_point last_ = Clock::now();
};

/// For a loop that reads nothing back. The host waits for one stretch of steps only once the next
/// is queued behind it, so the device never runs dry.
class Throttle {
 public:
  explicit Throttle(std::span<const cudaStream_t> streams) : streams_(streams) {
    for (std::vector<cudaEvent_t>& events : events_) {
      events.resize(streams.size());
      for (cudaEvent_t& event : events)
        check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "make an event");
    }
  }
  ~Throttle() {
    for (const std::vector<cudaEvent_t>& events : events_)
      std::ranges::for_each(events, cudaEventDestroy);
  }
  Throttle(const Throttle&) = delete;
  Throttle& operator=(const Throttle&) = delete;

  /// The length of the next stretch.
  [[nodiscard]] std::uint32_t steps() const { return pace_.steps(); }

  /// Call this after each stretch's launches.
  void end_stretch() {
    for (std::size_t i = 0; i < streams_.size(); ++i)
      check(cudaEventRecord(events_[0][i], streams_[i]), "record an event");
    std::swap(events_[0], events_[1]);
    // An event that was never recorded counts as reached.
    for (cudaEvent_t event : events_[0])
      check(cudaEventSynchronize(event), "run the population kernels");
    pace_.adapt();
  }

 private:
  std::span<const cudaStream_t> streams_;
  std::array<std::vector<cudaEvent_t>, 2> events_;
  Pace pace_{128};
};

}  // namespace cavity::kernels::cuda
