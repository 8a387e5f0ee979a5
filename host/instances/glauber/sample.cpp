// Runs the replicas of every point and instance, as many side by side as fit in memory.
#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "host/engine/executor.hpp"
#include "host/instances/glauber/point_to_set.hpp"
#include "host/models/description.hpp"
#include "host/numerics/statistics.hpp"
#include "host/reference/instances.hpp"
#include "kernels/population/parts/alphabets.hpp"

namespace cavity {
namespace {

constexpr int most_sweeps = 1'000'000'000;
constexpr int least_sweeps = 16;
constexpr int least_replicas = 16;
constexpr int largest_radius = 1000;
/// More than this side by side does not make a CPU faster, and a GPU is full with it.
constexpr double cpu_wave_bytes = 32e6;
constexpr double cuda_wave_bytes = 4e9;

void check(std::span<const Point> points, const SampleOptions& options) {
  for (const Point& point : points) {
    check_point(point, Calculation::sampling);
    if (point.get("q") > kernels::max_alphabet)
      throw InputError(fmt::format("`q` may be at most {} here", kernels::max_alphabet));
  }
  check_count(options.sweeps, "`sweeps`", most_sweeps, least_sweeps);
  check_count(options.warmup, "`warmup`", most_sweeps, 0);
  check_count(options.run.replicas, "`replicas`", max_replicas, least_replicas);
  for (const int radius : options.radii) check_count(radius, "`point-to-set`", largest_radius);
  if (options.on.instances > 1 && (options.keep_histogram || options.keep_types))
    throw InputError("`histogram` and `types` are of one instance; leave out `instances`");
}

/// The mean of what `read` gives, if every instance has it.
template <class Read>
std::optional<Estimate> over_instances(std::span<const Sampling> results, const Read& read) {
  if (!std::ranges::all_of(results,
                           [&](const Sampling& one) { return std::invoke(read, one).has_value(); }))
    return std::nullopt;
  const auto own = [&](const Sampling& one) { return std::invoke(read, one).value_or(Estimate{}); };
  Estimate mean = mean_of(results, [&](const Sampling& one) { return own(one).value; });
  // A few instances may agree by chance better than their own errors allow.
  const double variance =
      mean_of(results, [&](const Sampling& one) { return std::pow(own(one).error, 2); }).value;
  mean.error = std::max(mean.error, std::sqrt(variance / static_cast<double>(results.size())));
  return mean;
}

Sampling average(std::span<const Sampling> results) {
  Sampling mean = results.front();
  mean.instances = static_cast<int>(results.size());
  if (results.size() == 1) return mean;
  for (const Sampling& one : results) {
    if (mean.status == Status::ok || one.status == Status::interrupted)
      std::tie(mean.status, mean.unsettled) = std::tie(one.status, one.unsettled);
    mean.sweeps = std::max(mean.sweeps, one.sweeps);
    mean.warmup = std::max(mean.warmup, one.warmup);
  }
  for (const auto column :
       {&Sampling::energy, &Sampling::magnetization, &Sampling::abs_magnetization,
        &Sampling::density, &Sampling::overlap, &Sampling::sphericity,
        &Sampling::autocorrelation_time, &Sampling::reversal_time, &Sampling::flip_rate})
    mean.*column = over_instances(results, column);
  for (std::size_t i = 0; i < mean.point_to_set.size(); ++i) {
    for (const auto column : {&PointToSet::graph, &PointToSet::tree}) {
      mean.point_to_set[i].*column = over_instances(results, [&](const Sampling& one) {
        return i < one.point_to_set.size() ? one.point_to_set[i].*column : std::nullopt;
      });
    }
    // Instances with one degree law share one run on the tree, and so its error.
    if (std::optional<Estimate>& tree = mean.point_to_set[i].tree)
      tree->error =
          std::hypot(tree->error, results.front().point_to_set[i].tree.value_or(Estimate{}).error);
  }
  return mean;
}

class Sampler {
 public:
  Sampler(std::span<const Point> points, const SampleOptions& options, Executor& executor,
          const DeliverPart<Sampling>& deliver)
      : points_(points), options_(options), executor_(executor), deliver_(deliver) {}

  void run(std::span<const PartOfRow> wanted) {
    for_each_instance(points_, options_.on, wanted, [this](std::vector<Case> cases) {
      for (Case& one : cases) {
        if (!stopped()) add(std::move(one));
      }
      return !stopped();
    });
    run_wave();
  }

 private:
  struct Entry {
    std::unique_ptr<Chains> chains;
    std::vector<std::uint32_t> roots;
    double updates = 0;
    double seconds = 0;
  };

  [[nodiscard]] bool stopped() const { return options_.run.cancelled && options_.run.cancelled(); }
  [[nodiscard]] Backend backend() const { return executor_.device().backend; }

  void add(Case on) {
    const Point& point = points_[on.row];
    auto chains =
        std::make_unique<Chains>(point, std::move(on), options_, backend() != Backend::reference);
    if (options_.global_flip && !chains->lattice().symmetric)
      throw InputError("`global-flip` needs a model without any field, and not hard-core");
    executor_.check_bytes("the replicas need", chains->bytes());
    const double budget = std::min(static_cast<double>(executor_.memory()),
                                   backend() == Backend::cuda ? cuda_wave_bytes : cpu_wave_bytes);
    if (bytes_ + chains->bytes() > budget) run_wave();
    bytes_ += chains->bytes();
    Entry& entry = wave_.emplace_back(Entry{std::move(chains)});
    if (!options_.radii.empty())
      entry.roots = choose_roots(*entry.chains, std::ranges::max(options_.radii));
  }

  /// False if there was nothing left to run, or it was stopped.
  bool advance() {
    std::vector<Chains::Job*> jobs;
    std::vector<std::pair<Entry*, double>> running;
    double seconds = 0;
    double updates = 0;
    for (Entry& entry : wave_) {
      Chains& chains = *entry.chains;
      if (stopped()) return false;
      for (Chains::Job& job : chains.plan()) {
        jobs.push_back(&job);
        if (backend() == Backend::reference)
          seconds += reference::sweep(chains.on().specification, chains.lattice().rows, job);
      }
      const Sampling& size = chains.result();
      running.emplace_back(
          &entry, static_cast<double>(size.variables * size.replicas) * jobs.back()->sweeps);
      updates += running.back().second;
    }
    if (jobs.empty()) return false;
    if (backend() != Backend::reference)
      seconds = executor_.run(jobs, [this] { return stopped(); });
    if (stopped()) return false;
    for (const auto& [entry, own] : running) {
      entry->updates += own;
      entry->seconds += seconds * own / updates;
      entry->chains->absorb();
    }
    return true;
  }

  void hand_over(Entry& entry) {
    const Chains& chains = *entry.chains;
    Sampling result = chains.result();
    result.updates_per_second = entry.seconds > 0 ? entry.updates / entry.seconds : 0;
    if (!options_.radii.empty()) {
      result.point_to_set = point_to_set(chains, entry.roots, options_, trees_);
      if (stopped()) result.status = Status::interrupted;
    }
    const bool finished = result.status != Status::interrupted;
    deliver_({chains.on().row, chains.on().index}, std::move(result), finished);
    entry.chains.reset();
  }

  void run_wave() {
    do {
      for (Entry& entry : wave_) {
        if (entry.chains->done()) hand_over(entry);
      }
      std::erase_if(wave_, [](const Entry& entry) { return !entry.chains; });
    } while (advance());
    for (Entry& entry : wave_) hand_over(entry);
    wave_.clear();
    bytes_ = 0;
  }

  std::span<const Point> points_;
  const SampleOptions& options_;
  Executor& executor_;
  const DeliverPart<Sampling>& deliver_;
  std::vector<Entry> wave_;
  double bytes_ = 0;
  KnownTrees trees_;
};

}  // namespace

std::vector<Sampling> sample(std::span<const Point> points, const SampleOptions& options) {
  check(points, options);
  Executor executor(options.run);
  all_cases(points, options.on);
  const Key key = needs_keys(options.run) ? key_of(options) : Key();
  std::vector<Sampling> results(points.size());
  solve_parts<Sampling>(
      options.run, executor.device().backend, std::vector(points.size(), options.on.instances),
      [&](PartOfRow part) { return with_point(key, points[part.row]).with(part.index); },
      [&](std::span<const PartOfRow> wanted, const DeliverPart<Sampling>& deliver) {
        Sampler(points, options, executor, deliver).run(wanted);
      },
      [&](std::size_t row, std::vector<Sampling> instances, bool whole) {
        // Over several instances, only those that were measured count.
        if (!whole) std::erase_if(instances, [](const Sampling& one) { return !one.overlap; });
        Sampling& result = results[row] = instances.empty() ? Sampling() : average(instances);
        result.point = points[row];
        if (!whole) result.status = Status::interrupted;
        for (std::size_t i = result.point_to_set.size(); i < options.radii.size(); ++i)
          result.point_to_set.push_back({options.radii[i]});
        return to_rows(result);
      });
  return results;
}

Sampling sample(const Model& model, const Ensemble& ensemble, const SampleOptions& options) {
  const Point point{model, ensemble};
  return sample(std::span(&point, 1), options).front();
}

}  // namespace cavity
