// The frozen fraction. Which states are possible at a vertex depends only on which are possible at
// its children, so the law of those sets has a closed recursion with no sampling in it.
#include "host/trees/enumeration/enumerate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "cavity/errors.hpp"
#include "host/numerics/offspring.hpp"

namespace cavity {
namespace {

using enum Freezing::Verdict;
using Vector = std::vector<double>;

/// The number of inputs of a member or of the root.
struct Count {
  std::optional<double> poisson_mean;
  Vector shares;

  /// The chance that some input does what each does with this chance.
  [[nodiscard]] double any(double chance) const {
    if (poisson_mean) return -std::expm1(-*poisson_mean * chance);
    double sum = 0;
    for (std::size_t n = 1; n < shares.size(); ++n) {
      if (shares[n] > 0)
        sum -= shares[n] * std::expm1(static_cast<double>(n) * std::log1p(-chance));
    }
    return sum;
  }

  /// The chance that each of `colors` is hit, if an input hits a random one with this chance.
  [[nodiscard]] double covers(int colors, double chance) const {
    if (poisson_mean) return std::pow(any(chance / colors), colors);
    Vector hit(colors + 1);
    hit[0] = 1;
    double sum = 0;
    for (const double share : shares) {
      sum += share * hit[colors];
      for (int j = colors - 1; j >= 0; --j) {
        const double moved = hit[j] * chance * (colors - j) / colors;
        hit[j] -= moved;
        hit[j + 1] += moved;
      }
    }
    return sum;
  }
};

/// One generation. The first entry of a state is the frozen fraction.
using Step = std::function<Vector(const Vector&, const Count&)>;

Step scalar_step(const Problem& problem) {
  const int q = problem.rule.width;
  if (problem.facts.excludes_own_state && problem.control == 1) {
    return [q](const Vector& f, const Count& count) { return Vector{count.covers(q - 1, f[0])}; };
  }
  const double children = problem.facts.branching;
  const double forcing = problem.facts.forcing;
  return [=](const Vector& f, const Count& count) {
    return Vector{count.any(forcing * std::pow(f[0], children))};
  };
}

/// After the frozen fraction, a state has P(set of possible states | true state), [state][set].
class SetStep {
 public:
  explicit SetStep(const Broadcast& channel)
      : q_(channel.states()), sets_(std::size_t{1} << std::min(q_, 16)), prior_(channel.root_law) {
    double terms = 0;
    for (const Kernel& kernel : channel.kernels) {
      terms += std::pow(q_ * std::exp2(q_ - 1), channel.children(kernel));
    }
    if (terms * q_ > 1.5e5) {
      throw InputError(
          "`kind` rigidity follows every set of states, so it takes a matrix of up to 11 states, "
          "and kernels of up to 8 children at 2 states, 4 at 3 or 2 at 5");
    }
    for (const Kernel& kernel : channel.kernels) add_kernel(kernel, channel.children(kernel));
  }

  [[nodiscard]] double work() const {
    return static_cast<double>(terms_.size() + sets_ * q_) * 4 * q_;
  }

  [[nodiscard]] Vector start(double informed) const {
    Vector state(1 + q_ * sets_);
    state[0] = informed;
    for (int x = 0; x < q_; ++x) {
      state[at(x, 1U << x)] = informed;
      state[at(x, sets_ - 1)] = 1 - informed;
    }
    return state;
  }

  Vector operator()(const Vector& state, const Count& count) const {
    Vector next(state.size());
    for (const Term& term : terms_) {
      double chance = 1;
      for (const std::size_t child : term.children) chance *= state[child];
      for (int x = 0; x < q_; ++x) next[at(x, term.image)] += chance * term.weights[x];
    }
    for (int x = 0; x < q_; ++x) {
      intersect(std::span(next).subspan(at(x, 0), sets_), x, count);
      next[0] += prior_[x] * next[at(x, 1U << x)];
    }
    return next;
  }

 private:
  /// A state and a set for each child of a kernel, and the set that they leave to the parent.
  struct Term {
    std::vector<std::size_t> children;
    std::size_t image = 0;
    Vector weights;  ///< by parent state
  };

  [[nodiscard]] std::size_t at(int state, std::size_t set) const { return 1 + state * sets_ + set; }

  void add_kernel(const Kernel& kernel, int children) {
    const std::size_t columns = kernel.rows.front().size();
    for (std::size_t choice = 0; choice < std::size_t{1} << (q_ * children); ++choice) {
      const std::vector<int> sets = tuple_of(choice, static_cast<int>(sets_), children);
      const std::size_t first = terms_.size();
      std::size_t image = 0;
      for (std::size_t column = 0; column < columns; ++column) {
        const std::vector<int> states = tuple_of(column, q_, children);
        Term term;
        for (int j = 0; j < children && (sets[j] >> states[j] & 1) != 0; ++j) {
          term.children.push_back(at(states[j], sets[j]));
        }
        if (std::ssize(term.children) < children) continue;
        for (int x = 0; x < q_; ++x) {
          term.weights.push_back(kernel.weight * kernel.rows[x][column]);
          if (term.weights.back() > 0) image |= 1U << x;
        }
        terms_.push_back(term);
      }
      for (Term& term : std::span(terms_).subspan(first)) term.image = image;
    }
  }

  /// From the law of one input's set to that of the intersection. It contains T if every input's
  /// set does, and sums over supersets are undone by inclusion and exclusion.
  void intersect(std::span<double> law, int state, const Count& count) const {
    const auto over_supersets = [&](double sign) {
      for (std::size_t bit = 1; bit < sets_; bit *= 2) {
        for (std::size_t set = 0; set < sets_; ++set) {
          if ((set & bit) == 0) law[set] += sign * law[set | bit];
        }
      }
    };
    over_supersets(1);
    const double all = law[1U << state];
    for (double& contains : law) contains = 1 - count.any(std::max(0.0, 1 - contains / all));
    over_supersets(-1);
    for (double& chance : law) chance = std::max(chance, 0.0);
  }

  int q_;
  std::size_t sets_;
  Vector prior_;
  std::vector<Term> terms_;
};

Freezing iterate(const Problem& problem, const Step& step, Vector state, double work) {
  const kernels::Inputs& law = problem.inputs.back();
  const Count offspring = law.poisson ? Count{law.mean} : Count{{}, offspring_shares(law)};
  const bool own_root = problem.observer.vertex_root && !law.poisson;
  const auto most = static_cast<int>(std::max(5e3, 1e8 / work));
  for (int generation = 0; generation < most; ++generation) {
    Vector next = step(state, offspring);
    if (next[0] < 1e-10) return {};
    double change = 0;
    for (std::size_t i = 0; i < next.size(); ++i)
      change = std::max(change, std::abs(next[i] - state[i]));
    state = std::move(next);
    if (change <= 1e-11 * state[0] + (state.size() > 1 && state[0] > 1e-6 ? 1e-14 : 0)) {
      return {persists, own_root ? step(state, {{}, degree_shares(law)})[0] : state[0]};
    }
  }
  return {undecided, state[0]};
}

}  // namespace

Freezing evolve_supports(const Problem& problem) {
  if (!problem.facts.hard || problem.extinct()) return {};
  const double informed = problem.observer.init;
  if (problem.family != Family::channel)
    return iterate(problem, scalar_step(problem), {informed}, 100);
  const SetStep step(problem.facts.broadcast(problem.control));
  return iterate(problem, step, step.start(informed), step.work());
}

}  // namespace cavity
