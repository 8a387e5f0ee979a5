// Glauber dynamics, written plainly.
#include "host/reference/instances.hpp"

#include <chrono>
#include <random>

#include "host/numerics/key.hpp"

namespace cavity::reference {
namespace {

namespace glauber = kernels::glauber;
namespace tallied = glauber::tallied;

using States = std::vector<int>;

class Sampler {
 public:
  Sampler(const Specification& model, const glauber::Job& job)
      : model_(model),
        graph_(*model.instance->graph()),
        edges_of_(graph_.vertices),
        metropolis_(job.network->model.metropolis),
        random_(Key(job.key).with(job.first_sweep).bits()) {
    for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
      edges_of_[graph_.edges[e][0]].push_back(e);
      if (graph_.edges[e][0] != graph_.edges[e][1]) edges_of_[graph_.edges[e][1]].push_back(e);
    }
  }

  /// Returns how many vertices moved.
  int sweep(States& states) {
    int moves = 0;
    for (std::size_t v = 0; v < states.size(); ++v) {
      const int old = states[v];
      states[v] = metropolis_ ? metropolis(states, v) : heat_bath(states, v);
      moves += states[v] != old ? 1 : 0;
    }
    return moves;
  }

  /// Without the self-loops.
  [[nodiscard]] double bonds(const States& states) const {
    double sum = 0;
    for (std::size_t e = 0; e < graph_.edges.size(); ++e) {
      const auto [a, b] = graph_.edges[e];
      if (a != b && states[a] == states[b]) sum += model_.coupling(e);
    }
    return sum;
  }

 private:
  /// A violated constraint is only very unlikely, so that a random start can leave it.
  double log_weight(States& states, std::size_t v, int state) const {
    const int old = std::exchange(states[v], state);
    double log = model_.vertex_log_weight(v, state);
    for (const std::size_t e : edges_of_[v]) {
      const double own =
          model_.log_weight(e, std::array{states[graph_.edges[e][0]], states[graph_.edges[e][1]]});
      log += std::isinf(own) ? -1e4 : own;
    }
    states[v] = old;
    return log;
  }

  int heat_bath(States& states, std::size_t v) {
    weights_.clear();
    for (int x = 0; x < model_.q; ++x) weights_.push_back(log_weight(states, v, x));
    const double top = std::ranges::max(weights_);
    double total = 0;
    for (double& weight : weights_) weight = total += std::exp(weight - top);
    return static_cast<int>(std::ranges::upper_bound(weights_, uniform_(random_) * total) -
                            weights_.begin());
  }

  int metropolis(States& states, std::size_t v) {
    if (uniform_(random_) >= glauber::metropolis_share) return states[v];
    const int other =
        (states[v] + std::uniform_int_distribution(1, model_.q - 1)(random_)) % model_.q;
    const double gain = log_weight(states, v, other) - log_weight(states, v, states[v]);
    return uniform_(random_) < std::exp(gain) ? other : states[v];
  }

  const Specification& model_;
  const Graph& graph_;
  std::vector<std::vector<std::size_t>> edges_of_;
  bool metropolis_;
  std::mt19937_64 random_;
  std::uniform_real_distribution<double> uniform_;
  std::vector<double> weights_;
};

/// Adds to the sums of replica r, which are a row of replicas apart.
void count_states(const std::vector<States>& replicas, std::size_t r, const std::int32_t* shifts,
                  int q, double* sums) {
  for (std::size_t v = 0; v < replicas[r].size(); ++v) {
    const int x = (replicas[r][v] + shifts[r]) % q;
    const double same = x == (replicas[r ^ 1][v] + shifts[r ^ 1]) % q ? 1 : 0;
    sums[tallied::agreements * replicas.size()] += same;
    if (x == 0) continue;
    sums[tallied::count(x) * replicas.size()] += 1;
    sums[tallied::shared(x) * replicas.size()] += same;
  }
}

}  // namespace

double sweep(const Specification& model, std::span<const std::uint32_t> rows, glauber::Job& job) {
  Sampler sampler(model, job);
  const std::size_t count = job.columns;
  std::vector<States> replicas(count);
  for (std::uint32_t r = 0; r < count; ++r) {
    for (const std::uint32_t row : rows) replicas[r].push_back(job.state(row, r));
  }
  const auto began = std::chrono::steady_clock::now();
  std::vector<int> moves(count);
  for (std::size_t sweep = 0; sweep < job.sweeps; ++sweep) {
    for (std::size_t r = 0; r < count; ++r) moves[r] = sampler.sweep(replicas[r]);
    for (std::size_t r = 0; r < count && !job.records.empty(); ++r) {
      double* sums = &job.records[sweep * job.network->model.fields() * count + r];
      sums[tallied::bonds * count] = sampler.bonds(replicas[r]);
      sums[tallied::moves * count] = moves[r];
      count_states(replicas, r, &job.shifts[sweep * count], model.q, sums);
    }
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
  for (std::size_t r = 0; r < count; ++r) {
    for (std::size_t v = 0; v < rows.size(); ++v) job.states[rows[v] * count + r] = replicas[r][v];
  }
  return elapsed.count();
}

}  // namespace cavity::reference
