#include "host/instances/propagation/batch.hpp"

#include <fmt/format.h>

#include "host/numerics/logs.hpp"

namespace cavity {
namespace {

namespace bp = kernels::bp;

/// More than this in one wave does not make a CPU faster, and a GPU is full with it.
constexpr std::size_t cpu_wave_bytes = std::size_t{256} << 20;
constexpr std::size_t cuda_wave_bytes = std::size_t{4} << 30;

/// Just enough of a view to reach the settings.
template <class Real>
bp::View<Real> settings_of(bp::Job<Real>& job) {
  return {
      .set_bits = job.set_bits(), .states = job.network->states, .settings = job.settings.data()};
}

}  // namespace

template <class Real>
void Batch<Real>::add(std::span<const MessageSet> sets) {
  const Specification& model = sets.front().on->specification;
  const double least = 2.0 * sizeof(Real) * static_cast<double>(model.sockets()) *
                       (model.node == bp::Node::ising ? 1 : model.q);
  executor_.check_bytes("the messages need", least);
  const auto layout = std::make_shared<const Layout>(lay_out(model));
  const bp::Network& network = layout->network;
  const std::size_t fixed =
      sizeof(std::uint32_t) * (network.sources.size() + network.links.size()) +
      sizeof(Real) * (network.weights.size() + network.own.size() + network.tables.size() +
                      bp::tile_nodes * setting_rows(model));
  const std::size_t each = sizeof(Real) * (3 * network.message_size + network.work_size +
                                           network.shares.size() * network.states);
  executor_.check_bytes("the messages need", static_cast<double>(fixed + each));
  const std::size_t budget =
      std::min(executor_.memory(),
               executor_.device().backend == Backend::cuda ? cuda_wave_bytes : cpu_wave_bytes);
  // A SIMD gather has 32-bit indices.
  const std::size_t most = std::min(
      {std::size_t{bp::max_sets},
       std::max<std::size_t>(1, (budget - std::min(budget, fixed)) / each),
       std::max<std::size_t>(1, INT32_MAX / std::max(network.message_size, network.work_size))});
  while (!sets.empty()) {
    const std::size_t count = std::bit_floor(std::min(most, sets.size()));
    if (bytes_ + fixed + count * each > budget) run();
    entries_.push_back({layout, {sets.begin(), sets.begin() + static_cast<std::ptrdiff_t>(count)}});
    bytes_ += fixed + count * each;
    sets = sets.subspan(count);
  }
}

template <class Real>
bp::Job<Real> Batch<Real>::make_job(const Entry& entry) const {
  const std::size_t sets = entry.sets.size();
  bp::Job<Real> job{.network = &entry.layout->network,
                    .settings = std::vector<Real>(
                        bp::tile_nodes * setting_rows(entry.sets.front().on->specification)),
                    .messages = std::vector<Real>(entry.layout->network.message_size * sets)};
  for (const MessageSet& set : entry.sets) job.runs.push_back(set.run);
  std::vector<double> logs;
  for (std::size_t s = 0; s < sets; ++s) {
    const MessageSet& set = entry.sets[s];
    const Specification& model = set.on->specification;
    write_settings(model, settings_of(job), static_cast<int>(s));
    settings_of(job).put(bp::setting::step, static_cast<int>(s), set.run.step);
    if (set.start == Start::uniform) continue;
    Starter starter(*set.on, options_, set.start, set.number);
    for (std::size_t factor = 0, socket = 0; factor < model.factors(); ++factor) {
      for (const std::uint32_t variable : model.scope(factor)) {
        logs.resize(model.states(variable));
        starter.next(variable, logs);
        if (model.node == bp::Node::ising) logs = {logs[0] - logs[1]};
        std::size_t at = entry.layout->places[socket++] * sets + s;
        for (const double log : logs)
          job.messages[std::exchange(at, at + bp::tile_nodes * sets)] = static_cast<Real>(log);
      }
    }
  }
  return job;
}

template <class Real>
Solution Batch<Real>::evaluate(const Entry& entry, bp::Job<Real>& job, int set) const {
  const Specification& model = entry.sets[set].on->specification;
  const std::size_t sets = entry.sets.size();
  const bp::View<Real> view = settings_of(job);
  std::vector<double> mean_field(model.affinity.size());
  for (int x = 0; x < std::ssize(mean_field); ++x) mean_field[x] = view.get(view.field_row(x), set);
  const auto read = [&](std::size_t socket, std::span<double> logs) {
    const Real* message = &job.messages[entry.layout->places[socket] * sets + set];
    if (model.node == bp::Node::ising) {
      logs[0] = std::min<double>(*message, 0);
      logs[1] = std::min<double>(-*message, 0);
      return;
    }
    for (std::size_t x = 0; x < logs.size(); ++x) {
      const double log = message[x * bp::tile_nodes * sets];
      logs[x] = log < bp::zero_below ? log_of_zero : log;
    }
  };
  return evaluate_beliefs(model, read, mean_field, options_.on);
}

template <class Real>
void Batch<Real>::run() {
  if (entries_.empty()) return;
  std::vector<bp::Job<Real>> jobs;
  jobs.reserve(entries_.size());
  for (const Entry& entry : entries_) jobs.push_back(make_job(entry));
  const double seconds = executor_.run(
      std::span(jobs), [&] { return options_.run.cancelled && options_.run.cancelled(); });
  double updates = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Specification& model = entries_[i].sets.front().on->specification;
    for (const bp::Run& run : jobs[i].runs)
      updates += static_cast<double>(model.sockets()) * run.sweeps;
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    for (int set = 0; set < std::ssize(jobs[i].runs); ++set) {
      finish_(
          entries_[i].sets[set],
          {jobs[i].runs[set], std::is_same_v<Real, float> ? Precision::single : Precision::twice,
           seconds > 0 ? updates / seconds : 0,
           [&] { return evaluate(entries_[i], jobs[i], set); }});
    }
  }
  entries_.clear();
  bytes_ = 0;
}

template class Batch<float>;
template class Batch<double>;

}  // namespace cavity
