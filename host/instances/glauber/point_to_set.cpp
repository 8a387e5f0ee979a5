#include "host/instances/glauber/point_to_set.hpp"

#include <numeric>

#include "cavity/errors.hpp"
#include "host/instances/glauber/ball.hpp"
#include "host/numerics/random.hpp"
#include "host/numerics/statistics.hpp"

namespace cavity {
namespace {

constexpr std::size_t most_roots = 1024;
constexpr std::size_t least_roots = 32;
/// Table entries for one replica, over all roots at the largest radius.
constexpr double budget = 1e6;
constexpr std::size_t most_replicas = 64;

/// For each replica, the distance of the root's law from its mean. Where the replicas themselves
/// give that mean, each also gets the share that it has in the others' distances by moving it.
std::vector<double> distances(const Matrix& laws, bool symmetric) {
  std::vector<double> found(laws.front().size());
  const auto replicas = static_cast<double>(found.size());
  // A mean of the replicas themselves is nearer to them than the true one is.
  const double scale = symmetric ? 0.5 : 0.5 * std::sqrt(replicas / (replicas - 1));
  for (const std::vector<double>& chances : laws) {
    const double mean =
        symmetric ? 1 / static_cast<double>(laws.size()) : mean_of(chances, std::identity()).value;
    const double slope =
        symmetric ? 0
                  : mean_of(chances, [&](double chance) { return chance < mean ? 1 : -1; }).value;
    for (std::size_t r = 0; r < found.size(); ++r)
      found[r] += scale * (std::abs(chances[r] - mean) + slope * (chances[r] - mean));
  }
  return found;
}

Estimate on_graph(const Chains& chains, const Incidence& incidence,
                  std::span<const std::uint32_t> roots, int radius) {
  const std::size_t replicas = std::min<std::size_t>(chains.result().replicas, most_replicas);
  const auto count = static_cast<double>(roots.size());
  std::vector<double> by_root;
  std::vector<double> by_replica(replicas);
  for (const std::uint32_t root : roots) {
    const Matrix laws = Ball(chains.on().specification, incidence, root, radius)
                            .root_laws(replicas, [&](std::uint32_t vertex, std::size_t replica) {
                              return chains.state(vertex, replica);
                            });
    const std::vector<double> found = distances(laws, chains.lattice().symmetric);
    by_root.push_back(mean_of(found, std::identity()).value);
    for (std::size_t r = 0; r < replicas; ++r) by_replica[r] += found[r] / count;
  }
  // Each scatter also has the noise of single cells, which the roots' counts a second time.
  const Estimate mean = mean_of(by_replica, std::identity());
  const double unseen = 1 - count / static_cast<double>(chains.lattice().rows.size());
  return {mean.value,
          std::hypot(mean.error, std::sqrt(unseen) * mean_of(by_root, std::identity()).error,
                     1 / (count * static_cast<double>(replicas)))};
}

/// The model that `reconstruct` takes for it, if there is one. On a tree without fields, the signs
/// of Ising couplings can be gauged away.
std::optional<Point> tree_of(const Chains& chains) {
  const Specification& model = chains.on().specification;
  Point tree{chains.result().point.model};
  if (model.fields) return std::nullopt;
  double coupling = 1;
  if (model.couplings && model.factors() > 0) {
    const bool gauge = chains.lattice().symmetric && model.q == 2;
    coupling = model.coupling(0);
    const auto differs = [&](double other) {
      return other != coupling && (!gauge || other != -coupling);
    };
    if (std::ranges::any_of(*model.couplings, differs)) return std::nullopt;
  }
  if (model.beta > 0) {
    for (const char* name : {"temperature", "eps", "antiferro", "couplings", "random-field"})
      tree.model.values.erase(name);
    tree.set("beta", std::abs(model.same * coupling));
    if (model.same * coupling < 0) tree.set("antiferro", 1);
  }
  tree.model.values.erase("couplings");
  for (const std::uint32_t degree : model.degrees())
    tree.ensemble.degrees[static_cast<int>(degree)] += 1 / static_cast<double>(model.variables());
  return tree;
}

std::vector<Observables> on_tree(const Point& tree, const SampleOptions& options) {
  const RunOptions& run = options.run;
  try {
    const Reconstruction found =
        reconstruct(tree.model, tree.ensemble,
                    {.depth = std::ranges::max(options.radii),
                     .root = Root::vertex,
                     .history = true,
                     .run = {.backend = run.backend,
                             .threads = run.threads,
                             .seed = run.seed,
                             .cancelled = run.cancelled,
                             .cluster = {.local_rank = run.cluster.local_rank,
                                         .local_size = run.cluster.local_size,
                                         .threads = run.cluster.threads,
                                         .card_bytes = run.cluster.card_bytes}}});
    return found.status == Status::ok ? found.history : std::vector<Observables>();
  } catch (const InputError&) {
    // The degrees or the parameters are beyond what trees take.
    return {};
  }
}

}  // namespace

std::vector<std::uint32_t> choose_roots(const Chains& chains, int radius) {
  const Specification& model = chains.on().specification;
  const Incidence incidence(model);
  Random random(chains.key().with("roots"));
  std::vector<std::uint32_t> roots(model.variables());
  std::iota(roots.begin(), roots.end(), 0);
  std::size_t count = 0;
  for (double cost = 0; count < std::min(roots.size(), cost < budget ? most_roots : least_roots);
       ++count) {
    std::swap(roots[count], roots[count + random.below(roots.size() - count)]);
    cost += Ball(model, incidence, roots[count], radius).cost();
  }
  return {roots.begin(), roots.begin() + static_cast<std::ptrdiff_t>(count)};
}

std::vector<PointToSet> point_to_set(const Chains& chains, std::span<const std::uint32_t> roots,
                                     const SampleOptions& options, KnownTrees& known) {
  const Incidence incidence(chains.on().specification);
  const Sampling& result = chains.result();
  const bool sampled = chains.done() && result.overlap && result.unsettled != "constraints";
  std::vector<Observables> tree;
  if (const std::optional<Point> point = tree_of(chains)) {
    const auto [entry, is_new] = known.try_emplace({chains.on().row, point->ensemble.degrees});
    if (is_new) entry->second = on_tree(*point, options);
    tree = entry->second;
  }
  std::vector<PointToSet> found;
  for (const int radius : options.radii) {
    PointToSet& one = found.emplace_back(PointToSet{radius});
    if (sampled) one.graph = on_graph(chains, incidence, roots, radius);
    if (!tree.empty()) one.tree = tree[radius - 1].tv;
  }
  return found;
}

}  // namespace cavity
