#include "src/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>

#include "cavity/errors.hpp"
#include "host/io/text.hpp"

namespace cavity::program {
namespace {

/// When the first signal came, or 0.
std::atomic<Clock::rep> signaled = 0;

void on_signal(int signal) {
  const Clock::duration now = Clock::now().time_since_epoch();
  Clock::rep first = 0;
  // A launcher may pass on a signal that has already come directly.
  if (signaled.compare_exchange_strong(first, now.count()) ||
      now - Clock::duration(first) < std::chrono::seconds(1))
    return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

double read_time_limit(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.text("--max-time");
  if (!given) return INFINITY;
  std::string text = lower_case(*given);
  const double unit = text.ends_with('h') ? 3600 : 1 + 59 * static_cast<int>(text.ends_with('m'));
  if (unit > 1 || text.ends_with('s')) text.pop_back();
  const double count = parse_number(text).value_or(0);
  if (count <= 0)
    throw InputError(
        fmt::format("--max-time takes seconds, or a time such as 90m or 12h, not '{}'", *given));
  return count * unit;
}

std::string time_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::floor(seconds) + 1);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

std::function<bool()> watch_for_stop(const Arguments& arguments, Clock::time_point began) {
  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  return [began, limit = read_time_limit(arguments)] {
    return signaled != 0 || (std::isfinite(limit) && seconds_since(began) > limit);
  };
}

ProgressBar::ProgressBar(bool wanted) : visible_(wanted && isatty(STDERR_FILENO) != 0) {}

void ProgressBar::clear() const {
  if (drawn_ != Clock::time_point()) std::cerr << "\r\x1b[K";
}

void ProgressBar::show(const Progress& progress) {
  if (!visible_ || seconds_since(drawn_) < 0.1) return;
  drawn_ = Clock::now();
  constexpr int cells = 20;
  const double share = std::clamp(progress.share, 0.0, 1.0);
  std::string line =
      fmt::format("[{:<{}}] {}/{}", std::string(static_cast<std::size_t>(share * cells), '#'),
                  cells, progress.rows_done, progress.rows);
  if (progress.estimate) line += "  " + to_string(*progress.estimate);
  if (share > 0) {
    const double left = progress.seconds_left.value_or(seconds_since(began_) * (1 - share) / share);
    line += fmt::format("  about {} left", time_text(left));
  }
  // A line that wraps could not be cleared.
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    line = line.substr(0, size.ws_col - 1);
  std::cerr << '\r' + line + "\x1b[K";
}

}  // namespace cavity::program
