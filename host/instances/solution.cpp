#include "host/instances/solution.hpp"

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"
#include "host/numerics/matching.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {
namespace {

/// The share of the known variables whose likeliest state is right, under the best relabeling.
/// States within 1e-4 of the likeliest share the guess.
std::optional<Estimate> accuracy(const Specification& model, const std::vector<int>& truth,
                                 std::span<const double> marginals) {
  if (truth.empty() || std::ranges::max(truth) < 0) return std::nullopt;
  std::size_t size = std::ranges::max(truth) + 1;
  for (std::size_t v = 0; v < model.variables(); ++v)
    size = std::max<std::size_t>(size, model.states(v));
  Matrix counts(size, std::vector<double>(size));
  double known = 0;
  for (std::size_t v = 0; v < model.variables(); ++v) {
    const std::span<const double> own = marginals.first(model.states(v));
    marginals = marginals.subspan(own.size());
    if (truth[v] < 0) continue;
    ++known;
    const auto ties = [best = std::ranges::max(own)](double p) { return p >= best * (1 - 1e-4); };
    const double share = 1 / static_cast<double>(std::ranges::count_if(own, ties));
    for (std::size_t x = 0; x < own.size(); ++x) counts[truth[v]][x] += ties(own[x]) ? share : 0;
  }
  return Estimate{best_matching(counts) / known, 0};
}

}  // namespace

std::vector<int> joint_shape(const Specification& model, std::span<const std::uint32_t> variables) {
  std::vector<int> shape;
  double size = 1;
  for (const std::uint32_t variable : variables) size *= shape.emplace_back(model.states(variable));
  if (size > 1 << 20) throw InputError("a joint marginal may have at most 2^20 entries");
  return shape;
}

Inference summarize(const Point& point, const Specification& model, const InstanceOptions& options,
                    Solution& solution) {
  Inference result{.point = point,
                   .status = solution.status,
                   .variables = static_cast<std::int64_t>(model.variables()),
                   .solved = solution.status == Status::ok ? 1 : 0};
  if (solution.marginals.empty()) return result;
  const auto n = static_cast<double>(model.variables());
  // Adding 0 turns −0 into 0.
  const auto per_variable = [n](double total) { return Estimate{total / n + 0.0, 0}; };
  const double logs = solution.factor_logs + solution.vertex_logs;
  result.log_z = Estimate{solution.log_z, 0};
  result.free_entropy = per_variable(solution.log_z);
  result.energy = per_variable(model.beta > 0 ? -solution.factor_logs / model.beta : -logs);
  result.entropy = per_variable(solution.log_z - logs);
  double first_state = 0;
  for (std::size_t at = 0; model.q > 0 && at < solution.marginals.size(); at += model.q)
    first_state += solution.marginals[at];
  if (describe(point.model).instance.magnetized)
    result.magnetization = per_variable((model.q * first_state - n) / (model.q - 1));
  if (sites_of(point.model) == Sites::particles) {
    double occupied = 0;
    for (std::size_t at = 1; at < solution.marginals.size(); at += 2)
      occupied += solution.marginals[at];
    result.density = per_variable(occupied);
  }
  result.accuracy = accuracy(model, truth_of(model, options), solution.marginals);

  if (!options.keep_marginals && !options.keep_factor_marginals && options.local.empty())
    return result;
  result.instance = model.instance;
  result.states = model.q > 0 ? std::vector{model.q} : model.instance->factors()->states();
  if (options.keep_marginals) result.marginals = solution.marginals;
  result.factor_marginals = std::move(solution.factor_marginals);
  result.local = options.local;
  result.local_marginal = std::move(solution.local);
  return result;
}

Inference average(std::vector<Inference> results) {
  Inference mean = results.front();
  mean.instances = static_cast<int>(results.size());
  if (results.size() == 1) return mean;
  mean.variables = std::llround(mean_of(results, [](const Inference& one) {
                                  return static_cast<double>(one.variables);
                                }).value);
  mean.solved = mean.starts = 0;
  for (const Inference& one : results) {
    mean.solved += one.solved;
    mean.starts += one.starts;
    if (one.status != Status::ok && mean.status != Status::interrupted) mean.status = one.status;
    mean.fixed_points = std::max(mean.fixed_points, one.fixed_points);
    mean.iterations = std::max(mean.iterations, one.iterations);
    mean.residual = std::max(mean.residual, one.residual);
    mean.damping = std::max(mean.damping, one.damping);
    mean.width = std::max(mean.width, one.width);
  }
  std::erase_if(results, [](const Inference& one) { return one.status != Status::ok; });
  for (const auto column :
       {&Inference::log_z, &Inference::free_entropy, &Inference::energy, &Inference::entropy,
        &Inference::magnetization, &Inference::density, &Inference::accuracy}) {
    (mean.*column).reset();
    // One instance has no scatter to give an error from.
    if (results.size() < 2 || !(results.front().*column)) continue;
    mean.*column = mean_of(
        results, [&](const Inference& one) { return (one.*column).value_or(Estimate{}).value; });
  }
  return mean;
}

}  // namespace cavity
