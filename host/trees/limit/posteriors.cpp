// The final population, as users get it.
#include "host/trees/limit/fixed_point.hpp"

#include "host/trees/branch/branch.hpp"

namespace cavity {
namespace {

Task final_task(Session& session, const Problem& problem, const FixedPoint& found) {
  const kernels::Schedule schedule{.warmup = found.generations, .blocks = 0};
  const Key key = main_run_key(problem).with(0);
  Task task = make_task(problem, found.members, schedule, key);
  task.job.informed = found.start;
  if (found.method != Method::steered || found.means.empty()) return task;
  const double order = found.means[kernels::column::order].value;
  if (order <= 0) return task;
  const Branch branch(session, problem, selection_axis());

  return branch.hold({.abscissa = branch.abscissa(order),
                      .members = found.members,
                      .length = found.generations,
                      .start = 0,
                      .key = key});
}

}  // namespace

Posteriors final_posteriors(Session& session, const Problem& problem, const FixedPoint& found) {
  Task task = final_task(session, problem, found);
  task.job.keep_members = true;
  const std::vector<float> members = std::move(session.run({task}).front().members);

  const std::size_t count = found.members;
  const std::size_t parts = problem.carried() ? 3 : problem.rule.parts;
  const std::size_t width = problem.rule.floats() / parts;
  const std::size_t states = problem.rule.parts > 1 ? width : parts;
  Posteriors posteriors{{count * parts / states, width}, std::vector<float>(members.size())};
  // A bundle holds likelihoods, and its parts go family by family.
  std::vector<double> prior;
  if (parts > 1) posteriors.shape.insert(posteriors.shape.begin(), states);
  if (problem.rule.parts > 1) prior = problem.facts.broadcast(problem.control).root_law;
  std::vector<double> eta(width);
  for (std::size_t i = 0; i < count * parts; ++i) {
    const std::size_t part = i / count;
    for (std::size_t x = 0; x < width; ++x) {
      eta[x] = members[(part * width + x) * count + i % count] * (prior.empty() ? 1 : prior[x]);
    }
    const double sum = prior.empty() ? 1 : sum_of(eta);
    const std::size_t row = (part % states * (parts / states) + part / states) * count + i % count;
    for (std::size_t x = 0; x < width; ++x)
      posteriors.values[row * width + x] = static_cast<float>(eta[x] / sum);
  }
  return posteriors;
}

}  // namespace cavity
