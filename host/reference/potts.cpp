#include "host/reference/potts.hpp"

#include <numeric>

#include "host/reference/driver.hpp"
#include "kernels/rules/reconstruction.hpp"

namespace cavity::reference {
namespace {

namespace observable = kernels::observable;

class PlainPotts {
 public:
  PlainPotts(int q, bool hard, bool vertex_root)
      : q_(q), hard_(hard), vertex_root_(vertex_root), message_(q), vertex_(q) {}

  void set_control(double eps) { eps_ = eps; }

  void start(bool informed, std::span<double> eta) const {
    std::ranges::fill(eta, informed ? 0 : 1.0 / q_);
    if (informed) eta[0] = 1;
  }

  [[nodiscard]] double order(std::span<const double> eta) const {
    const double prior = 1.0 / q_;
    double sum = 0;
    for (const double p : eta) sum += (p - prior) * (p - prior);
    return sum;
  }

  void update(int children, Pool& pool, std::span<double> eta, std::span<double> sums) {
    std::ranges::fill(eta, 1.0);
    log_scale_ = 0;
    for (int child = 1; child <= children; ++child) {
      draw_message(pool);
      multiply_by_message(eta);
      if (child % 16 == 0) log_scale_ += std::log(normalize(eta));
    }
    normalizer_ = normalize(eta);
    sums[observable::order] += order(eta);
    sums[observable::linear_psi] += eta[0] - 1.0 / q_;
  }

  /// Σ straight from its definition, with the colors drawn and not averaged out.
  void measure(int children, double graph_degree, Pool& pool, std::span<const double> eta,
               std::span<double> sums) {
    draw_message(pool);
    const double z_edge = std::inner_product(message_.begin(), message_.end(), pool.pick(), 0.0);
    std::ranges::copy(eta, vertex_.begin());
    multiply_by_message(vertex_);
    const double log_z_vertex = log_scale_ + std::log(normalizer_ * normalize(vertex_) / q_);
    // A member with k children stands for graph_degree/(k + 1) vertices of degree k + 1.
    const double vertices = graph_degree / (children + 1);
    const double log_z_edge = std::log(z_edge);
    const double lambda = std::abs(1 - eps_ * q_ / (q_ - 1));
    sums[observable::complexity] += graph_degree / 2 * log_z_edge - vertices * log_z_vertex;
    sums[observable::degree_conjugate] += log_z_edge;
    sums[observable::rule_conjugate] += (1 - 1 / z_edge) * log_z_edge / std::max(lambda, 1e-6);
    describe_root(vertex_root_ ? vertex_ : eta, vertex_root_ ? vertices : 1, sums);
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

  /// Only a constraint makes a zero.
  void multiply_by_message(std::span<double> eta) const {
    constexpr double floor = 1e-150;
    for (int x = 0; x < q_; ++x) {
      const bool ruled_out = hard_ && (eta[x] == 0 || message_[x] == 0);
      eta[x] = ruled_out ? 0 : std::max(eta[x] * message_[x], floor);
    }
  }

  static double normalize(std::span<double> eta) {
    const double sum = std::accumulate(eta.begin(), eta.end(), 0.0);
    const double scale = 1 / sum;
    for (double& p : eta) p *= scale;
    return sum;
  }

  void describe_root(std::span<const double> eta, double weight, std::span<double> sums) const {
    for (const double p : eta) {
      if (p > 0) sums[observable::information] += weight * p * std::log2(p * q_);
      sums[observable::tv] += weight * std::abs(p - 1.0 / q_) / 2;
    }
    sums[observable::psi] += weight * order(eta);
    sums[observable::advantage] += weight * (std::ranges::max(eta) - 1.0 / q_);
    if (std::ranges::count(eta, 0.0) == q_ - 1) sums[observable::frozen] += weight;
  }

  int q_;
  bool hard_;
  bool vertex_root_;
  double eps_ = 0;
  // The last update's Σ_x Π_i m_i(x) is normalizer_ × exp(log_scale_).
  double normalizer_ = 1;
  double log_scale_ = 0;
  std::vector<double> message_;
  std::vector<double> vertex_;
};

}  // namespace

ReferenceRun potts(int q, bool hard, bool vertex_root) {
  return [=](const kernels::Job& job, const kernels::StopRequest& stop) {
    return run(PlainPotts(q, hard, vertex_root), job, stop);
  };
}

}  // namespace cavity::reference
