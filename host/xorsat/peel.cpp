// The cores of many random hypergraphs, beside the finite-size prediction.
#include <chrono>
#include <numbers>

#include "cavity/errors.hpp"
#include "cavity/xorsat.hpp"
#include "host/population/executor.hpp"
#include "host/population/statistics.hpp"
#include "host/xorsat/size.hpp"

namespace cavity {
namespace {

using kernels::peel::Outcome;
using kernels::peel::Shape;

constexpr int most_samples = 100'000'000;
/// Between two looks for a cancellation.
constexpr double equations_at_once = 2e8;

Shape shape_of(const Point& point, const PeelOptions& options) {
  const auto [arity, equations, variables] = system_size(point);
  const Key key = Key(options.run.seed).with("peel").with(arity).with(equations).with(variables);
  return {key.bits(), static_cast<std::uint32_t>(arity), equations, variables,
          options.keep_samples};
}

void predict(int arity, Peeling& result) {
  if (arity < 3) return;
  const XorsatConstants constants = xorsat_constants(arity);
  const auto n = static_cast<double>(result.equations);
  const double rho = static_cast<double>(result.variables) / n;
  const double scaled = (rho - constants.rho_d) * std::sqrt(n) * constants.a -
                        constants.b * constants.kappa * std::pow(n, -1.0 / 6);
  result.constants = constants;
  result.scaled = scaled;
  result.predicted = std::erfc(scaled / std::numbers::sqrt2) / 2;
  result.predicted_size =
      xorsat_core(arity, std::clamp(1 / rho, constants.alpha_d, 100.0)).equations;
}

void summarize(std::vector<Outcome> outcomes, Peeling& result) {
  const auto samples = static_cast<double>(outcomes.size());
  std::erase_if(outcomes, [](const Outcome& one) { return one.equations == 0; });
  const auto cores = static_cast<double>(outcomes.size());
  // One more of each kind keeps the error above 0 where the samples have only one.
  const double smoothed = (cores + 1) / (samples + 2);
  result.core_probability = {cores / samples, std::sqrt(smoothed * (1 - smoothed) / samples)};
  if (outcomes.size() < 2) return;
  result.core_size = mean_of(outcomes, [&](const Outcome& one) {
    return one.equations / static_cast<double>(result.equations);
  });
}

Peeling peel_point(Executor& executor, const Point& point, const PeelOptions& options) {
  const Shape shape = shape_of(point, options);
  Peeling result{.point = point, .equations = shape.equations, .variables = shape.variables};
  predict(static_cast<int>(shape.arity), result);
  const double size = std::max(shape.equations, shape.variables);
  const auto samples = static_cast<std::uint32_t>(
      options.samples.value_or(static_cast<int>(std::clamp(5e7 / size, 100.0, 1e5))));
  const auto at_once =
      static_cast<std::uint32_t>(std::max<double>(executor.threads(), equations_at_once / size));

  std::vector<Outcome> outcomes;
  const auto began = std::chrono::steady_clock::now();
  for (std::uint32_t first = 0; first < samples; first += at_once) {
    if (options.run.cancelled && options.run.cancelled()) break;
    std::ranges::copy(executor.peel({shape, first, std::min(at_once, samples - first)}),
                      std::back_inserter(outcomes));
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
  if (outcomes.empty()) return result;
  result.status = outcomes.size() == samples ? Status::ok : Status::interrupted;
  result.samples = std::ssize(outcomes);
  result.updates_per_second =
      static_cast<double>(result.samples) * shape.equations / seconds.count();
  for (const Outcome& one : std::span(outcomes).first(options.keep_samples ? outcomes.size() : 0))
    result.each.push_back({one.equations, one.variables, one.onset});
  summarize(std::move(outcomes), result);
  return result;
}

}  // namespace

std::vector<Peeling> peel(std::span<const Point> points, const PeelOptions& options) {
  check_count(options.samples, "--samples", most_samples);
  Executor executor(options.run);
  for (const Point& point : points)
    std::ignore = executor.hypergraphs_that_fit(shape_of(point, options));
  std::vector<Peeling> results;
  Progress progress{.rows = points.size()};
  for (const Point& point : points) {
    const Peeling& result = results.emplace_back(peel_point(executor, point, options));
    ++progress.rows_done;
    progress.updates += static_cast<double>(result.samples * result.equations);
    if (options.run.progress) options.run.progress(progress);
  }
  return results;
}

Peeling peel(int arity, const System& size, const PeelOptions& options) {
  const Point point{Xorsat{arity}, size};
  return peel(std::span(&point, 1), options).front();
}

}  // namespace cavity
