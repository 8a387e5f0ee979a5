#include <numeric>

#include "host/reference/posterior.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

class PlainPotts {
 public:
  PlainPotts(int q, bool hard, const Observer& observer)
      : q_(q), hard_(hard), observer_(observer), prior_(q, 1.0 / q), message_(q), vertex_(q) {}

  void set_control(double eps) { eps_ = eps; }

  void update(int /*state*/, int children, Pool& pool, std::span<double> eta) {
    std::ranges::fill(eta, 1.0);
    log_scale_ = 0;
    for (int child = 1; child <= children; ++child) {
      draw_message(pool);
      multiply(eta, message_, hard_);
      if (child % 16 == 0) log_scale_ += std::log(normalize(eta));
    }
    normalizer_ = normalize(eta);
  }

  /// Σ straight from its definition, with the colors drawn and not averaged out.
  void measure(int state, int children, double graph_degree, Pool& pool,
               std::span<const double> eta, std::span<double> sums) {
    draw_message(pool);
    const double z_edge = std::inner_product(message_.begin(), message_.end(), pool.pick(), 0.0);
    std::ranges::copy(eta, vertex_.begin());
    multiply(vertex_, message_, hard_);
    const double log_z_vertex = log_scale_ + std::log(normalizer_ * normalize(vertex_) / q_);
    // A member with k children stands for graph_degree/(k + 1) vertices of degree k + 1.
    const double vertices = graph_degree / (children + 1);
    const double log_z_edge = std::log(z_edge);
    const double lambda = std::abs(1 - eps_ * q_ / (q_ - 1));
    sums[observable::complexity] += graph_degree / 2 * log_z_edge - vertices * log_z_vertex;
    sums[observable::degree_conjugate] += log_z_edge;
    sums[observable::rule_conjugate] += (1 - 1 / z_edge) * log_z_edge / std::max(lambda, 1e-6);
    describe_root(observer_.vertex_root ? vertex_ : eta, prior_, state, observer_.bayes(),
                  observer_.vertex_root ? vertices : 1, sums);
  }

 private:
  /// m(x) = q Σ_y π(y|x) η(y), for a random child with a color drawn from π(·|0).
  void draw_message(Pool& pool) {
    const double* eta = pool.pick();
    const double u = pool.uniform();
    const int color = u < eps_ ? std::min(q_ - 1, 1 + static_cast<int>(u / eps_ * (q_ - 1))) : 0;
    const double same = q_ * (1 - eps_);
    const double other = q_ * eps_ / (q_ - 1);
    for (int y = 0; y < q_; ++y) {
      double rest = 1 - eta[y];
      if (rest < 1e-6) {
        rest = std::accumulate(eta, eta + y, 0.0) + std::accumulate(eta + y + 1, eta + q_, 0.0);
      }
      message_[y + color < q_ ? y + color : y + color - q_] = same * eta[y] + other * rest;
    }
  }

  int q_;
  bool hard_;
  Observer observer_;
  double eps_ = 0;
  // The last update's Σ_x Π_i m_i(x) is normalizer_ × exp(log_scale_).
  double normalizer_ = 1;
  double log_scale_ = 0;
  std::vector<double> prior_;
  std::vector<double> message_;
  std::vector<double> vertex_;
};

}  // namespace

ReferenceRun potts(int q, bool hard, const Observer& observer) {
  return [=](const kernels::Job& job, const kernels::StopRequest& stop) {
    return run(Posteriors(PlainPotts(q, hard, observer), observer), job, stop);
  };
}

}  // namespace cavity::reference
