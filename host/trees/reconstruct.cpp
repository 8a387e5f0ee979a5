#include "cavity/reconstruct.hpp"

#include "cavity/errors.hpp"
#include "host/models/description.hpp"
#include "host/trees/enumeration/enumerate.hpp"
#include "host/trees/limit/fixed_point.hpp"
#include "host/trees/limit/observables.hpp"
#include "host/trees/replica_symmetric.hpp"
#include "host/trees/sizes.hpp"

namespace cavity {
namespace {

Reconstruction solve(Session& session, const Point& point, const ReconstructOptions& options) {
  Problem problem = make_problem(point, options.root, options.run.seed);
  if (!calibrate(session, point, problem)) return {{}, point, Status::not_converged};
  if (options.depth && problem.carried()) {
    // A limit forgets how it started, but a finite depth needs the priors to have settled.
    problem.settling = 128;
    // Σ is summed over two generations, which is right only at a fixed point.
    problem.facts.has_complexity = false;
  }
  const FixedPoint found = options.depth ? run_to_depth(session, problem, *options.depth)
                                         : find_fixed_point(session, problem);
  Reconstruction result{to_observables(found.means, problem),
                        point,
                        found.status,
                        found.method,
                        found.generations,
                        std::int64_t{found.members} * problem.rule.parts,
                        found.replicas,
                        session.updates_per_second()};
  if (session.stopped()) {
    result.status = Status::interrupted;
    return result;
  }
  // The same keys replay the same runs, so asking for a history changes no result.
  if (options.history) {
    problem.facts.has_complexity = problem.facts.has_complexity && !problem.carried();
    for (const Means& means : run_depths(session, problem, found, 1)) {
      result.history.push_back(to_observables(means, problem));
    }
  }
  if (options.keep_posteriors) result.posteriors = final_posteriors(session, problem, found);
  return result;
}

std::vector<Reconstruction> enumerate(std::span<const Point> points,
                                      const ReconstructOptions& options) {
  if (!options.depth) throw InputError("`enumerate` needs `depth`");
  if (options.keep_posteriors)
    throw InputError("`enumerate` has no population for `dump` to write");
  std::vector<Reconstruction> results;
  for (const Point& point : points) {
    if (options.run.cancelled && options.run.cancelled()) {
      results.emplace_back().point = point;
      continue;
    }
    const std::vector<Observables> depths =
        enumerate_depths(make_problem(point, options.root, 0), *options.depth);
    results.push_back({depths.back(), point, Status::ok, Method::enumerated, *options.depth});
    if (options.history) results.back().history = depths;
    if (options.run.finished) options.run.finished(results.size() - 1, {to_row(results.back())});
  }
  return results;
}

}  // namespace

std::vector<Reconstruction> reconstruct(std::span<const Point> points,
                                        const ReconstructOptions& options) {
  check_depth(options.depth);
  if (options.enumerate) return enumerate(points, options);
  Runner runner(options.run);
  std::vector<Reconstruction> results(points.size());
  for (std::size_t row = 0; row < points.size(); ++row) {
    check_fits(runner.executor(), make_problem(points[row], options.root, options.run.seed),
               options.run.population);
    results[row].point = points[row];
  }
  runner.solve_rows(points.size(), [&](std::size_t row, Session& session) {
    results[row] = solve(session, points[row], options);
    return std::vector<Row>{to_row(results[row])};
  });
  return results;
}

Reconstruction reconstruct(const Model& model, const Ensemble& ensemble,
                           const ReconstructOptions& options) {
  const Point point{model, ensemble};
  return reconstruct(std::span(&point, 1), options).front();
}

}  // namespace cavity
