// The cores of many random hypergraphs, beside the finite-size prediction.
#include <chrono>
#include <numbers>

#include "cavity/xorsat.hpp"
#include "host/engine/executor.hpp"
#include "host/engine/ledger/parts.hpp"
#include "host/instances/linear/size.hpp"
#include "host/numerics/statistics.hpp"
#include "host/reference/instances.hpp"

namespace cavity {
namespace {

using kernels::peel::Outcome;
using kernels::peel::Shape;

constexpr int most_samples = 100'000'000;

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

/// Some samples' outcomes, and the seconds that they took.
using Part = std::pair<std::vector<Outcome>, double>;

/// A point's samples, in parts that take a core a second or two.
class Samples {
 public:
  Samples(const Point& point, const PeelOptions& options) : shape_(shape_of(point, options)) {
    const double size = std::max(shape_.equations, shape_.variables);
    count_ = options.samples.value_or(static_cast<int>(std::clamp(5e7 / size, 100.0, 1e5)));
    each_ = static_cast<int>(std::max(16.0, 1e8 / std::max(size, 100.0)));
  }

  [[nodiscard]] int parts() const { return (count_ + each_ - 1) / each_; }
  [[nodiscard]] kernels::peel::Job job(int part) const {
    return {shape_, static_cast<std::uint32_t>(part * each_),
            static_cast<std::uint32_t>(std::min(each_, count_ - part * each_))};
  }

 private:
  Shape shape_;
  int count_;
  int each_;
};

Peeling gather(const Point& point, const Shape& shape, const std::vector<Part>& parts) {
  Peeling result{.point = point, .equations = shape.equations, .variables = shape.variables};
  predict(static_cast<int>(shape.arity), result);
  if (parts.empty()) return result;
  std::vector<Outcome> outcomes;
  double seconds = 0;
  for (const auto& [more, time] : parts) {
    outcomes.insert(outcomes.end(), more.begin(), more.end());
    seconds += time;
  }
  result.samples = std::ssize(outcomes);
  result.updates_per_second = static_cast<double>(result.samples) * shape.equations / seconds;
  for (const Outcome& one : std::span(outcomes).first(shape.onset ? outcomes.size() : 0))
    result.each.push_back({one.equations, one.variables, one.onset});
  summarize(std::move(outcomes), result);
  return result;
}

/// Throws InputError if not even one does.
std::uint32_t hypergraphs_that_fit(const Executor& executor, const kernels::peel::Shape& shape) {
  const std::size_t bytes =
      work_size(shape) * (executor.device().backend == Backend::reference ? 64 : 8);
  executor.check_bytes("one hypergraph needs", static_cast<double>(bytes));
  return static_cast<std::uint32_t>(std::min<std::size_t>(executor.memory() / bytes, UINT32_MAX));
}

std::vector<Outcome> peel_on(Executor& executor, kernels::peel::Job job) {
  job.at_once = hypergraphs_that_fit(executor, job.shape);
  return executor.device().backend == Backend::reference ? reference::peel(job) : executor.run(job);
}

}  // namespace

std::vector<Peeling> peel(std::span<const Point> points, const PeelOptions& options) {
  check_count(options.samples, "`samples`", most_samples);
  Executor executor(options.run);
  std::vector<Samples> samples;
  std::vector<int> counts;
  for (const Point& point : points) {
    counts.push_back(samples.emplace_back(point, options).parts());
    std::ignore = hypergraphs_that_fit(executor, samples.back().job(0).shape);
  }
  std::vector<Peeling> results(points.size());
  solve_parts<Part>(
      options.run, executor.device().backend, counts,
      [&](PartOfRow part) { return key_of(samples[part.row].job(part.index)); },
      [&](std::span<const PartOfRow> wanted, const DeliverPart<Part>& deliver) {
        for (const PartOfRow part : wanted) {
          if (options.run.cancelled && options.run.cancelled()) return;
          const auto began = std::chrono::steady_clock::now();
          std::vector<Outcome> outcomes = peel_on(executor, samples[part.row].job(part.index));
          const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
          deliver(part, {std::move(outcomes), seconds.count()}, true);
        }
      },
      [&](std::size_t row, const std::vector<Part>& parts, bool whole) {
        results[row] = gather(points[row], samples[row].job(0).shape, parts);
        results[row].status = whole ? Status::ok : Status::interrupted;
        return std::vector<Row>{to_row(results[row])};
      });
  return results;
}

Peeling peel(int arity, const System& size, const PeelOptions& options) {
  const Point point{Xorsat{arity}, size};
  return peel(std::span(&point, 1), options).front();
}

}  // namespace cavity
