#include "host/reference/specification.hpp"

#include <array>

#include "host/numerics/logs.hpp"

namespace cavity {
namespace {

using Node = kernels::bp::Node;

/// For a factor with two weights, from the log of the total that each is given to.
FactorSum two_valued(double first_total, double first_weight, double second_total,
                     double second_weight) {
  const double first = first_total + first_weight;
  const double second = second_total + second_weight;
  if (first == log_of_zero) return {second, second_weight};
  if (second == log_of_zero) return {first, first_weight};
  const double ratio = std::exp(-std::abs(first - second));
  const auto [likelier, other] = first > second ? std::pair(first_weight, second_weight)
                                                : std::pair(second_weight, first_weight);
  return {std::max(first, second) + std::log1p(ratio), (likelier + ratio * other) / (1 + ratio)};
}

/// The logs of Σ_x a(x) b(x) and of Σ_{x≠y} a(x) b(y), with no subtraction.
std::pair<double, double> equal_and_unequal(std::span<const double> a, std::span<const double> b) {
  if (a.size() == 2) return {log_add(a[0] + b[0], a[1] + b[1]), log_add(a[0] + b[1], a[1] + b[0])};
  double equal = log_of_zero;
  double unequal = log_of_zero;
  double a_before = log_of_zero;
  double b_before = log_of_zero;
  for (std::size_t x = 0; x < a.size(); ++x) {
    equal = log_add(equal, a[x] + b[x]);
    unequal = log_add(unequal, log_add(a[x] + b_before, b[x] + a_before));
    a_before = log_add(a_before, a[x]);
    b_before = log_add(b_before, b[x]);
  }
  return {equal, unequal};
}

FactorSum sum_constraint(const FactorGraph& graph, std::size_t factor, std::span<const double> logs,
                         double violated) {
  constexpr std::array<double, 4> nothing{log_of_zero, log_of_zero, log_of_zero, log_of_zero};
  const FactorKind kind = graph.kind(factor);
  std::array totals = nothing;
  totals[0] = 0;
  for (std::size_t j = 0; 2 * j < logs.size(); ++j) {
    std::array next = nothing;
    for (int state = 0; state < 4; ++state) {
      for (int x = 0; x < 2; ++x) {
        double& total =
            next[advance(kind, state, (x == 1) != graph.negated(graph.first_socket(factor) + j))];
        total = log_add(total, totals[state] + logs[2 * j + x]);
      }
    }
    totals = next;
  }
  std::array by_verdict{log_of_zero, log_of_zero};
  for (int state = 0; state < 4; ++state) {
    double& total = by_verdict[satisfied(kind, state) ? 1 : 0];
    total = log_add(total, totals[state]);
  }
  return two_valued(by_verdict[0], violated, by_verdict[1], 0);
}

}  // namespace

Node Specification::kind(std::size_t factor) const {
  constexpr std::array nodes{Node::table, Node::clause, Node::nae, Node::parity};
  return node != Node::variable
             ? node
             : nodes.at(static_cast<std::size_t>(instance->factors()->kind(factor)));
}

double Specification::own_log_weight(std::size_t variable, int state) const {
  if (fields) return state == 0 ? (*fields)[variable] : -(*fields)[variable];
  return evidence.empty() || evidence[variable] < 0 || evidence[variable] == state ? 0
                                                                                   : log_of_zero;
}

double Specification::log_weight(std::size_t factor, std::span<const int> states) const {
  switch (kind(factor)) {
    case Node::ising:
      return (states[0] == states[1] ? same : -same) * coupling(factor);
    case Node::potts:
      return states[0] == states[1] ? same * coupling(factor) : other;
    case Node::matrix:
      return log_matrix[states[0]][states[1]];
    case Node::table: {
      std::size_t entry = 0;
      for (std::size_t j = 0; j < states.size(); ++j)
        entry = entry * this->states(scope(factor)[j]) + states[j];
      return std::log(instance->factors()->table(factor)[entry]);
    }
    default:
      return holds(*instance->factors(), factor, states) ? 0 : same;
  }
}

FactorSum Specification::sum(std::size_t factor, std::span<const double> logs) const {
  const Node own = kind(factor);
  if (own == Node::ising || own == Node::potts) {
    const auto [equal, unequal] = equal_and_unequal(logs.first(q), logs.last(q));
    const double weight = same * coupling(factor);
    return two_valued(equal, weight, unequal, own == Node::ising ? -weight : other);
  }
  if (own > Node::table) return sum_constraint(*instance->factors(), factor, logs, same);
  std::vector<int> sizes;
  for (const std::uint32_t variable : scope(factor)) sizes.push_back(states(variable));
  std::vector<int> digits(sizes.size());
  FactorSum total{log_of_zero, 0};
  do {
    const double weight = log_weight(factor, digits);
    double term = weight;
    for (std::size_t j = 0, first = 0; j < sizes.size(); first += sizes[j++])
      term += logs[first + digits[j]];
    if (term == log_of_zero) continue;
    total.log_z = log_add(total.log_z, term);
    total.mean_log_weight += std::exp(term - total.log_z) * (weight - total.mean_log_weight);
  } while (next_assignment(digits, sizes));
  return total;
}

bool Specification::is_hard(std::size_t factor) const {
  if (kind(factor) == Node::table)
    return std::ranges::count(instance->factors()->table(factor), 0.0) > 0;
  return std::min(same, other) == log_of_zero ||
         std::ranges::any_of(log_matrix,
                             [](const auto& row) { return std::ranges::min(row) == log_of_zero; });
}

double Specification::range(std::size_t factor) const {
  double low = INFINITY;
  double high = log_of_zero;
  const auto see = [&](double log) {
    if (log == log_of_zero) return;
    low = std::min(low, log);
    high = std::max(high, log);
  };
  if (kind(factor) == Node::table) {
    for (const double weight : instance->factors()->table(factor)) see(std::log(weight));
  } else if (node == Node::matrix) {
    for (const auto& row : log_matrix) std::ranges::for_each(row, see);
  } else {
    see(same * coupling(factor));
    see(node == Node::ising ? -same * coupling(factor) : other);
  }
  return std::max(0.0, high - low);
}

}  // namespace cavity
