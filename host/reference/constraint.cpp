#include <array>

#include "host/reference/posterior.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

using Pair = std::array<double, 2>;

class PlainConstraint {
 public:
  PlainConstraint(bool parity, int arity, bool hard, const Observer& observer)
      : parity_(parity), hard_(hard), observer_(observer), states_(arity - 1) {}

  void set_control(double w) { w_ = w; }

  void update(int /*state*/, int constraints, Pool& pool, std::span<double> eta) {
    std::ranges::fill(eta, 1.0);
    log_z_ = 0;
    for (int a = 0; a < constraints; ++a) {
      multiply(eta, draw_message(pool), hard_);
      if (a % 16 == 15) log_z_ += std::log(normalize(eta));
    }
    log_z_ += std::log(normalize(eta) / 2);
  }

  /// With messages that are not normalized, Σ = −E log z_variable + c (1 − 1/K) E log z_constraint.
  void measure(int state, int constraints, double graph_degree, Pool& pool,
               std::span<const double> eta, std::span<double> sums) {
    const Pair message = draw_message(pool);
    const double* other = pool.pick();
    const double log_z_constraint = std::log(message[0] * other[0] + message[1] * other[1]);
    Pair vertex{eta[0], eta[1]};
    multiply(vertex, message, hard_);
    const double log_z_vertex = log_z_ + std::log(normalize(vertex));
    const double vertices = graph_degree / (constraints + 1);
    const double arity = static_cast<double>(states_.size()) + 1;
    sums[observable::complexity] +=
        graph_degree * (1 - 1 / arity) * log_z_constraint - vertices * log_z_vertex;
    sums[observable::degree_conjugate] += 2 * log_z_constraint / arity;
    describe_root(observer_.vertex_root ? vertex : eta, Pair{0.5, 0.5}, state, observer_.bayes(),
                  observer_.vertex_root ? vertices : 1, sums);
  }

 private:
  /// Uniform states for the children of a parent in state 0, kept with the constraint's weight.
  void draw_states(Pool& pool) {
    for (bool kept = false; !kept;) {
      std::uint64_t bits = pool.random();
      int ones = 0;
      for (int& state : states_) {
        ones += state = static_cast<int>(bits & 1U);
        bits >>= 1;
      }
      const bool violated = parity_ ? ones % 2 == 1 : ones == 0;
      kept = !violated || pool.uniform() < w_;
    }
  }

  /// Scaled so that uninformed children give 1.
  Pair draw_message(Pool& pool) {
    draw_states(pool);
    // The chances that the children violate the constraint, and that they do not, by parent state.
    Pair violate{parity_ ? 0.0 : 1.0, 1};
    Pair satisfy{parity_ ? 1.0 : 0.0, 0};
    for (const int state : states_) {
      const double* stored = pool.pick();
      const Pair eta{stored[state], stored[1 - state]};
      if (parity_) {
        satisfy = {satisfy[0] * eta[0] + satisfy[1] * eta[1],
                   satisfy[0] * eta[1] + satisfy[1] * eta[0]};
        violate = {satisfy[1], satisfy[0]};
      } else {
        satisfy = {satisfy[0] + violate[0] * eta[1], satisfy[1] + violate[1] * eta[0]};
        violate = {violate[0] * eta[0], violate[1] * eta[1]};
      }
    }
    const double share = parity_ ? 0.5 : std::exp2(-static_cast<double>(states_.size()));
    const double mean = 1 - (1 - w_) * share;
    return {(satisfy[0] + w_ * violate[0]) / mean, (satisfy[1] + w_ * violate[1]) / mean};
  }

  bool parity_;
  bool hard_;
  Observer observer_;
  std::vector<int> states_;
  double w_ = 0;
  double log_z_ = 0;  ///< of the last update
};

}  // namespace

ReferenceRun constraint(bool parity, int arity, bool hard, const Observer& observer) {
  return [=](const kernels::Job& job, const kernels::StopRequest& stop) {
    return run(Posteriors(PlainConstraint(parity, arity, hard, observer), observer), job, stop);
  };
}

}  // namespace cavity::reference
