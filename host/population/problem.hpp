// A recursion at one point of its parameters: all that the solvers know of a model.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "host/population/key.hpp"
#include "kernels/driver/job.hpp"

namespace cavity {

/// The model's plain implementation, which runs the same jobs.
using ReferenceRun =
    std::function<kernels::Trace(const kernels::Job&, const kernels::StopRequest&)>;

/// A knob's range. The signal grows from nothing at `origin` to its most at `limit`.
struct Axis {
  kernels::Knob knob = kernels::Knob::rule;
  double origin = 0;
  double limit = 1;
  /// 1/n, if the order parameter passed on by one generation grows as (value − origin)ⁿ.
  double gain = 1;
  /// Where the uninformed fixed point turns unstable, even if that is beyond the limit.
  std::optional<double> linear;

  /// Multiplies a value into a strength, which grows with the signal.
  [[nodiscard]] double sign() const { return limit > origin ? 1 : -1; }
  /// Whether the linear instability comes before the limit, by more than rounding.
  [[nodiscard]] bool reaches_linear() const {
    return linear && (*linear - origin) / (limit - origin) < 1 - 1e-12;
  }
  /// No transition lies beyond this.
  [[nodiscard]] double top() const { return linear && reaches_linear() ? *linear : limit; }
};

struct Problem {
  kernels::BoundRule rule;
  double control = 0;
  std::vector<kernels::Inputs> inputs;
  ReferenceRun reference;
  Key key;

  /// The order parameter of the fully informed start.
  double max_order = 1;
  /// What one input passes on of a small order parameter: λ² for a channel.
  double transmission = 0;
  /// If known, b in Ψ' = Ψ + bΨ² + … at the linear instability. A positive b proves a fold.
  std::optional<double> quadratic;
  /// The range of the rule's own parameter, if it has one.
  std::optional<Axis> rule_axis;

  /// The rule sums the observables of kernels/rules/reconstruction.hpp.
  bool reconstruction = false;
  /// Every informed member is frozen, as when colors are copied without noise.
  bool all_or_nothing = false;
  /// The accuracy of a guess made without the leaves.
  double prior_accuracy = 0;

  /// The factor by which a generation multiplies a small order parameter.
  [[nodiscard]] double growth() const { return transmission * inputs.back().mean; }
  /// A tree that dies out passes nothing on, and neither does a noisy chain.
  [[nodiscard]] bool extinct() const {
    const bool perfect_chain = all_or_nothing && inputs.back().cumulative == std::vector{0.0};
    return reconstruction && inputs.back().mean <= 1 && !perfect_chain;
  }
  /// Rounding must not decide on which side a point exactly at the instability lies.
  [[nodiscard]] bool unstable() const { return growth() > 1 + 1e-12; }
};

/// What the runner is handed. Pure: its trace depends on nothing else.
struct Task {
  kernels::Job job;
  ReferenceRun reference;
};

/// An unsteered run from the fully informed start.
inline Task make_task(const Problem& problem, std::uint32_t members,
                      const kernels::Schedule& schedule, Key key) {
  return {{.rule = problem.rule,
           .control = problem.control,
           .inputs = problem.inputs,
           .members = members,
           .key = key.bits(),
           .schedule = schedule},
          problem.reference};
}

}  // namespace cavity
