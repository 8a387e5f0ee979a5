// Belief propagation, Glauber dynamics and peeling, written plainly: in doubles, on one thread.
#pragma once

#include "host/reference/specification.hpp"
#include "kernels/bp/job.hpp"
#include "kernels/glauber/job.hpp"
#include "kernels/peel/job.hpp"

namespace cavity::reference {

/// Gives the logs of the first message into this variable. It is called for each socket in turn.
using StartingMessage = std::function<void(std::uint32_t variable, std::span<double> logs)>;

struct Messages {
  kernels::bp::Run run;
  std::vector<std::size_t> first;  ///< by socket, into `logs`
  std::vector<double> logs;
  std::vector<double> mean_field;
};

Messages propagate(const Specification& model, const kernels::bp::Run& run,
                   const StartingMessage& start, const kernels::StopRequest& stop);

/// The change of one value, for the controller. `unit` is the inverse of the last largest change.
inline void tally_change(double fresh, double old, double last_change, double unit,
                         kernels::bp::Tally& tally) {
  if (fresh == old) return;
  const double scale = 1 / (1 + std::abs(fresh));
  const double change = std::isinf(fresh) ? 1 : (fresh - old) * scale;
  const double now = std::clamp(change * unit, -2.0, 2.0);
  const double last = std::isinf(fresh) ? 0 : std::clamp(last_change * scale * unit, -2.0, 2.0);
  tally.add({std::abs(change), old < -40 && fresh < old ? 0 : std::abs(change),
             static_cast<std::int64_t>(1024 * now * last),
             static_cast<std::int64_t>(1024 * last * last)});
}

/// Of the job's network it reads only the dynamics. The job is not packed, and `rows` gives each
/// vertex's row in it. Returns the seconds that it took.
double sweep(const Specification& model, std::span<const std::uint32_t> rows,
             kernels::glauber::Job& job);

std::vector<kernels::peel::Outcome> peel(const kernels::peel::Job& job);

}  // namespace cavity::reference
