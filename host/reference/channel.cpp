#include <numeric>

#include "host/reference/posterior.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

int draw_index(std::span<const double> weights, Pool& pool) {
  double rest = pool.uniform();
  int index = 0;
  for (std::size_t i = 0; i < weights.size() && rest >= 0; ++i) {
    if (weights[i] > 0) index = static_cast<int>(i);
    rest -= weights[i];
  }
  return index;
}

class PlainChannel {
 public:
  PlainChannel(std::function<Broadcast(double)> at, bool balanced, const Observer& observer)
      : at_(std::move(at)), balanced_(balanced), observer_(observer) {}

  void set_control(double control) {
    if (control == control_) return;
    control_ = control;
    channel_ = at_(control);
    q_ = channel_.states();
    weights_.clear();
    counts_.clear();
    for (const Kernel& kernel : channel_.kernels) {
      weights_.push_back(kernel.weight);
      counts_.push_back(channel_.children(kernel));
    }
    child_law_.assign(q_, 1e-9);
    for (const auto& row : channel_.mean_matrix()) {
      for (int y = 0; y < q_; ++y) child_law_[y] += row[y];
    }
    normalize(child_law_);
    message_.resize(q_);
  }

  void update(int state, int inputs, Pool& pool, std::span<double> eta) {
    std::ranges::fill(eta, 1.0);
    for (int input = 1; input <= inputs; ++input) {
      draw_message(state, pool);
      multiply(eta, message_, true);
      if (input % 8 == 0) normalize(eta);
    }
    normalize(eta);
  }

  /// With likelihoods of mean 1 under the stationary law and messages that are not normalized,
  /// Σ = −E log z_vertex + c E (1 − 1/K) log z_kernel. The vertex is drawn afresh.
  void measure(int state, int inputs, double graph_degree, Pool& pool, std::span<const double> eta,
               std::span<double> sums) {
    std::vector<double> vertex(q_, 1.0);
    double log_z_vertex = 0;
    for (int input = 0; input <= inputs; ++input) {
      draw_message(state, pool);
      for (const double* child : children_) {
        const double scale = mean(child);
        for (double& value : message_) value /= scale;
      }
      multiply(vertex, message_, true);
      log_z_vertex += std::log(normalize(vertex));
    }
    log_z_vertex += std::log(mean(vertex.data()));
    const double* other = pool.pick(state);
    for (int x = 0; x < q_; ++x) vertex[x] = other[x] * message_[x];
    const double z = mean(vertex.data()) / mean(other);
    const double arity = static_cast<double>(children_.size()) + 1;
    const double vertices = graph_degree / (inputs + 1);
    // Each state has a qth of the members.
    const double weight = q_ * channel_.law[state];
    sums[observable::complexity] +=
        weight * (graph_degree * (1 - 1 / arity) * std::log(z) - vertices * log_z_vertex);
    sums[observable::degree_conjugate] += weight * 2 * std::log(z) / arity;
    sums[observable::rule_conjugate] +=
        weight * (1 - 1 / z) * std::log(z) / std::max(1 - control_, 1e-6);

    vertex = channel_.root_law;
    multiply(vertex, eta, true);
    if (observer_.vertex_root) multiply(vertex, message_, true);
    normalize(vertex);
    describe_root(vertex, channel_.root_law, state, observer_.bayes(),
                  q_ * channel_.root_law[state] * (observer_.vertex_root ? vertices : 1), sums);
  }

  /// Tilts every member by prior/(mean posterior), until what is left is well below the sampling
  /// noise. The prior is the law of a child of a uniformly drawn parent.
  void balance(std::span<double> members) const {
    constexpr int most_steps = 20;
    const std::size_t count = members.size() / q_ / q_;
    std::vector<double> tilt(q_, 1.0);
    for (int step = 0; balanced_ && step < most_steps; ++step) {
      std::vector<double> means(q_);
      for (std::size_t i = 0; i < count * q_; ++i) {
        const std::span<double> eta = members.subspan(i * q_, q_);
        for (int x = 0; x < q_; ++x) eta[x] *= tilt[x];
        const double weight = child_law_[i / count] /
                              std::inner_product(eta.begin(), eta.end(), child_law_.begin(), 0.0);
        for (int x = 0; x < q_; ++x) means[x] += weight * eta[x];
      }
      double miss = 0;
      for (int x = 0; x < q_; ++x) {
        tilt[x] = static_cast<double>(count) / means[x];
        miss = std::max(miss, std::abs(tilt[x] - 1));
      }
      if (step >= 3 && miss < 0.1 / std::sqrt(count * q_)) return;
    }
  }

 private:
  [[nodiscard]] double mean(const double* likelihood) const {
    return std::inner_product(channel_.law.begin(), channel_.law.end(), likelihood, 0.0);
  }

  void draw_message(int state, Pool& pool) {
    const int which = weights_.size() > 1 ? draw_index(weights_, pool) : 0;
    const Kernel& kernel = channel_.kernels[which];
    int tuple = draw_index(kernel.rows[state], pool);
    children_.resize(counts_[which]);
    for (int j = counts_[which] - 1; j > 0; --j, tuple /= q_) children_[j] = pool.pick(tuple % q_);
    children_[0] = pool.pick(tuple);
    if (children_.size() > 1) {
      contract(kernel, children_, message_);
      return;
    }
    for (int x = 0; x < q_; ++x) {
      message_[x] =
          std::inner_product(kernel.rows[x].begin(), kernel.rows[x].end(), children_[0], 0.0);
    }
  }

  std::function<Broadcast(double)> at_;
  bool balanced_;
  Observer observer_;
  double control_ = -1;
  Broadcast channel_;
  int q_ = 0;
  std::vector<double> child_law_;
  std::vector<double> weights_;
  std::vector<int> counts_;
  // Of the last message.
  std::vector<const double*> children_;
  std::vector<double> message_;
};

}  // namespace

ReferenceRun channel(const std::function<Broadcast(double)>& at, bool balanced,
                     const Observer& observer) {
  return [=](const kernels::Job& job, const kernels::StopRequest& stop) {
    return run(Posteriors(PlainChannel(at, balanced, observer), observer), job, stop);
  };
}

}  // namespace cavity::reference
