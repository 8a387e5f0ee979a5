#include "host/instances/glauber/measurement.hpp"

#include <numeric>

#include "host/numerics/statistics.hpp"

namespace cavity {
namespace {

namespace glauber = kernels::glauber;
namespace tallied = glauber::tallied;

constexpr std::size_t most_bins = 4096;
/// A run must span this many autocorrelation times.
constexpr double least_times = 20;

}  // namespace

class Measurement::Sums {
 public:
  Sums(const double* first, std::size_t stride, int q, double vertices)
      : first_(first), stride_(stride), count_(vertices), shared_((*this)[tallied::agreements]) {
    for (int x = 1; x < q; ++x) {
      count_ -= count(x);
      shared_ -= shared(x);
    }
  }

  double operator[](int which) const { return first_[which * stride_]; }
  [[nodiscard]] double count(int x) const { return x == 0 ? count_ : (*this)[tallied::count(x)]; }
  [[nodiscard]] double shared(int x) const {
    return x == 0 ? shared_ : (*this)[tallied::shared(x)];
  }

 private:
  const double* first_;
  std::size_t stride_;
  // Of state 0.
  double count_;
  double shared_;
};

Measurement::Measurement(const Lattice& lattice, const SampleOptions& options, std::size_t replicas,
                         std::size_t sweeps)
    : lattice_(lattice),
      options_(options),
      replicas_(replicas),
      sweeps_(sweeps),
      q_(lattice.network.model.q),
      vertices_(lattice.network.vertices()),
      energy_(replicas, sweeps),
      magnetization_(replicas, sweeps),
      order_(replicas, sweeps),
      moves_(replicas, sweeps),
      overlap_(replicas / 2, sweeps),
      sphericity_(replicas / 2, sweeps),
      leaders_(replicas, -1),
      reversals_(replicas),
      groups_(std::gcd(replicas, 64)),
      bin_width_(lattice.rows.size() / most_bins + 1),
      bins_(options.keep_histogram ? (lattice.rows.size() / bin_width_ + 1) * groups_ : 0) {}

double Measurement::magnetization_of(double count) const {
  return lattice_.hard_core ? count / vertices_ : (q_ * count / vertices_ - 1) / (q_ - 1);
}

void Measurement::add(const glauber::Job& job, std::size_t first_replica, std::size_t first_sweep) {
  const std::size_t stride = job.replicas();
  const std::size_t used = std::min(stride, replicas_ - first_replica);
  for (std::size_t sweep = 0; sweep < job.sweeps; ++sweep) {
    const double* record = &job.records[sweep * stride * job.network->model.fields()];
    for (std::size_t r = 0; r < used; r += 2) {
      const Sums first(record + r, stride, q_, vertices_);
      const Sums second(record + r + 1, stride, q_, vertices_);
      add_replica(first, first_sweep + sweep, first_replica + r);
      add_replica(second, first_sweep + sweep, first_replica + r + 1);
      add_pair(first, second, first_sweep + sweep, (first_replica + r) / 2);
    }
  }
}

void Measurement::add_replica(const Sums& own, std::size_t sweep, std::size_t replica) {
  const double counted = own.count(lattice_.hard_core ? 1 : 0);
  energy_.add(sweep, replica, lattice_.energy(own[tallied::bonds], own.count(0)) / vertices_);
  magnetization_.add(sweep, replica, magnetization_of(counted));
  moves_.add(sweep, replica, own[tallied::moves] / vertices_);
  violated_ = violated_ || lattice_.violates(own[tallied::bonds]);
  if (!bins_.empty())
    ++bins_[static_cast<std::size_t>(counted) / bin_width_ * groups_ + replica % groups_];

  // A tie leaves the lead where it was.
  int leader = std::max(0, leaders_[replica]);
  for (int x = 0; x < q_; ++x) leader = own.count(x) > own.count(leader) ? x : leader;
  reversals_[replica] += sweep > 0 && leader != leaders_[replica] ? 1 : 0;
  leaders_[replica] = leader;
  order_.add(sweep, replica, magnetization_of(own.count(leader)));
}

/// (5.4) of Dembo and Montanari, averaged over the states and over both orders of the pair.
void Measurement::add_pair(const Sums& first, const Sums& second, std::size_t sweep,
                           std::size_t pair) {
  overlap_.add(sweep, pair,
               magnetization_of(lattice_.hard_core ? first.shared(1) : first[tallied::agreements]));
  const double uniform = 1.0 / q_;
  double squares = 0;
  for (int x = 0; x < q_; ++x) {
    const double diagonal = first.shared(x) / vertices_ - uniform * uniform;
    for (const double count : {first.count(x), second.count(x)})
      squares += std::pow(diagonal - 2 * uniform * (count / vertices_ - uniform), 2);
  }
  sphericity_.add(sweep, pair, squares * uniform / 2);
}

/// Without a field, the time for which the leading state lasts is reported apart.
std::optional<Estimate> Measurement::slowest_time() const {
  std::optional<Estimate> slowest;
  for (const Series* series : {&energy_, lattice_.symmetric ? &order_ : &magnetization_}) {
    const std::optional<Estimate> time = series->autocorrelation_time();
    if (time && (!slowest || time->value > slowest->value)) slowest = time;
  }
  return slowest;
}

std::string Measurement::first_failed_check() const {
  if (violated_) return "constraints";
  const bool mixed = options_.start == SampleStart::automatic;
  for (const Series* series : {&energy_, &order_, &magnetization_}) {
    if (series->drifts()) return "drift";
    if (mixed && series->remembers_start()) return "starts";
  }
  if (slowest_time().value_or(Estimate{}).value * least_times > static_cast<double>(sweeps_))
    return "autocorrelation";
  // The overlap is 0 too, and also tells a start whose states are equally common.
  if (lattice_.symmetric && (differs_from_zero(magnetization_.mean(), replicas_) ||
                             differs_from_zero(overlap_.mean(), replicas_ / 2)))
    return "symmetry";
  return "";
}

std::vector<HistogramBin> Measurement::histogram() const {
  std::vector<HistogramBin> bins;
  const double scale = static_cast<double>(groups_) / static_cast<double>(replicas_ * sweeps_);
  for (std::size_t bin = 0; bin * groups_ < bins_.size(); ++bin) {
    const std::size_t last = std::min((bin + 1) * bin_width_ - 1, lattice_.rows.size());
    bins.push_back({magnetization_of(static_cast<double>(bin * bin_width_ + last) / 2),
                    mean_of(std::span(bins_).subspan(bin * groups_, groups_),
                            [&](double count) { return count * scale; })});
  }
  return bins;
}

void Measurement::report(Sampling& result) const {
  // What happened nowhere in the run may still happen about once in one like it.
  const double resolution = 1 / (vertices_ * static_cast<double>(replicas_ * sweeps_));
  const auto mean = [&](const Series& series, double scale = 1) {
    const auto [value, error] = series.mean();
    return Estimate{value * scale + 0.0, std::max(error, resolution) * scale};
  };
  result.energy = violated_ ? std::nullopt : std::optional(mean(energy_));
  (lattice_.hard_core ? result.density : result.magnetization) = mean(magnetization_);
  result.overlap = mean(overlap_);
  result.sphericity = mean(sphericity_);
  result.flip_rate =
      mean(moves_, lattice_.network.model.metropolis ? 1.0 / glauber::metropolis_share : 1);
  result.autocorrelation_time = slowest_time();
  result.histogram = histogram();
  result.unsettled = first_failed_check();
  if (lattice_.hard_core) return;
  result.abs_magnetization = mean(order_);
  const Estimate reversals = mean_of(reversals_, std::identity());
  result.reversal_time.reset();
  if (reversals.value == 0 || options_.global_flip) return;
  const double time = static_cast<double>(sweeps_ - 1) / reversals.value;
  result.reversal_time = {time, time * reversals.error / reversals.value};
}

}  // namespace cavity
