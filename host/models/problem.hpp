// A recursion at one point of its parameters: all that the solvers know of a model.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "host/engine/tasks.hpp"
#include "host/numerics/key.hpp"
#include "host/numerics/markov/broadcast.hpp"
#include "host/reference/observer.hpp"

namespace cavity {

/// A knob's range. The signal grows from nothing at `origin` to its most at `limit`.
struct Axis {
  kernels::Knob knob = kernels::Knob::rule;
  double origin = 0;
  double limit = 1;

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

/// What a population's members are, and so which observables its rule sums.
enum class Family : std::uint8_t {
  custom,   ///< anything, with an order parameter
  thermal,  ///< cavity messages or surveys; see parts/thermal.hpp
  // These three have the observables of parts/reconstruction.hpp.
  symmetric,  ///< posteriors, where a symmetry makes all true states alike
  channel,    ///< a posterior for each true state
  carried,    ///< posteriors that carry their own prior
};

/// What is known exactly of a recursion. How it behaves, the solvers measure.
struct Facts {
  /// The most that the order parameter can be, one generation after the fully informed start.
  double max_order = 1;
  /// What one input passes on of a small order parameter: λ² for a channel. 0 may mean unknown.
  double transmission = 0;
  /// Children per input, and vertices per factor of the graph.
  double branching = 1;
  double arity = 2;
  /// If known, b in Ψ' = Ψ + bΨ² + … at the linear instability. A positive b proves a fold.
  std::optional<double> quadratic{};
  /// By the control. Throws InputError if its tables would be too large.
  std::function<Broadcast(double)> broadcast{};
  std::function<double(double)> density{};
  /// Some state can be ruled out.
  bool hard = false;
  /// Every informed member is frozen, as when colors are copied without noise.
  bool all_or_nothing = false;
  /// At any value of the parameter that is varied.
  bool never_solvable = false;
  /// The model itself, as by a field, leaves no uninformed fixed point.
  bool biased = false;
  bool has_complexity = true;
  bool has_density = false;
  /// The channel is a matrix, which the control mixes with its stationary law.
  bool linear_matrix = false;
  /// The accuracy of a guess made without the leaves.
  double prior_accuracy = 0.5;
  /// The chance that an input whose children are all frozen leaves its parent one state.
  double forcing = 1;
  /// At the control 1, a frozen child instead rules out only its own state.
  bool excludes_own_state = false;
  /// The arithmetic per float that is read, against that of the Potts rule.
  double arithmetic = 1;
};

struct Problem {
  kernels::BoundRule rule;
  double control = 0;  ///< the rule's one real parameter
  std::vector<kernels::Inputs> inputs;
  ReferenceRun reference;
  Key key;
  Observer observer;
  /// See `Schedule::settling`.
  std::uint32_t settling = 0;
  /// Where members carry their priors: the rule that settles on a disordered one, if that differs.
  std::optional<kernels::BoundRule> disordered_rule;
  /// The range of the control, if it can be steered.
  std::optional<Axis> rule_axis;
  /// A named real parameter of the model as a function of the control; empty if it has no value.
  std::function<std::optional<double>(std::string_view, double)> express;
  Family family = Family::custom;
  Facts facts;

  [[nodiscard]] bool reconstruction() const { return family > Family::thermal; }
  [[nodiscard]] bool carried() const { return family == Family::carried; }
  [[nodiscard]] bool informs() const { return facts.biased || observer.informs(); }
  /// The factor by which a generation multiplies a small order parameter.
  [[nodiscard]] double growth() const { return facts.transmission * inputs.back().mean; }
  [[nodiscard]] bool branches() const { return inputs.back().mean * facts.branching > 1; }
  /// Whether the leaves are known to tell nothing. A tree that dies out passes nothing on, and
  /// neither does a noisy chain.
  [[nodiscard]] bool extinct() const {
    const bool perfect_chain = facts.hard && facts.transmission > 1 - 1e-12 &&
                               inputs.back().cumulative == std::vector{0.0};
    return facts.never_solvable || (reconstruction() && !branches() && !perfect_chain);
  }
  /// Rounding must not decide on which side a point exactly at the instability lies.
  [[nodiscard]] bool unstable() const { return growth() > 1 + 1e-12 && !informs(); }
};

/// Without `shortcuts`, the facts that only save time are forgotten.
inline Problem allowed_facts(const RunOptions& options, Problem problem) {
  if (options.shortcuts) return problem;
  problem.facts.transmission = 0;
  problem.facts.quadratic.reset();
  problem.facts.all_or_nothing = problem.facts.never_solvable = false;
  if (problem.rule_axis) problem.rule_axis->linear.reset();
  return problem;
}

/// An unsteered run from the observer's start.
inline Task make_task(const Problem& problem, std::uint32_t members, kernels::Schedule schedule,
                      Key key) {
  schedule.settling = problem.settling;
  schedule.warmup += problem.settling;
  return {{.rule = problem.rule,
           .control = problem.control,
           .inputs = problem.inputs,
           .members = members,
           .key = key.bits(),
           .informed = problem.observer.init,
           .schedule = schedule},
          problem.reference};
}

}  // namespace cavity
