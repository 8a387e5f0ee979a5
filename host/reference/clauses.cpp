// Belief propagation's recursion for k-SAT, and survey propagation for k-SAT, coloring and NAE-SAT.
#include <array>

#include "host/reference/driver.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

namespace thermal = kernels::thermal;

/// A member is the chances that it violates the next clause and that it does not, and a
/// perturbation.
class PlainClauses {
 public:
  PlainClauses(int arity, bool survey) : survey_(survey), children_(arity - 1) {}

  static std::size_t width(const kernels::Job& /*job*/) { return 3; }
  void set_control(double w) { w_ = w; }
  void start(bool informed, int /*state*/, std::span<double> member) const {
    const double p = informed || !survey_ ? 0.5 : 0;
    std::ranges::copy(std::array{p, 1 - p, 1.0}, member.begin());
  }
  [[nodiscard]] double order(std::span<const double> member) const {
    return survey_ ? 2 * member[0] : std::pow(member[0] - member[1], 2);
  }

  void update(const Turn& turn, std::span<double> member) {
    std::array logs{0.0, 0.0};
    member[2] = 1e-30;
    for (int a = 0; a < turn.inputs; ++a) {
      const Clause clause = draw_clause(turn.pool);
      logs[turn.pool.random() & 1U] += std::log(clause.weight);
      member[2] += clause.perturbation / growth_;
      if (clause.weight < 1e-100) turn.sums[thermal::mismatch] += thermal::alarm;
    }
    combine(survey_, logs, member);
    turn.sums[thermal::order] += order(member);
    turn.sums[thermal::growth] += member[2];
    if (!turn.measuring) return;

    const Clause clause = draw_clause(turn.measure_pool);
    const double z = member[1] + member[0] * clause.weight;
    const double clauses = turn.graph_degree / static_cast<double>(children_.size() + 1);
    std::array<double, 2> vertex{};
    const double log_z = combine(survey_, {logs[0] + std::log(clause.weight), logs[1]}, vertex);
    const double free_entropy = turn.vertices() * log_z +
                                (1 - turn.vertices()) * (survey_ ? 0 : std::numbers::ln2) -
                                (turn.graph_degree - clauses) * std::log(z);
    const double energy = clauses * member[0] * w_ * clause.all / z;
    turn.sums[thermal::bethe] += free_entropy;
    turn.sums[thermal::energy] += energy;
    turn.sums[thermal::entropy] += free_entropy - (w_ > 0 ? energy * std::log(w_) : 0);
    turn.sums[thermal::overlap] += turn.vertices() * std::pow(vertex[0] - vertex[1], 2);
  }

  void finish(std::span<double> /*members*/, std::span<const double> means) {
    growth_ = means[thermal::growth];
  }

 private:
  struct Clause {
    double all;
    double weight;  ///< on the state that violates it
    double perturbation;
  };

  Clause draw_clause(Pool& pool) {
    double all = 1;
    double some = 0;
    for (const double*& child : children_) {
      child = pool.pick();
      some += all * child[1];
      all *= child[0];
    }
    Clause clause{all, std::max(some + w_ * all, 1e-150), 0};
    for (const double* child : children_)
      clause.perturbation += std::pow((1 - w_) * all * child[1] / clause.weight, 2) * child[2];
    return clause;
  }

  /// From the logs of the two products. Returns that of the normalizer.
  static double combine(bool survey, const std::array<double, 2>& logs, std::span<double> chances) {
    const double top = std::max(logs[0], logs[1]);
    const double violates = std::exp(logs[0] - top) * (survey ? -std::expm1(logs[1]) : 1);
    const double z = violates + std::exp(logs[1] - top);
    chances[0] = violates / z;
    chances[1] = std::exp(logs[1] - top) / z;
    return top + std::log(z);
  }

  bool survey_;
  std::vector<const double*> children_;
  double w_ = 0;
  double growth_ = 1;
};

/// A member is the chance of being forced. Inclusion and exclusion over the allowed states give it,
/// as in Mulet, Pagnani, Weigt and Zecchina (2002).
class PlainWarnings {
 public:
  PlainWarnings(int q, int arity) : arity_(arity), products_(q) {}

  static std::size_t width(const kernels::Job& /*job*/) { return 1; }
  static void set_control(double /*control*/) {}
  static void start(bool informed, int /*state*/, std::span<double> member) {
    member[0] = informed ? 1 : 0;
  }
  static double order(std::span<const double> member) { return member[0]; }

  void update(const Turn& turn, std::span<double> member) {
    std::ranges::fill(products_, 1);
    for (int a = 0; a < turn.inputs; ++a) {
      const double warning = draw_warning(turn.pool);
      for (int l = 0; l < std::ssize(products_); ++l) products_[l] *= 1 - (l + 1) * warning;
    }
    const auto q = static_cast<int>(products_.size());
    long double z = 0;
    long double forced = 0;
    long double ways = q;
    for (int l = 0; l < q; ++l) {
      z += ways * products_[l];
      forced += ways * (l + 1) * products_[l];
      ways *= -(q - l - 1.0L) / (l + 2);
    }
    member[0] = std::clamp(static_cast<double>(forced / z), 0.0, 1.0);
    turn.sums[thermal::order] += member[0];
    if (!turn.measuring) return;
    const double constraint = std::log1p(-member[0] * draw_warning(turn.measure_pool));
    turn.sums[thermal::bethe] += turn.vertices() * (static_cast<double>(std::log(z)) + constraint) -
                                 turn.graph_degree * (1 - 1.0 / arity_) * constraint;
  }

 private:
  double draw_warning(Pool& pool) const {
    double warning = 1;
    for (int j = 1; j < arity_; ++j)
      warning *= *pool.pick() / static_cast<double>(products_.size());
    return warning;
  }

  int arity_;
  /// [l] is the chance that l + 1 given states are all allowed.
  std::vector<long double> products_;
};

}  // namespace

ReferenceRun clauses(int arity, bool survey) { return runs(PlainClauses(arity, survey)); }
ReferenceRun warnings(int q, int arity) { return runs(PlainWarnings(q, arity)); }

}  // namespace cavity::reference
