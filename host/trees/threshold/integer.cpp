// Thresholds in a parameter that takes whole values, and so cannot be steered.
#include "host/trees/limit/fixed_point.hpp"
#include "host/trees/replica_symmetric.hpp"
#include "host/trees/threshold/scan.hpp"
#include "host/trees/threshold/variation.hpp"

namespace cavity {
namespace {

using enum Answer;

Answer is_condensed(Session& session, const Problem& problem) {
  if (problem.unstable()) return yes;
  // A chain has no complexity.
  if (!problem.branches()) return no;
  const FixedPoint found = find_fixed_point(session, problem);
  if (found.means.empty()) return not_yet;
  const auto [complexity, error] = found.means[column_of(kernels::observable::complexity)];
  // Where everything is frozen there is no noise, and rounding must not give a 0 a sign.
  return exceeds({-complexity, error}, resolution * problem.inputs.back().graph_degree,
                 usual_replicas - 1);
}

/// Continuity means nothing between two integers. So report the type of the transition in the
/// model's real parameter, at the integer on the informed side.
Transition type_at(Session& session, const Problem& problem) {
  if (!problem.unstable()) return Transition::discontinuous;
  if (!problem.rule_axis || !problem.rule_axis->linear) return Transition::unexamined;
  const Axis& axis = *problem.rule_axis;
  const Branch branch(session, with_knob(problem, axis.knob, axis.top()), selection_axis());
  Outline outline = branch.outline(Estimate{});
  const std::vector<Turn> turns =
      find_turns(outline, {[](const Estimate&) { return INFINITY; }, {}, first_slope(problem)});
  if (turns.empty()) return Transition::continuous;
  if (turns[0].proved && outline.points()[turns[0].fold].strength.value < 0)
    return Transition::discontinuous;
  return turns[0].first == 0 ? Transition::undecided : Transition::continuous;
}

}  // namespace

std::vector<Crossing> integer_crossings(Session& session, const Variation& variation, Kind kind) {
  const auto problem_at = [&](const Rung& rung) {
    Problem problem = variation.problem_at(rung.abscissa);
    // If the priors diverge, the point lies beyond the linear instability.
    if (!calibrate(session, variation.point_at(rung.abscissa), problem))
      problem.facts.transmission = 1;
    return problem;
  };
  const auto look = [&](Rung& rung) {
    rung.decide(
        (kind == Kind::condensation ? is_condensed : is_solvable)(session, problem_at(rung)));
  };
  Ladder ladder = variation.ladder();
  // Enough children reveal any state that one of them tells of.
  ladder.exists = ladder.once && kind == Kind::reconstruction && !variation.blind();
  return scan_ladder(&session, ladder, look, [&](const Rung& /*before*/, const Rung& past) {
    const Problem problem = problem_at(past);
    const FixedPoint found = find_fixed_point(session, problem);
    return Crossing{type_at(session, problem), found.status, {}, found.means};
  });
}

}  // namespace cavity
