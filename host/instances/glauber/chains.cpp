#include "host/instances/glauber/chains.hpp"

#include <bit>

#include "host/instances/glauber/starts.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {
namespace {

namespace glauber = kernels::glauber;

/// Doubles in the records of one job, between two looks by the host.
constexpr std::size_t most_records = 1 << 18;

int usual_chains(const Lattice& lattice) {
  if (lattice.network.model.packed) return 256;
  return lattice.rows.size() > 200'000 ? 16 : 64;
}

/// About the nanoseconds of one sweep of the usual replicas on one core.
double sweep_cost(const Specification& model, const Lattice& lattice) {
  const auto vertices = static_cast<double>(model.variables());
  const auto sockets = static_cast<double>(model.sockets());
  if (lattice.network.model.packed) return 100 * vertices + 10 * sockets + 1e4;
  return usual_chains(lattice) * (vertices + model.q * (0.3 * vertices + 0.1 * sockets + 20));
}

std::uint32_t sweeps_within(double cost, double nanoseconds, double least, double most) {
  return std::bit_floor(static_cast<std::uint32_t>(std::clamp(nanoseconds / cost, least, most)));
}

Key key_of(const Point& point, int index, std::uint64_t seed) {
  Key key = Key(seed).with("sample").with(point.model.name).with(index);
  for (const Values* values : {&point.model.values, &point.ensemble.values}) {
    for (const auto& [name, value] : *values) key = key.with(name).with(value);
  }
  return key;
}

/// The share of the vertices in each pair of states of two replicas, taken at every `step`th.
Matrix type_of(const glauber::Job& a, std::uint32_t first, const glauber::Job& b,
               std::uint32_t second, std::uint32_t step = 1) {
  const int q = a.network->model.q;
  const std::uint32_t vertices = a.network->vertices();
  Matrix type(q, std::vector<double>(q));
  for (std::uint32_t row = 0; row < vertices; row += step)
    ++type[a.state(row, first)][b.state(row, second)];
  const std::uint32_t counted = (vertices + step - 1) / step;
  for (auto& shares : type) {
    for (double& share : shares) share /= counted;
  }
  return type;
}

/// How alike two replicas are; with `symmetric`, whatever the names of the states.
double likeness(const Matrix& type, bool symmetric) {
  double sum = 0;
  for (std::size_t x = 0; x < type.size(); ++x) {
    for (std::size_t y = 0; y < type.size(); ++y)
      sum += type[x][y] * (symmetric ? type[x][y] : static_cast<double>(x == y));
  }
  return sum;
}

}  // namespace

Chains::Chains(const Point& point, Case on, const SampleOptions& options, bool may_pack)
    : on_(std::move(on)),
      options_(options),
      lattice_(on_.specification, options.dynamics, may_pack),
      key_(key_of(point, on_.index, options.run.seed)),
      result_{.point = point, .variables = std::ssize(lattice_.rows)} {
  const int wanted = options.run.replicas.value_or(usual_chains(lattice_));
  result_.replicas = (wanted + 7) / 8 * 8;
  const glauber::Model& model = lattice_.network.model;
  const std::uint32_t columns = result_.replicas <= static_cast<int>(model.replicas(8)) ? 8 : 16;
  while (jobs_.size() * model.replicas(columns) < static_cast<std::size_t>(result_.replicas))
    jobs_.push_back({&lattice_.network, key_.with(jobs_.size()).bits(), columns});

  const double cost = sweep_cost(on_.specification, lattice_);
  length_ = options.sweeps.value_or(sweeps_within(cost, 2e8, 64, 4096));
  longest_ = options.sweeps.value_or(sweeps_within(cost, 3e10, 1024, 1 << 18));
  warmup_ = options.warmup.value_or(length_);
  if (!lattice_.contradicts) return;
  result_.status = Status::contradiction;
  done_ = true;
}

double Chains::bytes() const {
  const glauber::Network& network = lattice_.network;
  const double states =
      static_cast<double>(jobs_.size() * jobs_.front().columns) * network.vertices();
  const double records = static_cast<double>(jobs_.size()) * most_records;
  const double tallies = static_cast<double>(jobs_.size() * jobs_.front().replicas()) *
                         network.model.fields() * std::min(1024.0, network.vertices() / 120.0 + 1);
  return 4 * (4 * states + 2 * records + tallies + 4.0 * network.vertices() +
              static_cast<double>(2 * network.neighbors.size() + network.chances.size()));
}

int Chains::state(std::uint32_t vertex, std::size_t replica) const {
  const std::uint32_t each = jobs_.front().replicas();
  return jobs_[replica / each].state(lattice_.rows[vertex], replica % each);
}

std::span<Chains::Job> Chains::plan() {
  const glauber::Model& model = lattice_.network.model;
  const bool measuring = time_ >= warmup_;
  for (Job& job : jobs_) {
    if (job.states.empty()) start_replicas(on_.specification, lattice_, options_, job);
    job.records.clear();
  }
  if (time_ == warmup_) {
    earlier_ = jobs_;
    measurement_.emplace(lattice_, options_, result_.replicas, length_);
  }
  for (Job& job : jobs_) {
    const std::size_t record = std::size_t{job.replicas()} * model.fields();
    job.first_sweep = time_;
    job.sweeps =
        std::min<std::size_t>(most_records / record, warmup_ + (measuring ? length_ : 0) - time_);
    if (!measuring) continue;
    job.records.resize(job.sweeps * record);
    job.shifts.assign(std::size_t{job.sweeps} * job.columns, 0);
    for (std::uint32_t i = 0; i < job.shifts.size() && options_.global_flip; ++i) {
      const std::uint64_t word = kernels::random_words(
          {job.key, kernels::Purpose::measure, time_ + i / job.columns}, i % job.columns, 0)[0];
      job.shifts[i] = static_cast<std::int32_t>(model.packed ? word : word * model.q >> 32);
    }
  }
  return jobs_;
}

void Chains::absorb() {
  for (std::size_t i = 0; measurement_ && i < jobs_.size(); ++i)
    measurement_->add(jobs_[i], i * jobs_[i].replicas(), time_ - warmup_);
  time_ += jobs_.front().sweeps;
  if (time_ == warmup_ + length_) finish_run();
}

/// In equilibrium, a replica is no more like its own past than like another's.
bool Chains::remembers() const {
  const std::uint32_t each = jobs_.front().replicas();
  const std::uint32_t step = lattice_.network.vertices() / 30'000 + 1;
  std::vector<double> excesses(result_.replicas / 2);
  for (std::uint32_t replica = 0; replica < 2 * excesses.size(); ++replica) {
    const auto like = [&](std::uint32_t other) {
      return likeness(type_of(jobs_[replica / each], replica % each, earlier_[other / each],
                              other % each, step),
                      lattice_.symmetric);
    };
    excesses[replica / 2] += like(replica) - like(replica ^ 1);
  }
  const Estimate excess = mean_of(excesses, std::identity());
  return excess.value > 0 && differs_from_zero(excess, excesses.size());
}

void Chains::finish_run() {
  if (measurement_) measurement_->report(result_);
  measurement_.reset();
  result_.sweeps = length_;
  result_.warmup = warmup_;
  // A broken symmetry that nothing in a whole run has mended will not be mended soon.
  const bool stuck = result_.unsettled == "symmetry" && !result_.reversal_time;
  if (result_.unsettled.empty() && remembers()) result_.unsettled = "memory";
  done_ = result_.unsettled.empty() || stuck || length_ >= longest_;
  if (!done_) {
    warmup_ = time_;
    length_ *= 2;
    return;
  }
  result_.status = result_.unsettled.empty() ? Status::ok : Status::not_converged;
  const std::uint32_t each = jobs_.front().replicas();
  for (int first = 0; first < result_.replicas && options_.keep_types; first += 2) {
    const Job& job = jobs_[first / each];
    result_.types.push_back(type_of(job, first % each, job, first % each + 1));
  }
}

}  // namespace cavity
