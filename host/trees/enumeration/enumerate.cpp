#include "host/trees/enumeration/enumerate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "cavity/errors.hpp"
#include "host/numerics/offspring.hpp"
#include "host/reference/posterior.hpp"
#include "host/trees/enumeration/atoms.hpp"
#include "host/trees/limit/observables.hpp"

namespace cavity {
namespace {

namespace observable = kernels::observable;
using Vector = std::vector<double>;

/// Multiplications, with 16 more for each lookup of an atom: about two seconds and 300 MB.
constexpr double work_limit = 1.5e8;

struct TooLarge : std::exception {};

/// Work is paid for before it is done, so that a refusal is quick.
class Budget {
 public:
  explicit Budget(double work) : left_(work) {}
  void spend(double atoms, double work_each) {
    left_ -= atoms * (work_each + 16);
    if (left_ < 0) throw TooLarge();
  }

 private:
  double left_;
};

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

class Enumerator {
 public:
  explicit Enumerator(const Problem& problem)
      : problem_(problem),
        channel_(problem.facts.broadcast(problem.control)),
        q_(channel_.states()),
        offspring_(offspring_shares(problem.inputs.back())),
        degrees_(degree_shares(problem.inputs.back())) {}

  [[nodiscard]] Atoms leaves() const { return revealed(blank(), problem_.observer.init); }

  /// The law of what one kernel passes up from children with this law.
  Atoms messages(const Atoms& children, Budget& budget) const {
    Atoms all(q_);
    for (const Kernel& kernel : channel_.kernels) {
      each_message(kernel, children, budget, [&](Vector& message, const Vector& mass, double) {
        all.add(message, mass, kernel.weight);
      });
    }
    return all;
  }

  Atoms member(const Atoms& messages, Budget& budget) const {
    return with_side_information(product(messages, offspring_, budget), budget);
  }
  Atoms vertex(const Atoms& messages, Budget& budget) const {
    return with_side_information(product(messages, degrees_, budget), budget);
  }

  [[nodiscard]] Observables describe(const Atoms& root) const {
    Vector sums(observable::count);
    Vector posterior(q_);
    const Vector& prior = channel_.root_law;
    for (std::size_t atom = 0; atom < root.size(); ++atom) {
      std::ranges::transform(root.likelihood(atom), prior, posterior.begin(), std::multiplies());
      reference::normalize(posterior);
      if (problem_.observer.bayes()) {
        reference::describe_root(posterior, prior, 0, true, dot(prior, root.mass(atom)), sums);
        continue;
      }
      for (int x = 0; x < q_; ++x) {
        const double weight = prior[x] * root.mass(atom)[x];
        if (weight > 0) reference::describe_root(posterior, prior, x, false, weight, sums);
      }
    }
    const auto exact = [&](int which) { return Estimate{std::max(0.0, sums[which]), 0}; };
    Observables values{
        .psi = exact(observable::psi),
        .information = exact(observable::information),
        .tv = exact(observable::tv),
        .frozen = exact(observable::frozen),
        .accuracy = Estimate{std::ranges::max(prior) + sums[observable::advantage], 0}};
    values.overlap =
        problem_.observer.bayes() ? values.psi : Estimate{sums[observable::overlap], 0};
    values.density = density_of(problem_, problem_.control);
    return values;
  }

  /// Σ = E D(vertex‖p) + c (e_edge − e_kernel/K − E D(m‖p)), as in
  /// kernels/population/rules/channel.hpp.
  [[nodiscard]] std::optional<Estimate> complexity(const Atoms& members) const try {
    if (!problem_.facts.has_complexity) return std::nullopt;
    Budget budget(work_limit / 4);
    const Vector& p = channel_.law;
    const Atoms passed = messages(members, budget);
    const double at_vertex = information(product(passed, degrees_, budget));
    double per_edge = -information(passed);
    for (const Kernel& kernel : channel_.kernels) {
      const double arity = channel_.children(kernel) + 1;
      each_message(kernel, members, budget, [&](Vector& message, const Vector& mass, double scale) {
        const double chance = dot(p, mass);
        if (chance == 0) return;
        budget.spend(static_cast<double>(members.size()), q_);
        const double normalizer = dot(p, message);
        for (int x = 0; x < q_; ++x) message[x] *= p[x] / normalizer;
        double edge = 0;
        for (std::size_t other = 0; other < members.size(); ++other) {
          const double z =
              dot(message, members.likelihood(other)) / dot(p, members.likelihood(other));
          if (z > 0) edge += dot(p, members.mass(other)) * z * std::log(z);
        }
        per_edge += kernel.weight * chance * (edge - (edge + std::log(normalizer / scale)) / arity);
      });
    }
    return Estimate{at_vertex + problem_.inputs.back().graph_degree * per_edge, 0};
  } catch (const TooLarge&) {
    return std::nullopt;
  }

 private:
  [[nodiscard]] Atoms blank() const {
    Atoms atoms(q_);
    Vector uniform(q_, 1.0);
    atoms.add(uniform, Vector(q_, 1.0), 1);
    return atoms;
  }

  [[nodiscard]] Atoms revealed(const Atoms& hidden, double chance) const {
    Atoms atoms(q_);
    atoms.add(hidden, 1 - chance);
    for (int x = 0; x < q_; ++x) {
      Vector known(q_);
      known[x] = 1;
      atoms.add(known, Vector(known), chance);
    }
    return atoms;
  }

  Atoms with_side_information(Atoms atoms, Budget& budget) const {
    const Observer& observer = problem_.observer;
    if (!observer.bayes()) {
      budget.spend(static_cast<double>(atoms.size()) * q_, 4 * q_);
      Atoms tilted(q_);
      for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
        for (int x = 0; x < q_; ++x) {
          Vector likelihood(atoms.likelihood(atom).begin(), atoms.likelihood(atom).end());
          Vector mass(q_);
          likelihood[x] *= std::exp(observer.tilt);
          mass[x] = atoms.mass(atom)[x];
          tilted.add(likelihood, mass, 1);
        }
      }
      atoms = std::move(tilted);
    }
    return observer.reveal > 0 ? revealed(atoms, observer.reveal) : std::move(atoms);
  }

  /// Calls `take(message, mass, Π_j p·η_j)` for every choice of an atom for each child.
  template <class Take>
  void each_message(const Kernel& kernel, const Atoms& atoms, Budget& budget,
                    const Take& take) const {
    const int children = channel_.children(kernel);
    const double choices = std::pow(atoms.size(), children);
    budget.spend(choices, 2 * q_ + std::pow(q_, children + 1) / 2);
    std::vector<const double*> likelihoods(children);
    std::vector<const double*> masses(children);
    Vector message(q_);
    Vector mass(q_);
    for (std::size_t choice = 0; choice < static_cast<std::size_t>(choices); ++choice) {
      double scale = 1;
      for (std::size_t j = 0, rest = choice; j < likelihoods.size(); ++j, rest /= atoms.size()) {
        likelihoods[j] = atoms.likelihood(rest % atoms.size()).data();
        masses[j] = atoms.mass(rest % atoms.size()).data();
        scale *= dot(channel_.law, atoms.likelihood(rest % atoms.size()));
      }
      contract(kernel, likelihoods, message);
      contract(kernel, masses, mass);
      take(message, mass, scale);
    }
  }

  /// The law of the product of n independent messages, where n has the law `shares`.
  Atoms product(const Atoms& messages, const Vector& shares, Budget& budget) const {
    Atoms power = blank();
    Atoms mixture(q_);
    mixture.add(power, shares[0]);
    Vector likelihood(q_);
    Vector mass(q_);
    for (std::size_t n = 1; n < shares.size(); ++n) {
      budget.spend(static_cast<double>(power.size() * messages.size()), 4 * q_);
      Atoms next(q_);
      for (std::size_t a = 0; a < power.size(); ++a) {
        for (std::size_t b = 0; b < messages.size(); ++b) {
          std::ranges::transform(power.likelihood(a), messages.likelihood(b), likelihood.begin(),
                                 std::multiplies());
          std::ranges::transform(power.mass(a), messages.mass(b), mass.begin(), std::multiplies());
          next.add(likelihood, mass, 1);
        }
      }
      power = std::move(next);
      if (shares[n] == 1) return power;
      mixture.add(power, shares[n]);
    }
    return mixture;
  }

  /// E D(posterior ‖ stationary law), in nats.
  [[nodiscard]] double information(const Atoms& atoms) const {
    const Vector& p = channel_.law;
    double sum = 0;
    for (std::size_t atom = 0; atom < atoms.size(); ++atom) {
      const double mean = dot(p, atoms.likelihood(atom));
      for (int x = 0; x < q_; ++x) {
        const double weight = p[x] * atoms.mass(atom)[x];
        if (weight > 0) sum += weight * std::log(atoms.likelihood(atom)[x] / mean);
      }
    }
    return sum;
  }

  const Problem& problem_;
  Broadcast channel_;
  int q_;
  Vector offspring_;
  Vector degrees_;
};

}  // namespace

std::vector<Observables> enumerate_depths(const Problem& problem, int depth) {
  if (!problem.facts.broadcast) throw InputError("`enumerate` needs one channel for all edges");
  const Enumerator enumerator(problem);
  Budget budget(work_limit);
  std::vector<Observables> depths;
  // The complexities wait until it is clear that nothing is refused.
  std::vector<Atoms> members{enumerator.leaves()};
  try {
    while (std::ssize(depths) < depth) {
      budget.spend(1, 2000);
      const Atoms messages = enumerator.messages(members.back(), budget);
      members.push_back(enumerator.member(messages, budget));
      depths.push_back(problem.observer.vertex_root
                           ? enumerator.describe(enumerator.vertex(messages, budget))
                           : enumerator.describe(members.back()));
    }
  } catch (const TooLarge&) {
    throw InputError(fmt::format(
        "`enumerate`: the law at depth {} has too many values. {}eave out `enumerate` to sample it",
        depths.size() + 1,
        depths.empty() ? "L" : fmt::format("Give `depth` {}, or l", depths.size())));
  }
  for (std::size_t level = 0; level < depths.size(); ++level) {
    depths[level].complexity = enumerator.complexity(members[level + 1]);
    if (!depths[level].complexity) break;
  }
  return depths;
}

}  // namespace cavity
