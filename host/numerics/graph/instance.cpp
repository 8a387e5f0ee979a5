#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cavity/errors.hpp"
#include "host/numerics/graph/structure.hpp"
#include "kernels/bp/network.hpp"
#include "kernels/cpu/machine.hpp"

namespace cavity {

FactorGraph::FactorGraph(std::vector<int> states) : states_(std::move(states)) {
  for (const int count : states_) {
    if (count < 1 || count > max_states) {
      throw InputError(
          fmt::format("a variable may have from 1 to {} states, not {}", max_states, count));
    }
    binary_ = binary_ && count == 2;
  }
}

void FactorGraph::close(FactorKind kind) {
  kinds_.push_back(kind);
  first_socket_.push_back(sockets_.size());
  first_entry_.push_back(entries_.size());
  negated_.resize(sockets_.size());
}

void FactorGraph::add_table(std::span<const std::uint32_t> scope, std::span<const double> weights) {
  if (scope.size() > kernels::bp::max_table_arity) {
    throw InputError(
        fmt::format("a table may have at most {} variables", kernels::bp::max_table_arity));
  }
  double size = 1;
  for (const std::uint32_t variable : scope) {
    if (variable >= states_.size())
      throw InputError(fmt::format("there is no variable {}", variable));
    if (std::ranges::count(scope, variable) > 1) throw InputError("a table names a variable twice");
    size *= binary_ ? 2 : states_[variable];
  }
  if (size != static_cast<double>(weights.size())) {
    throw InputError(
        fmt::format("the table has {} entries, and its variables need {}", weights.size(), size));
  }
  for (const double weight : weights) {
    if (!std::isfinite(weight) || weight < 0)
      throw InputError(fmt::format("a weight cannot be {}", weight));
  }
  sockets_.insert(sockets_.end(), scope.begin(), scope.end());
  entries_.insert(entries_.end(), weights.begin(), weights.end());
  close(FactorKind::table);
}

void FactorGraph::add_constraint(FactorKind kind, std::span<const Literal> literals) {
  const auto binary = [&](const Literal& literal) {
    return literal.variable < states_.size() && (binary_ || states_[literal.variable] == 2);
  };
  if (kind == FactorKind::table || !std::ranges::all_of(literals, binary)) {
    throw InputError("a constraint needs a kind, and variables with two states");
  }
  for (const Literal& literal : literals) {
    sockets_.push_back(literal.variable);
    negated_.push_back(literal.negated);
  }
  close(kind);
}

std::string Labels::operator[](std::size_t vertex) const {
  if (!names.empty()) return names[vertex];
  return fmt::to_string(numbers.empty() ? first + static_cast<std::int64_t>(vertex)
                                        : numbers[vertex]);
}

std::size_t Instance::variables() const {
  return graph() != nullptr ? graph()->vertices : factors()->states().size();
}

void check_size(double vertices, double sockets, const std::string& place) {
  if (vertices > max_vertices || sockets > 2.0 * max_vertices) {
    throw InputError(fmt::format(
        "{}: {:.3g} vertices and {:.3g} edges are too many; the limit is {:.0e} of each", place,
        vertices, sockets / 2, 1.0 * max_vertices));
  }
  const double bytes = 24 * vertices + 12 * sockets;
  if (bytes > static_cast<double>(kernels::cpu::memory_bytes())) {
    throw InputError(
        fmt::format("{}: a graph of this size needs {:.0f} GB, which this machine does not have",
                    place, bytes / 1e9));
  }
}

void check_instance(const Instance& instance) {
  const std::size_t count = instance.variables();
  const auto fits = [](const auto& values, std::size_t size) {
    return values.empty() || values.size() == size;
  };
  bool sound = count > 0 && fits(instance.planted, count) && fits(instance.labels.names, count) &&
               fits(instance.labels.numbers, count);
  if (const Graph* graph = instance.graph()) {
    sound = sound && fits(graph->weights, graph->edges.size()) &&
            fits(graph->vertex_weights, count) &&
            std::ranges::all_of(
                graph->edges, [&](const Edge& edge) { return std::max(edge[0], edge[1]) < count; });
  }
  if (!sound)
    throw InputError(
        "an instance needs a vertex, edges within its vertices, and a value for each in any list");
}

}  // namespace cavity
