// Where a frozen fraction appears.
#include "host/trees/threshold/crossing.hpp"
#include "host/trees/threshold/variation.hpp"

#include <algorithm>

#include "host/trees/enumeration/enumerate.hpp"
#include "host/trees/limit/fixed_point.hpp"

namespace cavity {
namespace {

using enum Freezing::Verdict;

/// The frozen fraction leaves a fold as the square root of the distance, and 0 in proportion to it.
constexpr double least_jump = 0.01;

/// Whether enough children are known to freeze their parent.
bool must_freeze(const Problem& problem) {
  return problem.facts.hard && problem.family == Family::symmetric && !problem.facts.never_solvable;
}

std::vector<Crossing> along_integers(Session& session, const Variation& variation) {
  const auto look = [&](Rung& rung) {
    const Freezing::Verdict verdict = evolve_supports(variation.problem_at(rung.abscissa)).verdict;
    const Answer rigid = verdict == persists ? Answer::yes : Answer::no;
    rung.decide(verdict == undecided ? Answer::not_yet : rigid);
  };
  Ladder ladder = variation.ladder();
  ladder.exists = ladder.once && must_freeze(variation.problem());
  return scan_ladder(nullptr, ladder, look, [&](const Rung& /*before*/, const Rung& past) {
    const Problem problem = variation.problem_at(past.abscissa);
    return Crossing{Transition::discontinuous,
                    Status::ok,
                    {},
                    settled_fields(session, problem),
                    Estimate{evolve_supports(problem).frozen, 0}};
  });
}

Crossing along_degree(Session& session, const Variation& variation) {
  const auto problem_at = [&](double mean) {
    return with_knob(variation.problem(), kernels::Knob::degree, mean);
  };
  double high = 0.75;
  while (evolve_supports(problem_at(high)).verdict != persists) {
    if (high == max_degree) return must_freeze(variation.problem()) ? Crossing{} : Crossing::none();
    high = std::min<double>(2 * high, max_degree);
  }
  // Between the last mean that surely thaws and the first that surely persists, nothing is known.
  double low = 0;
  double first_doubt = high;
  double last_doubt = 0;
  const double resolution = variation.tolerance(high) / 64;
  for (;;) {
    const double below = std::min(first_doubt, high) - low;
    const double above = high - std::max(last_doubt, low);
    if (std::max(below, above) < std::max(resolution, (last_doubt - first_doubt) / 2)) break;
    const double mean = below > above ? low + below / 2 : high - above / 2;
    const Freezing::Verdict verdict = evolve_supports(problem_at(mean)).verdict;
    if (verdict != undecided) {
      (verdict == persists ? high : low) = mean;
    } else {
      first_doubt = std::min(first_doubt, mean);
      last_doubt = std::max(last_doubt, mean);
    }
  }
  const Estimate value{(low + high) / 2, (high - low) / 2};
  const double frozen = evolve_supports(problem_at(high)).frozen;
  const double further = evolve_supports(problem_at(high + 3 * (high - low))).frozen;
  const Status status =
      value.error <= variation.tolerance(high) ? Status::ok : Status::not_converged;
  const bool jumps = frozen > least_jump;
  // A fold of the frozen fraction may be one of the whole law, on which no run would settle.
  const Means means = variation.problem().facts.all_or_nothing
                          ? Means()
                          : settled_fields(session, problem_at(high));
  return {jumps ? Transition::discontinuous : Transition::continuous, status, value, means,
          jumps ? Estimate{frozen, further - frozen} : Estimate{}};
}

}  // namespace

std::vector<Crossing> rigidity_crossings(Session& session, const Variation& variation) {
  if (variation.is_integer()) return along_integers(session, variation);
  // No model's own parameter rules more states out, except at the very end of its range.
  if (variation.axis().knob == kernels::Knob::rule) return {Crossing::none()};
  return {along_degree(session, variation)};
}

}  // namespace cavity
