// The replica-symmetric recursion on cavity fields, as in (2.22) of Dembo and Montanari.
#include <array>

#include "host/reference/driver.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

namespace thermal = kernels::thermal;
using kernels::Bonds;
using kernels::PairKind;

double log_add(double a, double b) {
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

/// A member is h and two perturbations.
class PlainPair {
 public:
  explicit PlainPair(const kernels::PairParameters& given)
      : given_(given),
        others_(given.model.others),
        offset_(given.model.kind == PairKind::ising ? 0.5 : 0) {}

  static std::size_t width(const kernels::Job& /*job*/) { return 3; }
  void set_control(double strength) { strength_ = strength; }
  static void start(bool /*informed*/, int /*state*/, std::span<double> member) {
    std::ranges::copy(std::array{0.0, 1.0, 1.0}, member.begin());
  }

  [[nodiscard]] double order(std::span<const double> member) const {
    const double m = magnetization(member[0]);
    return given_.bonds != Bonds::equal || given_.mirrored ? m * m : m;
  }

  void update(const Turn& turn, std::span<double> member) {
    const double field =
        given_.field + (given_.spread > 0 ? given_.spread * normal_(turn.pool.random) : 0);
    std::array fresh{field, 0.0, 0.0};
    if (turn.settling && given_.boundary != 0 && turn.pool.uniform() < turn.informed)
      fresh[0] = given_.boundary;
    double log_scale = 0;
    for (int i = 0; i < turn.inputs && !turn.settling; ++i) {
      const double* child = turn.pool.pick();
      const double h = given_.mirrored && turn.pool.uniform() < 0.5 ? -child[0] : child[0];
      const double coupling = draw_bond(turn.pool) * strength_;
      const Message sent = send(coupling, h);
      fresh[0] += sent.u;
      fresh[1] += sent.slope * (given_.follows_mean ? 1 : sent.slope) * child[1];
      fresh[2] += sent.across * sent.across * child[2];
      if (turn.measuring) log_scale += log_to_other(coupling, h);
    }
    turn.sums[thermal::order] += order(fresh);
    for (int i = 0; i < 2; ++i) {
      turn.sums[thermal::growth + i] += fresh[1 + i];
      fresh[1 + i] = fresh[1 + i] / growths_[i] + 1e-30;
    }
    if (turn.measuring) measure(turn, field, fresh[0], log_scale);
    const bool kept = given_.renewal < 1 && !turn.settling && turn.pool.uniform() > given_.renewal;
    std::copy_n(kept ? turn.pool.pick() : fresh.data(), 3, member.begin());
  }

  void finish(std::span<double> members, std::span<const double> means) {
    for (std::size_t i = 0; i < 2; ++i) {
      growths_[i] = std::max(means[thermal::growth + i], 1e-30);
      double sum = 0;
      for (std::size_t at = 1 + i; at < members.size(); at += 3) sum += members[at];
      const double scale = static_cast<double>(members.size()) / 3 / sum;
      for (std::size_t at = 1 + i; at < members.size(); at += 3) members[at] *= scale;
    }
  }

 private:
  struct Message {
    double u;
    double slope;
    double across;
  };

  double draw_bond(Pool& pool) {
    if (given_.bonds == Bonds::equal) return given_.sign;
    return given_.bonds == Bonds::gaussian ? normal_(pool.random)
                                           : std::copysign(1, pool.uniform() - 0.5);
  }

  [[nodiscard]] double log_first(double h) const { return -log_add(0, std::log(others_) - h); }
  [[nodiscard]] double log_other(double h) const { return -log_add(h, std::log(others_)); }

  [[nodiscard]] double magnetization(double h) const {
    const double p = 1 / (1 + others_ * std::exp(-h));
    return given_.model.kind == PairKind::hard_core ? p : ((others_ + 1) * p - 1) / others_;
  }

  [[nodiscard]] double log_weight(double coupling, int x, int y) const {
    if (given_.model.kind == PairKind::hard_core) return x + y == 0 ? -1e300 : 0;
    return (x == y ? coupling : 0) - offset_ * coupling;
  }

  /// log Σ_y ψ(x, y) ν(y), for x = 0 and x = 1.
  [[nodiscard]] double log_to_first(double coupling, double h) const {
    return log_add(log_weight(coupling, 0, 0) + log_first(h),
                   log_weight(coupling, 0, 1) + log_other(h) + std::log(others_));
  }
  [[nodiscard]] double log_to_other(double coupling, double h) const {
    double rest = log_weight(coupling, 1, 1);
    if (others_ > 1) rest = log_add(rest, std::log(others_ - 1));
    return log_add(log_weight(coupling, 1, 0) + log_first(h), rest + log_other(h));
  }

  [[nodiscard]] Message send(double coupling, double h) {
    if (others_ == 1 && given_.model.kind != PairKind::hard_core && std::abs(coupling) < 10) {
      if (std::abs(coupling) != cached_[0])
        cached_ = {std::abs(coupling), std::tanh(std::abs(coupling) / 2)};
      const double theta = std::copysign(cached_[1], coupling);
      const double m = std::tanh(h / 2);
      return {2 * std::atanh(theta * m), theta * (1 - m * m) / (1 - theta * theta * m * m), 0};
    }
    const double first = log_to_first(coupling, h);
    const double other = log_to_other(coupling, h);
    const auto share = [&](int x, int y, double log_z) {
      return std::exp(log_weight(coupling, x, y) + (y == 0 ? log_first(h) : log_other(h)) - log_z);
    };
    return {first - other, share(0, 0, first) - share(1, 0, other),
            others_ > 1 ? share(1, 1, other) - share(1, 2, other) : 0};
  }

  /// φ = E log z_vertex − (c/2) E log z_edge, and the entropy is what the mean log weight leaves.
  void measure(const Turn& turn, double field, double h, double log_scale) {
    const double bond = draw_bond(turn.measure_pool);
    const double coupling = bond * strength_;
    const double far = turn.measure_pool.pick()[0];
    const auto add = [&](double weight, double log_z, double logs) {
      turn.sums[thermal::bethe] += weight * log_z;
      turn.sums[thermal::entropy] += weight * (log_z - logs);
    };
    const auto add_vertex = [&](double weight, double total, double scale) {
      add(weight, scale - log_other(total) - offset_ * field,
          field * (std::exp(log_first(total)) - offset_));
      turn.sums[thermal::site_mean] += weight * magnetization(total);
      turn.sums[thermal::overlap] += weight * std::pow(magnetization(total), 2);
    };
    add_vertex(turn.vertices(), h + send(coupling, far).u, log_scale + log_to_other(coupling, far));
    add_vertex(1 - turn.vertices(), field, 0);

    const double log_z = log_add(log_first(h) + log_to_first(coupling, far),
                                 log_other(h) + std::log(others_) + log_to_other(coupling, far));
    const double alike =
        std::exp(log_first(h) + log_first(far) + log_weight(coupling, 0, 0) - log_z) +
        others_ * std::exp(log_other(h) + log_other(far) + log_weight(coupling, 1, 1) - log_z);
    add(-turn.graph_degree / 2, log_z, -coupling * (alike - offset_));
    turn.sums[thermal::energy] -= turn.graph_degree / 2 * bond * (alike - offset_) / (1 - offset_);
  }

  kernels::PairParameters given_;
  double others_;
  double offset_;
  double strength_ = 0;
  std::array<double, 2> cached_{};  ///< a coupling's size, and tanh of its half
  std::array<double, 2> growths_{1, 1};
  std::normal_distribution<double> normal_;
};

}  // namespace

ReferenceRun pair(const kernels::PairParameters& given) { return runs(PlainPair(given)); }

}  // namespace cavity::reference
