// Reconstruction on triples, as in Montanari, Ricci-Tersenghi and Semerjian (2008): a prior, and
// the posteriors given the true states 0 and 1.
#include <array>

#include "host/reference/posterior.hpp"
#include "host/reference/rules.hpp"

namespace cavity::reference {
namespace {

/// `Factor::draw` writes a factor's triple of messages, which are not normalized.
template <class Factor>
class PlainTriples {
 public:
  PlainTriples(Factor factor, int q, bool hard, const Observer& observer)
      : factor_(std::move(factor)),
        q_(q),
        hard_(hard),
        observer_(observer),
        message_(3 * q_),
        vertex_(3 * q_) {}

  [[nodiscard]] std::size_t width(const kernels::Job& /*job*/) const { return 3 * q_; }
  void set_control(double control) { factor_.set_control(control); }
  [[nodiscard]] double order(std::span<const double> member) const {
    return member[q_] - member[2 * q_];
  }

  void start(bool informed, int /*state*/, std::span<double> member) const {
    weigh(factor_.start(), member);
    make_leaf(informed, member);
  }

  void update(const Turn& turn, std::span<double> member) {
    weigh(factor_.field(), member);
    std::array<double, 3> log_z{};
    for (int a = 0; a < turn.inputs; ++a) {
      factor_.draw(turn.pool, message_);
      join(member, log_z, a % 8 == 7 || a + 1 == turn.inputs);
    }
    if (turn.settling) make_leaf(turn.pool.uniform() < turn.informed, member);
    if (!turn.settling && observer_.reveal > 0 && turn.pool.uniform() < observer_.reveal)
      make_leaf(true, member);
    turn.sums[observable::order] += order(member);
    turn.sums[observable::linear_psi] += order(member);
    for (std::size_t x = 0; x < 2; ++x) {
      double excess = member[x] - part(member, x + 1)[x];
      for (std::size_t y = 0; y < q_; ++y)
        excess += std::pow(part(member, x + 1)[y] - member[y], 2);
      turn.sums[observable::linear_psi] += share(member, x) * excess;
    }
    if (turn.measuring) measure(turn, member, log_z);
  }

  void finish(std::span<double> members, std::span<const double> /*means*/) {
    factor_.stabilize(members);
  }

 private:
  [[nodiscard]] std::span<double> part(std::span<double> triple, std::size_t which) const {
    return triple.subspan(which * q_, q_);
  }
  [[nodiscard]] double share(std::span<const double> triple, std::size_t x) const {
    return x == 0 ? triple[0] : triple[1] * static_cast<double>(q_ - 1);
  }

  void weigh(double field, std::span<double> triple) const {
    const double first = 1 / (1 + static_cast<double>(q_ - 1) * std::exp(-field));
    const double other = first * std::exp(-field);
    for (std::size_t i = 0; i < triple.size(); ++i) triple[i] = i % q_ == 0 ? first : other;
  }

  void make_leaf(bool informed, std::span<double> member) const {
    for (std::size_t x = 0; x < 2; ++x) {
      std::ranges::copy(part(member, 0), part(member, x + 1).begin());
      if (informed) reference::start(true, static_cast<int>(x), part(member, x + 1));
    }
  }

  void join(std::span<double> triple, std::array<double, 3>& log_z, bool rescale) const {
    multiply(triple, message_, hard_);
    for (std::size_t i = 0; i < 3 && rescale; ++i) log_z[i] += std::log(normalize(part(triple, i)));
  }

  void describe(const Turn& turn, std::span<double> triple, double weight) const {
    for (std::size_t x = 0; x < 2; ++x)
      describe_root(part(triple, x + 1), part(triple, 0), static_cast<int>(x), true,
                    weight * share(triple, x), turn.sums);
    turn.sums[kernels::with_priors::prior_accuracy] += weight * std::max(triple[0], triple[1]);
  }

  /// Σ = −E log z_vertex/z̄ + c (1 − 1/K) E log z_factor/z̄, under the planted law.
  void measure(const Turn& turn, std::span<double> member, std::array<double, 3> log_z) {
    factor_.draw(turn.measure_pool, message_);
    std::ranges::copy(member, vertex_.begin());
    std::array<double, 3> log_factor{};
    join(vertex_, log_factor, true);
    for (std::size_t x = 0; x < 2; ++x) {
      const double factor = log_factor[x + 1] - log_factor[0];
      turn.sums[observable::complexity] +=
          share(vertex_, x) * (turn.graph_degree * (1 - 1.0 / factor_.arity()) * factor -
                               turn.vertices() * (log_z[x + 1] - log_z[0] + factor));
    }
    turn.sums[kernels::with_priors::density] += turn.vertices() * vertex_[1];
    if (!observer_.vertex_root) {
      // The extra factor is then the parent's, and shows nothing.
      make_leaf(false, message_);
      std::ranges::copy(member, vertex_.begin());
      join(vertex_, log_factor, true);
    }
    describe(turn, vertex_, observer_.vertex_root ? turn.vertices() : 1);
    weigh(factor_.field(), vertex_);
    if (observer_.reveal > 0 && turn.measure_pool.uniform() < observer_.reveal)
      make_leaf(true, vertex_);
    turn.sums[kernels::with_priors::density] += (1 - turn.vertices()) * vertex_[1];
    if (observer_.vertex_root) describe(turn, vertex_, 1 - turn.vertices());
  }

  Factor factor_;
  std::size_t q_;
  bool hard_;
  Observer observer_;
  std::vector<double> message_;
  std::vector<double> vertex_;
};

/// A member's state 0 violates the next clause.
class Clause {
 public:
  explicit Clause(int arity) : children_(arity - 1) {}

  void set_control(double root) { w_ = root * root; }
  [[nodiscard]] int arity() const { return static_cast<int>(children_.size()) + 1; }
  static double start() { return 0; }
  static double field() { return 0; }
  static void stabilize(std::span<double> /*members*/) {}

  void draw(Pool& pool, std::span<double> message) {
    for (Child& child : children_) child = {pool.pick(), 0};
    const std::size_t violating = pool.random() & 1U;
    std::ranges::fill(message, 1.0);
    message[violating] = weight();
    for (std::size_t x = 0; x < 2; ++x) {
      draw_states(pool, x == violating);
      message[2 * (x + 1) + violating] = weight();
    }
  }

 private:
  struct Child {
    const double* triple;
    std::size_t part;
  };

  /// Child by child. While nothing satisfies the clause, violating it weighs what the rest can do.
  void draw_states(Pool& pool, bool needed) {
    for (std::size_t j = 0; j < children_.size(); ++j) {
      const double* prior = children_[j].triple;
      double rest = 1;
      if (needed) {
        rest = w_;
        for (std::size_t l = children_.size() - 1; l > j; --l)
          rest = children_[l].triple[1] + children_[l].triple[0] * rest;
      }
      const bool satisfies = pool.uniform() * (prior[1] + prior[0] * rest) < prior[1];
      children_[j].part = satisfies ? 2 : 1;
      needed = needed && !satisfies;
    }
  }

  [[nodiscard]] double weight() const {
    double all = 1;
    double some = 0;
    for (const auto& [triple, part] : children_) {
      some += all * triple[2 * part + 1];
      all *= triple[2 * part];
    }
    return some + w_ * all;
  }

  std::vector<Child> children_;
  double w_ = 0;
};

class Edge {
 public:
  explicit Edge(const kernels::CarriedPairParameters& given)
      : given_(given), q_(given.q), eta_(q_) {}

  void set_control(double control) {
    field_ = given_.hard_core ? -std::log(control) - given_.children * std::log1p(control)
                              : given_.field;
    first_ = given_.hard_core ? 1 : 1 - control;
    same_ = given_.hard_core ? 0 : first_;
    differ_ = given_.hard_core ? 1 : control / static_cast<double>(q_ - 1);
  }
  static int arity() { return 2; }
  [[nodiscard]] double start() const { return given_.start; }
  [[nodiscard]] double field() const { return field_; }

  void draw(Pool& pool, std::span<double> message) {
    const double* child = pool.pick();
    pass({child, q_}, message.first(q_));
    for (std::size_t x = 0; x < 2; ++x) {
      double point = pool.uniform() * message[x];
      std::size_t y = 0;
      for (; y + 1 < q_ && point >= weight(x, y) * child[y]; ++y) point -= weight(x, y) * child[y];
      // The states after 0 are rotated, to bring 1 to y, or at random.
      const double* stored = child + (y == 0 ? q_ : 2 * q_);
      const std::size_t shift = y == 0 ? pool.random() % (q_ - 1) : y - 1;
      eta_[0] = stored[0];
      for (std::size_t z = 1; z < q_; ++z) eta_[1 + (z - 1 + shift) % (q_ - 1)] = stored[z];
      pass(eta_, message.subspan((x + 1) * q_, q_));
    }
  }

  /// Tilts the posteriors until they average to the priors. Under repulsion, then tilts all until
  /// the priors' mean message has gone only part of its way, which damps its oscillation.
  void stabilize(std::span<double> members) {
    for (int step = 0; step < 3; ++step) {
      double excess = 0;
      double slope = 1e-9;
      for (std::size_t at = 0; at < members.size(); at += 3 * q_) {
        std::ranges::fill(members.subspan(at + 2, q_ - 2), members[at + 1]);
        for (std::size_t x = 0; x < 2; ++x) {
          const double p = members[at + (x + 1) * q_];
          excess += (x == 0 ? members[at] : 1 - members[at]) * (p - members[at]);
          slope += (x == 0 ? members[at] : 1 - members[at]) * p * (1 - p);
        }
      }
      tilt(members, -excess / slope, false);
    }
    for (int step = 0; step < 6 && given_.repulsive; ++step) {
      const double each = static_cast<double>(3 * q_) / static_cast<double>(members.size());
      double mean = 0;
      double slope = -1e-12;
      for (std::size_t at = 0; at < members.size(); at += 3 * q_) {
        pass(members.subspan(at, q_), eta_);
        mean += each * std::log(eta_[0] / eta_[1]);
        slope += each * members[at] * (first_ / eta_[0] - differ_ / eta_[1]);
      }
      if (step == 0)
        mean_ = std::lerp(mean_.value_or(mean), mean, 1 / (1 + std::sqrt(given_.children)));
      tilt(members, (mean_.value_or(mean) - mean) / slope, true);
    }
  }

 private:
  void tilt(std::span<double> members, double log, bool priors_too) const {
    const double factor = std::exp(std::clamp(log, -1.0, 1.0));
    for (std::size_t at = 0; at < members.size(); at += q_) {
      if (at % (3 * q_) == 0 && !priors_too) continue;
      members[at] *= factor;
      normalize(members.subspan(at, q_));
    }
  }

  [[nodiscard]] double weight(std::size_t x, std::size_t y) const {
    if (x != y) return differ_;
    return x == 0 ? first_ : same_;
  }

  void pass(std::span<const double> eta, std::span<double> message) const {
    for (std::size_t x = 0; x < q_; ++x) {
      message[x] = 0;
      for (std::size_t y = 0; y < q_; ++y) message[x] += weight(x, y) * eta[y];
    }
  }

  kernels::CarriedPairParameters given_;
  std::size_t q_;
  double field_ = 0;
  double first_ = 1;
  double same_ = 1;
  double differ_ = 1;
  std::optional<double> mean_;
  std::vector<double> eta_;
};

}  // namespace

ReferenceRun carried_clause(int arity, bool hard, const Observer& observer) {
  return runs(PlainTriples(Clause(arity), 2, hard, observer));
}

ReferenceRun carried_pair(const kernels::CarriedPairParameters& given, const Observer& observer) {
  return runs(PlainTriples(Edge(given), given.q, given.hard, observer));
}

}  // namespace cavity::reference
