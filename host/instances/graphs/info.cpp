#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cavity/errors.hpp"
#include "host/numerics/graph/structure.hpp"
#include "host/numerics/random.hpp"

namespace cavity {
namespace {

/// Searches outwards from a variable until it meets a cycle.
class BallSearch {
 public:
  explicit BallSearch(const Scopes& scopes)
      : scopes_(scopes), incidence_(scopes), seen_(scopes.variables(), none) {}

  [[nodiscard]] double work() const { return work_; }

  /// A ball has the variables within `radius` factors, and every factor that lies among them.
  bool is_tree(std::uint32_t center, int radius) {
    queue_.assign(1, {center, none, 0});
    seen_[center] = center;
    for (std::size_t next = 0; next < queue_.size();) {
      const Visit visit = queue_[next++];
      for (const std::uint32_t factor : incidence_[visit.variable]) {
        if (factor != visit.through && closes_cycle(factor, visit, center, radius)) return false;
      }
    }
    return true;
  }

 private:
  static constexpr std::uint32_t none = ~0U;
  struct Visit {
    std::uint32_t variable;
    std::uint32_t through;
    int distance;
  };

  bool closes_cycle(std::uint32_t factor, const Visit& visit, std::uint32_t center, int radius) {
    const std::span<const std::uint32_t> scope = scopes_.scope(factor);
    work_ += static_cast<double>(scope.size());
    const auto inside =
        std::ranges::count_if(scope, [&](std::uint32_t v) { return seen_[v] == center; });
    if (visit.distance == radius) return inside > 1 && inside == std::ssize(scope);
    for (const std::uint32_t variable : scope) {
      if (std::exchange(seen_[variable], center) != center)
        queue_.push_back({variable, factor, visit.distance + 1});
    }
    return inside > 1;
  }

  const Scopes& scopes_;
  Incidence incidence_;
  std::vector<std::uint32_t> seen_;  ///< the last center whose ball had each variable
  std::vector<Visit> queue_;
  double work_ = 0;
};

Estimate share_tree_like(const Scopes& scopes, const Components& components, int radius) {
  constexpr double work_limit = 1e7;
  constexpr double least_sample = 100;
  BallSearch search(scopes);
  Random random{Key()};
  std::vector<std::uint32_t> order(scopes.variables());
  std::iota(order.begin(), order.end(), 0);
  std::size_t tried = 0;
  double trees = 0;
  for (; tried < order.size() &&
         (search.work() < work_limit || static_cast<double>(tried) < least_sample);
       ++tried) {
    std::swap(order[tried], order[tried + random.below(order.size() - tried)]);
    const std::uint32_t center = order[tried];
    trees += !components.cyclic[components.root[center]] || search.is_tree(center, radius) ? 1 : 0;
  }
  const auto sample = static_cast<double>(tried);
  // One more of each kind keeps the error above 0 where the sample has only one.
  const double smoothed = (trees + 1) / (sample + 2);
  return {trees / sample, std::sqrt(smoothed * (1 - smoothed) *
                                    (1 / sample - 1 / static_cast<double>(order.size())))};
}

}  // namespace

GraphInfo graph_info(const Instance& instance, int radius) {
  check_instance(instance);
  if (radius < 0) throw InputError(fmt::format("`radius` cannot be {}", radius));
  const Scopes scopes(instance);
  const std::vector<std::uint32_t> degrees = scopes.degrees();
  const auto count = static_cast<double>(degrees.size());
  const double mean = static_cast<double>(scopes.sockets()) / count;
  double squares = 0;
  for (const double degree : degrees) squares += (degree - mean) * (degree - mean);
  const Components components = find_components(scopes);
  std::vector<std::uint32_t> sizes(degrees.size());
  for (const std::uint32_t root : components.root) ++sizes[root];
  const Graph* graph = instance.graph();
  return {
      .vertices = std::ssize(degrees),
      .edges = static_cast<std::int64_t>(graph != nullptr ? scopes.factors() : scopes.sockets()),
      .factors = graph != nullptr ? std::nullopt : std::optional<std::int64_t>(scopes.factors()),
      .mean_degree = mean,
      .degree_variance = squares / count,
      .mean_offspring = mean > 0 ? squares / count / mean + mean - 1 : 0,
      .min_degree = std::ranges::min(degrees),
      .max_degree = std::ranges::max(degrees),
      .components = std::ssize(sizes) - std::ranges::count(sizes, 0U),
      .largest_component = std::ranges::max(sizes),
      .weighted = graph != nullptr && !graph->weights.empty(),
      .listing = instance.listing,
      .radius = radius,
      .tree_like = share_tree_like(scopes, components, radius)};
}

}  // namespace cavity
