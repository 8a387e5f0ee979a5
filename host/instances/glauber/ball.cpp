#include "host/instances/glauber/ball.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cavity/errors.hpp"
#include "host/numerics/logs.hpp"

namespace cavity {
namespace {

constexpr double largest_cost = 1e6;

[[noreturn]] void refuse(int radius) {
  throw InputError(fmt::format(
      "`point-to-set` {}: a ball of this radius is too large, or has too many cycles, to be summed "
      "over. Give a smaller radius, or a larger graph",
      radius));
}

/// The vertices nearer than `radius`, with the root first.
std::vector<std::uint32_t> search(const Graph& graph, const Incidence& incidence,
                                  std::uint32_t root, int radius,
                                  std::unordered_map<std::uint32_t, std::uint32_t>& index) {
  std::vector<std::uint32_t> found{root};
  index[root] = 0;
  for (std::size_t next = 0, distance = 1;
       static_cast<int>(distance) < radius && next < found.size(); ++distance) {
    for (const std::size_t end = found.size(); next < end; ++next) {
      for (const std::uint32_t edge : incidence[found[next]]) {
        const std::uint32_t other = other_end(graph.edges[edge], found[next]);
        if (index.try_emplace(other, found.size()).second) found.push_back(other);
      }
      if (static_cast<double>(found.size()) > largest_cost / 8) refuse(radius);
    }
  }
  return found;
}

}  // namespace

/// Always the vertex with the fewest neighbors goes next, so a tree is summed from its leaves.
Ball::Ball(const Specification& model, const Incidence& incidence, std::uint32_t root, int radius)
    : model_(model), incidence_(incidence) {
  const Graph& graph = *model.instance->graph();
  const std::vector<std::uint32_t> vertices = search(graph, incidence, root, radius, inside_);
  std::vector<std::set<std::uint32_t>> neighbors(vertices.size());
  std::set<std::pair<std::size_t, std::uint32_t>> waiting;
  for (std::uint32_t i = 0; i < vertices.size(); ++i) {
    for (const std::uint32_t edge : incidence[vertices[i]]) {
      const auto other = inside_.find(other_end(graph.edges[edge], vertices[i]));
      if (other != inside_.end() && other->second != i) neighbors[i].insert(other->second);
    }
    if (i > 0) waiting.emplace(neighbors[i].size(), i);
  }
  while (steps_.size() < vertices.size()) {
    const std::uint32_t next =
        waiting.empty() ? 0 : waiting.extract(waiting.begin()).value().second;
    const std::set<std::uint32_t> around = std::move(neighbors[next]);
    cost_ += std::pow(model.q, around.size() + 1) +
             model.q * static_cast<double>(incidence[vertices[next]].size());
    if (cost_ > largest_cost) refuse(radius);
    inside_[vertices[next]] = static_cast<std::uint32_t>(steps_.size());
    Step& step = steps_.emplace_back(Step{vertices[next]});
    for (const std::uint32_t other : around) {
      step.scope.push_back(vertices[other]);
      waiting.erase({neighbors[other].size(), other});
      neighbors[other].insert(around.begin(), around.end());
      neighbors[other].erase(other);
      neighbors[other].erase(next);
      if (other > 0) waiting.emplace(neighbors[other].size(), other);
    }
  }
  for (std::uint32_t index = 0; index + 1 < steps_.size(); ++index) {
    std::vector<std::uint32_t>& scope = steps_[index].scope;
    for (std::uint32_t& vertex : scope) vertex = inside_.at(vertex);
    std::ranges::sort(scope);
    steps_[scope.front()].earlier.push_back(index);
  }
}

/// [state][replica]: the vertex's own weight, its self-loops and its edges to the outside.
Ball::Table Ball::own_weights(
    std::uint32_t index, std::size_t replicas,
    const std::function<int(std::uint32_t, std::size_t)>& state_of) const {
  const std::uint32_t vertex = steps_[index].vertex;
  const int q = model_.q;
  Table logs(q * replicas);
  for (int x = 0; x < q; ++x)
    std::fill_n(&logs[x * replicas], replicas, model_.vertex_log_weight(vertex, x));
  for (const std::uint32_t edge : incidence_[vertex]) {
    const std::uint32_t other = other_end(model_.instance->graph()->edges[edge], vertex);
    if (other != vertex && inside_.contains(other)) continue;
    for (std::size_t r = 0; r < replicas; ++r) {
      const int y = state_of(other, r);
      // A self-loop is listed twice.
      for (int x = 0; x < q; ++x) {
        logs[x * replicas + r] += other == vertex ? model_.log_weight(edge, std::array{x, x}) / 2
                                                  : model_.log_weight(edge, std::array{x, y});
      }
    }
  }
  return logs;
}

/// Over the step's vertex, which changes slowest, and its scope.
Ball::Table Ball::product(std::uint32_t index, const Table& own,
                          const std::vector<Table>& sums) const {
  const Step& step = steps_[index];
  const std::size_t replicas = own.size() / model_.q;
  const auto place = [&](std::uint32_t later) {
    return later == index ? 0
                          : 1 + std::ranges::lower_bound(step.scope, later) - step.scope.begin();
  };
  std::vector<std::pair<std::uint32_t, std::size_t>> links;
  for (const std::uint32_t edge : incidence_[step.vertex]) {
    const auto other = inside_.find(other_end(model_.instance->graph()->edges[edge], step.vertex));
    if (other != inside_.end() && other->second > index)
      links.emplace_back(edge, place(other->second));
  }
  Table logs;
  const std::vector<int> sizes(step.scope.size() + 1, model_.q);
  std::vector<int> states(sizes.size());
  do {
    double edges = 0;
    for (const auto& [edge, at] : links)
      edges += model_.log_weight(edge, std::array{states[0], states[at]});
    const std::size_t first = logs.size();
    for (std::size_t r = 0; r < replicas; ++r)
      logs.push_back(edges + own[states[0] * replicas + r]);
    for (const std::uint32_t earlier : step.earlier) {
      std::size_t entry = 0;
      for (const std::uint32_t later : steps_[earlier].scope)
        entry = entry * model_.q + states[place(later)];
      for (std::size_t r = 0; r < replicas; ++r)
        logs[first + r] += sums[earlier][entry * replicas + r];
    }
  } while (next_assignment(states, sizes));
  return logs;
}

Matrix Ball::root_laws(std::size_t replicas,
                       const std::function<int(std::uint32_t, std::size_t)>& state_of) const {
  std::vector<Table> sums;
  Table logs;
  for (std::uint32_t index = 0; index < steps_.size(); ++index) {
    logs = product(index, own_weights(index, replicas, state_of), sums);
    for (const std::uint32_t earlier : steps_[index].earlier) sums[earlier] = Table();
    Table& sum = sums.emplace_back(logs.begin(), logs.begin() + std::ssize(logs) / model_.q);
    for (std::size_t first = sum.size(); first < logs.size(); first += sum.size()) {
      for (std::size_t i = 0; i < sum.size(); ++i) sum[i] = log_add(sum[i], logs[first + i]);
    }
  }
  Matrix laws(model_.q);
  for (std::size_t i = 0; i < logs.size(); ++i)
    laws[i / replicas].push_back(std::exp(logs[i] - sums.back()[i % replicas]));
  return laws;
}

}  // namespace cavity
