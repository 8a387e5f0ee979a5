// Solves a sparse system over GF(2) in three steps. Peeling leaves the core. There, variables are
// set aside as unknowns until the others follow from them one by one. The equations left over are
// a small dense system in those unknowns.
#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "cavity/xorsat.hpp"
#include "host/instances/linear/dense.hpp"
#include "host/numerics/graph/structure.hpp"

namespace cavity {
namespace {

/// Equations whose literals are all positive, and name no variable twice.
struct Equations {
  Instance scopes;
  std::vector<bool> sums;
};

Equations read_equations(const Instance& instance) {
  check_instance(instance);
  const FactorGraph* given = instance.factors();
  if (given == nullptr)
    throw InputError("the file holds a graph, and solve needs XOR lines of DIMACS CNF, or alist");
  if (std::ranges::count(given->states(), 2) < std::ssize(given->states()))
    throw InputError("solve needs variables with two states");
  FactorGraph graph(given->states());
  std::vector<bool> sums;
  std::vector<bool> odd(instance.variables());
  std::vector<Literal> literals;
  for (std::size_t factor = 0; factor < given->factors(); ++factor) {
    const std::span<const std::uint32_t> scope = given->scope(factor);
    const FactorKind kind = given->kind(factor);
    if (kind != FactorKind::parity && (kind != FactorKind::clause || scope.size() > 1)) {
      throw InputError(fmt::format(
          "constraint {} is not linear: solve takes XOR lines, and clauses of one literal",
          factor + 1));
    }
    bool sum = true;
    for (std::size_t j = 0; j < scope.size(); ++j) {
      sum = sum != given->negated(given->first_socket(factor) + j);
      odd[scope[j]].flip();
    }
    literals.clear();
    for (const std::uint32_t variable : scope) {
      if (odd[variable]) literals.push_back({variable});
      odd[variable] = false;
    }
    graph.add_constraint(FactorKind::parity, literals);
    sums.push_back(sum);
  }
  return {{std::move(graph)}, std::move(sums)};
}

/// An equation, and the variable that it gives once its others are known.
struct Pivot {
  std::uint32_t equation;
  std::uint32_t variable;
};

class Solver {
 public:
  explicit Solver(const Instance& instance)
      : equations_(read_equations(instance)),
        scopes_(equations_.scopes),
        incidence_(scopes_),
        peeled_(peel_instance(scopes_, incidence_, 2)) {}

  LinearSolution run() {
    LinearSolution result{
        .equations = static_cast<std::int64_t>(scopes_.factors()),
        .variables = static_cast<std::int64_t>(scopes_.variables()),
        .core_equations = std::ranges::count(peeled_.taken_by, Peeled::in_core),
        .core_variables = static_cast<std::int64_t>(scopes_.variables() - peeled_.order.size())};
    triangulate();
    DenseSystem dense = express_leftovers();
    const DenseSolution found = dense.solve();
    add_peeled_pivots();
    result.rank = static_cast<std::int64_t>(pivots_.size() + found.rank);
    result.satisfiable = found.satisfiable;
    if (!found.satisfiable) return result;
    result.log2_solutions = result.variables - result.rank;
    result.values.resize(scopes_.variables());
    for (std::size_t i = 0; i < unknowns_.size(); ++i)
      result.values[unknowns_[i]] = found.values[i];
    for (const auto [equation, variable] : pivots_) {
      int sum = equations_.sums[equation] ? 1 : 0;
      for (const std::uint32_t other : scopes_.scope(equation)) sum ^= result.values[other];
      result.values[variable] = sum;
    }
    return result;
  }

 private:
  [[nodiscard]] bool in_core(std::uint32_t equation) const {
    return peeled_.taken_by[equation] == Peeled::in_core;
  }

  /// The core's variables, by falling degree: those in most equations settle most.
  [[nodiscard]] std::vector<std::uint32_t> candidates() const {
    std::vector<std::ptrdiff_t> degrees;
    std::vector<std::uint32_t> variables;
    for (std::uint32_t variable = 0; variable < scopes_.variables(); ++variable) {
      degrees.push_back(
          std::ranges::count_if(incidence_[variable], [&](std::uint32_t e) { return in_core(e); }));
      if (degrees.back() > 0) variables.push_back(variable);
    }
    std::ranges::stable_sort(variables, {}, [&](std::uint32_t v) { return -degrees[v]; });
    return variables;
  }

  void triangulate() {
    std::vector<std::size_t> open(scopes_.factors());  // variables that are not yet known
    std::vector<bool> known(scopes_.variables());
    std::vector<std::uint32_t> ready;
    for (std::uint32_t equation = 0; equation < open.size(); ++equation) {
      open[equation] = scopes_.scope(equation).size();
      if (in_core(equation) && open[equation] <= 1) ready.push_back(equation);
    }
    const auto settle = [&](std::uint32_t variable) {
      known[variable] = true;
      for (const std::uint32_t equation : incidence_[variable]) {
        if (in_core(equation) && --open[equation] == 1) ready.push_back(equation);
      }
    };
    const auto use_ready = [&] {
      while (!ready.empty()) {
        const std::uint32_t equation = ready.back();
        ready.pop_back();
        if (open[equation] == 0) leftovers_.push_back(equation);
        for (const std::uint32_t variable : scopes_.scope(equation)) {
          if (known[variable]) continue;
          pivots_.push_back({equation, variable});
          settle(variable);
        }
      }
    };
    use_ready();
    for (const std::uint32_t variable : candidates()) {
      if (known[variable]) continue;
      unknowns_.push_back(variable);
      settle(variable);
      use_ready();
    }
  }

  /// Follows a strip of the unknowns at a time through the pivots. The last column is the constant.
  [[nodiscard]] DenseSystem express_leftovers() const {
    using Strip = DenseSystem::Strip;
    DenseSystem dense(leftovers_.size(), unknowns_.size());
    std::vector<Strip> values(leftovers_.empty() ? 0 : scopes_.variables());
    for (std::size_t strip = 0; strip < dense.strips() && !leftovers_.empty(); ++strip) {
      std::ranges::fill(values, Strip());
      const std::size_t first = strip * DenseSystem::strip_bits;
      const std::size_t count = unknowns_.size() - first;
      for (std::size_t i = 0; i < std::min(count, DenseSystem::strip_bits); ++i)
        values[unknowns_[first + i]].set(i);
      const auto sum_of = [&](std::uint32_t equation) {
        Strip sum;
        if (count < DenseSystem::strip_bits) sum[count] = equations_.sums[equation];
        for (const std::uint32_t variable : scopes_.scope(equation)) sum ^= values[variable];
        return sum;
      };
      for (const auto [equation, variable] : pivots_) values[variable] = sum_of(equation);
      for (std::size_t row = 0; row < leftovers_.size(); ++row)
        dense.row(row)[strip] = sum_of(leftovers_[row]);
    }
    return dense;
  }

  /// Backwards, each peeled equation gives the variable that took it along.
  void add_peeled_pivots() {
    for (std::size_t i = peeled_.order.size(); i-- > 0;) {
      const std::uint32_t variable = peeled_.order[i];
      for (const std::uint32_t equation : incidence_[variable]) {
        if (peeled_.taken_by[equation] == variable) pivots_.push_back({equation, variable});
      }
    }
  }

  Equations equations_;
  Scopes scopes_;
  Incidence incidence_;
  Peeled peeled_;
  std::vector<Pivot> pivots_;
  std::vector<std::uint32_t> unknowns_;
  std::vector<std::uint32_t> leftovers_;
};

}  // namespace

LinearSolution solve_linear(const Instance& instance) { return Solver(instance).run(); }

}  // namespace cavity
