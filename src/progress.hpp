// Progress on a terminal, and the ways in which a run is asked to stop.
#pragma once

#include <chrono>
#include <functional>

#include "src/command.hpp"

namespace cavity::program {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

/// True after SIGINT, SIGTERM or `--max-time`. A later signal ends the program at once.
std::function<bool()> watch_for_stop(const Arguments& arguments, Clock::time_point began);

/// One line of standard error, which is cleared again at the end.
class ProgressBar {
 public:
  explicit ProgressBar(bool wanted);
  ~ProgressBar() { clear(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(const Progress& progress);
  void clear() const;

 private:
  bool visible_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point drawn_{};
};

}  // namespace cavity::program
