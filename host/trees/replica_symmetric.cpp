#include "host/trees/replica_symmetric.hpp"

#include "host/trees/limit/fixed_point.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

/// A float32 sum over the inputs is not known better than this.
double rounding(const Problem& problem, double value) {
  return 1e-7 * (1 + problem.inputs.back().graph_degree / 4 + std::abs(value));
}

/// Rare members carry a small growth, so its bias falls more slowly than 1/M. Where the pilot's
/// scatter shows that only a few do, it hardly falls at all. The true growth g was then found up to
/// 0.75 g (1 − g) higher.
void widen(Estimate& large, const Estimate& small, double generations) {
  const bool few =
      small.value * small.value < 30 * small.error * small.error * usual_replicas * generations / 2;
  const double change = std::abs(large.value - small.value) - small.error;
  large.error = std::hypot(large.error,
                           std::max({0.0, change, few ? large.value * (1 - large.value) / 2 : 0}));
}

FixedPoint solve(Session& session, const Equilibrium& equilibrium, std::optional<int> depth) {
  if (equilibrium.exact && (session.options().shortcuts || !equilibrium.samplable))
    return {.method = Method::exact, .means = *equilibrium.exact};
  const Problem& problem = equilibrium.problem;
  FixedPoint found =
      depth ? run_to_depth(session, problem, *depth) : find_fixed_point(session, problem);
  if (found.means.empty()) return found;
  if (!depth && !found.informed) {
    for (std::size_t f = 0; f < equilibrium.uninformed.size(); ++f)
      found.means[f].value = equilibrium.uninformed[f].value;
    return found;
  }
  if (!depth && is_inconsistent(found.means)) found.status = Status::not_converged;
  for (const int growth : {column_of(thermal::growth), column_of(thermal::transverse_growth)}) {
    if (!found.smaller.empty())
      widen(found.means[growth], found.smaller[growth], found.generations);
  }
  return found;
}

/// Of two solutions, a large random graph is in the one of greater free entropy.
struct Chosen {
  FixedPoint found;
  Boundary start;
};

template <class Solve>
Chosen solve_best(const Point& point, Approach approach, std::uint64_t seed,
                  const Solve& solve_one) {
  const Equilibrium first = make_equilibrium(point, approach, seed);
  Chosen chosen{solve_one(first), approach.start};
  if (approach.start != Boundary::automatic || !first.has_rival || approach.depth) return chosen;
  approach.start = Boundary::free;
  const FixedPoint rival = solve_one(make_equilibrium(point, approach, seed));
  const auto free_entropy = [](const FixedPoint& one) {
    return one.means[column_of(thermal::bethe)];
  };
  if (chosen.found.status != Status::ok || rival.status != Status::ok) {
    chosen.found.status = Status::not_converged;
  } else if (free_entropy(rival).value > free_entropy(chosen.found).value) {
    chosen = {rival, Boundary::free};
  }
  return chosen;
}

/// By the pilot alone.
FixedPoint roughly(Session& session, const Equilibrium& equilibrium) {
  if (equilibrium.exact)
    return {is_inconsistent(*equilibrium.exact) ? Status::not_converged : Status::ok, Method::exact,
            *equilibrium.exact};
  const Relaxation pilot = run_pilot(session, equilibrium.problem);
  const bool sound =
      pilot.order.verdict == Course::Verdict::settled && !is_inconsistent(pilot.means);
  return {.status = sound ? Status::ok : Status::not_converged, .means = pilot.means};
}

Effort effort_of(const FixedPoint& found, const Session& session) {
  return {found.status,  found.method,   found.generations,
          found.members, found.replicas, session.updates_per_second()};
}

std::optional<Estimate> read(const FixedPoint& found, const Problem& problem, int observable) {
  if (found.means.empty()) return std::nullopt;
  Estimate estimate = found.means[column_of(observable)];
  // Rounding must not make an entropy of 0 negative.
  if (observable == thermal::entropy && estimate.value < 0 && estimate.value > -1e-12)
    estimate.value = 0;
  if (found.method == Method::exact || estimate == Estimate{} ||
      (!found.informed && estimate.error == 0))
    return estimate;
  if (observable >= thermal::site_mean) estimate.value = std::clamp(estimate.value, -1.0, 1.0);
  const bool extensive = observable >= thermal::bethe && observable <= thermal::entropy;
  estimate.error = std::max(estimate.error, extensive ? rounding(problem, estimate.value)
                                                      : 3e-7 * std::abs(estimate.value));
  return estimate;
}

SymmetricSolution solve_point(Session& session, const Point& point,
                              const SymmetricOptions& options) {
  const Approach approach{.start = options.start, .depth = options.depth};
  FixedPoint found =
      solve_best(point, approach, options.run.seed, [&](const Equilibrium& equilibrium) {
        return solve(session, equilibrium, options.depth);
      }).found;
  found.informed = found.informed || options.depth;
  const Problem problem = make_equilibrium(point, approach, 0).problem;
  const auto column = [&](int observable) { return read(found, problem, observable); };
  const Sites sites = sites_of(point.model);
  SymmetricSolution result{effort_of(found, session), point, options.start};
  (sites == Sites::particles ? result.density : result.magnetization) =
      column(sites == Sites::bits ? thermal::overlap : thermal::site_mean);
  result.overlap = column(thermal::overlap);
  if (sites == Sites::bits) result.bit_error = column(thermal::bit_error);
  if (options.depth || found.means.empty()) return result;
  result.entropy = column(thermal::entropy);
  if (sites == Sites::bits) return result;
  result.free_entropy = column(thermal::bethe);
  result.energy = column(thermal::energy);
  result.stability = stability_of(found.means);
  if (result.density) {
    const double log_fugacity = std::log(point.get("fugacity").value_or(1));
    result.energy = {0 - log_fugacity * result.density->value,
                     std::abs(log_fugacity) * result.density->error};
  }
  return result;
}

SurveySolution solve_survey(Session& session, const Point& point) {
  const Problem problem = make_survey(point, session.options().seed);
  const FixedPoint found = solve(session, {problem}, std::nullopt);
  return {effort_of(found, session), point, read(found, problem, thermal::bethe),
          read(found, problem, thermal::order)};
}

/// `problem_at` checks each point before any is solved.
template <class Result, class ProblemAt, class Solve>
std::vector<Result> solve_all(std::span<const Point> points, const RunOptions& options,
                              const ProblemAt& problem_at, const Solve& solve_one) {
  Runner runner(options);
  std::vector<Result> results(points.size());
  for (std::size_t row = 0; row < points.size(); ++row) {
    check_fits(runner.executor(), problem_at(points[row]), options.population);
    results[row].point = points[row];
  }
  runner.solve_rows(points.size(), [&](std::size_t row, Session& session) {
    results[row] = solve_one(session, points[row]);
    if (session.stopped()) results[row].status = Status::interrupted;
    return std::vector<Row>{to_row(results[row])};
  });
  return results;
}

}  // namespace

Estimate stability_of(const Means& means) {
  return std::ranges::max(means[column_of(thermal::growth)],
                          means[column_of(thermal::transverse_growth)], {}, &Estimate::value);
}

// An oscillation breaks the identity outright. A finite population does so by far less.
bool is_inconsistent(const Means& means) {
  const Estimate mismatch = means[column_of(thermal::mismatch)];
  const double size = means[column_of(thermal::bethe)].value;
  return is_nonzero(mismatch, usual_replicas - 1, 0.01 * (1 + std::abs(size)));
}

Point unobserved(Point point) {
  for (const char* name : {"reveal", "tilt", "init"}) point.model.values.erase(name);
  return point;
}

std::optional<bool> is_equilibrium(Session& session, const Point& point) {
  const std::uint64_t seed = session.options().seed;
  const Equilibrium followed = make_equilibrium(point, {Approach::Aim::glass}, seed);
  const Equilibrium usual = make_equilibrium(point, {}, seed);
  // A symmetric solution gives way to an ordered one that it is unstable to, or that overtakes it.
  if (!usual.has_rival)
    return followed.uninformed.empty() || !usual.problem.unstable() ||
           usual.exact == followed.exact;
  const Chosen best =
      solve_best(point, {}, seed, [&](const Equilibrium& one) { return roughly(session, one); });
  if (best.found.status != Status::ok) return std::nullopt;
  return followed.uninformed.empty() ? best.start != Boundary::free
                                     : best.found.means[kernels::column::order].value == 0;
}

bool calibrate(Session& session, const Point& point, Problem& problem) {
  if (problem.family == Family::custom) {
    Task blank = make_task(problem, default_members(problem, 32768, 2048), {.warmup = 3},
                           problem.key.with("blank"));
    blank.job.informed = 0;
    problem.facts.biased = session.run({blank}).front().mean(kernels::column::order) != 0;
  }
  if (!problem.carried()) return true;
  const Chosen priors =
      solve_best(unobserved(point), {Approach::Aim::glass}, session.options().seed,
                 [&](const Equilibrium& one) { return roughly(session, one); });
  const double children = problem.inputs.back().mean;
  problem.facts.transmission = children > 0 ? stability_of(priors.found.means).value / children : 0;
  if (priors.start == Boundary::free && problem.disordered_rule)
    problem.rule = *problem.disordered_rule;
  return priors.found.status == Status::ok;
}

std::vector<SymmetricSolution> replica_symmetric(std::span<const Point> points,
                                                 const SymmetricOptions& options) {
  check_depth(options.depth);
  const Approach approach{.start = options.start, .depth = options.depth};
  std::vector<SymmetricSolution> results = solve_all<SymmetricSolution>(
      points, options.run,
      [&](const Point& point) { return make_equilibrium(point, approach, 0).problem; },
      [&](Session& session, const Point& point) { return solve_point(session, point, options); });
  // Also where a stop came before the point was begun.
  for (SymmetricSolution& result : results) result.start = options.start;
  return results;
}

SymmetricSolution replica_symmetric(const Model& model, const Ensemble& ensemble,
                                    const SymmetricOptions& options) {
  const Point point{model, ensemble};
  return replica_symmetric(std::span(&point, 1), options).front();
}

std::vector<SurveySolution> survey_propagation(std::span<const Point> points,
                                               const RunOptions& options) {
  return solve_all<SurveySolution>(
      points, options, [](const Point& point) { return make_survey(point, 0); }, solve_survey);
}

SurveySolution survey_propagation(const Model& model, const Ensemble& ensemble,
                                  const RunOptions& options) {
  const Point point{model, ensemble};
  return survey_propagation(std::span(&point, 1), options).front();
}

}  // namespace cavity
