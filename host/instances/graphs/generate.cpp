// From a point to the generator that it names.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cavity/errors.hpp"
#include "host/instances/graphs/generators.hpp"
#include "host/models/description.hpp"
#include "host/models/parameters.hpp"
#include "host/numerics/graph/structure.hpp"
#include "host/numerics/markov/broadcast.hpp"
#include "host/numerics/offspring.hpp"

namespace cavity {
namespace {

/// Draws indices with these weights.
class Sampler {
 public:
  explicit Sampler(std::vector<double> weights) : cumulative_(normalized(std::move(weights))) {
    std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
  }
  std::uint32_t operator()(Random& random) const {
    return static_cast<std::uint32_t>(
        std::ranges::lower_bound(cumulative_, random.uniform() * cumulative_.back()) -
        cumulative_.begin());
  }

 private:
  std::vector<double> cumulative_;
};

class Generator {
 public:
  Generator(const Point& point, Key key) : point_(point), random_(key), law_(point.ensemble) {
    std::erase_if(law_.values, [](const auto& entry) {
      return entry.first != "poisson" && entry.first != "alpha" && entry.first != "degree" &&
             entry.first != "children";
    });
  }

  Instance run() {
    if (model_.constraint) return constraints(*model_.constraint);
    if (model_.on_factors) throw InputError(point_.model.name + " needs `factors` FILE");
    Instance instance;
    Graph graph = model_.always_planted || is_set(point_, "planted") ? planted(instance.planted)
                                                                     : unplanted();
    instance.listing = {.entries = std::ssize(graph.edges)};
    if (multigraph() || point_.get("grid").value_or(3) <= 2)
      instance.listing = simplify(graph, multigraph());
    instance.structure = std::move(graph);
    return instance;
  }

 private:
  [[nodiscard]] bool multigraph() const { return is_set(point_, "multigraph"); }

  /// Refuses every other option of the ensemble.
  void allow(std::string_view subject, std::initializer_list<std::string_view> names) const {
    std::vector<std::string> given;
    for (const auto& [name, value] : point_.ensemble.values) given.push_back(name);
    if (!law_.degrees.empty()) given.emplace_back("degrees");
    if (!law_.offspring.empty()) given.emplace_back("offspring");
    for (const std::string& name : given) {
      if (std::ranges::count(names, name) == 0)
        throw InputError(fmt::format("`{}` does not go with {}", name, subject));
    }
  }

  [[nodiscard]] std::size_t size(double mean_degree) const {
    const double vertices = need(point_, "n");
    check_size(vertices, vertices * mean_degree, "`n`");
    return static_cast<std::size_t>(vertices);
  }

  std::size_t count_of(double mean) {
    return is_set(point_, "independent") ? random_.poisson(mean) : std::llround(mean);
  }

  Graph unplanted() {
    if (const std::optional<double> side = point_.get("grid")) {
      allow("`grid`", {"grid", "periodic", "multigraph"});
      check_size(*side * *side, 4 * *side * *side, "`grid`");
      return square_grid(static_cast<std::size_t>(*side), is_set(point_, "periodic"));
    }
    if (is_set(point_, "complete")) {
      allow("`complete`", {"complete", "n"});
      return complete_graph(size(need(point_, "n") - 1));
    }
    if (law_.empty()) {
      throw InputError(
          "give `graph` FILE, or an ensemble: `poisson`, `degree` or `degrees` with `n` or "
          "`tree-depth`, `complete` or `grid`");
    }
    if (point_.get("tree-depth")) return finite_tree();
    const kernels::Inputs law = offspring_law(law_);
    if (!law.poisson) return configured(law);
    allow("an Erdos-Renyi graph", {"poisson", "alpha", "n", "independent", "multigraph"});
    const std::size_t n = size(law.mean);
    const double edges = law.mean * static_cast<double>(n) / 2;
    if (multigraph()) return random_multigraph(n, count_of(edges), random_);
    if (!is_set(point_, "independent")) return fixed_edge_count(n, std::llround(edges), random_);
    if (law.mean > static_cast<double>(n - 1)) throw InputError("`n` must exceed the mean degree");
    return independent_edges(std::vector(n, 0),
                             {{law.mean / std::max(1.0, static_cast<double>(n - 1))}}, random_);
  }

  /// The root has a vertex's degree if the ensemble is a graph's, and else as many children as any.
  Graph finite_tree() {
    allow("`tree-depth`",
          {"tree-depth", "poisson", "alpha", "degree", "children", "degrees", "offspring"});
    const double depth = need(point_, "tree-depth");
    // A star may have more leaves than any ensemble of graphs allows.
    if (const std::optional<double> children = point_.get("children");
        children && point_.ensemble.values.size() == 2) {
      check_size(std::pow(*children, depth) + depth, 2 * std::pow(*children, depth),
                 "`tree-depth`");
      return tree(static_cast<int>(depth),
                  [&](bool) { return static_cast<std::size_t>(*children); });
    }
    const kernels::Inputs law = offspring_law(law_);
    const double expected =
        law.mean > 1 ? law.graph_degree * std::pow(law.mean, depth) / (law.mean - 1) : depth;
    check_size(expected, 2 * expected, "`tree-depth`");
    const Sampler offspring(offspring_shares(law));
    const bool of_graph = point_.get("degree") || !law_.degrees.empty();
    const Sampler root = of_graph ? Sampler(degree_shares(law)) : offspring;
    return tree(static_cast<int>(depth),
                [&](bool is_root) { return (is_root ? root : offspring)(random_); });
  }

  Graph configured(const kernels::Inputs& law) {
    allow("given degrees", {"degree", "children", "degrees", "offspring", "n", "multigraph"});
    const Sampler sampler(degree_shares(law));
    std::vector<std::uint32_t> degrees(size(law.graph_degree));
    std::size_t sum = 0;
    for (std::uint32_t& degree : degrees) sum += degree = sampler(random_);
    for (int tries = 100'000; sum % 2 == 1; --tries) {
      if (tries == 0) throw InputError("`n` must be even, since every degree is odd");
      std::uint32_t& degree = degrees[random_.below(degrees.size())];
      sum -= degree;
      sum += degree = sampler(random_);
    }
    return with_degrees(degrees, !multigraph(), random_);
  }

  Graph planted(std::vector<int>& groups) {
    allow("planted groups, which need `poisson`",
          {"poisson", "alpha", "n", "planted", "independent"});
    if (model_.groups == nullptr)
      throw InputError("`planted` needs a model with a solution to hide, such as coloring");
    Blocks blocks = model_.groups(point_);
    const auto& row = blocks.affinity.front();
    groups.resize(size(std::inner_product(row.begin(), row.end(), blocks.sizes.begin(), 0.0)));
    const Sampler sampler(blocks.sizes);
    for (int& group : groups) group = static_cast<int>(sampler(random_));
    for (auto& chances : blocks.affinity) {
      for (double& chance : chances) {
        chance /= static_cast<double>(groups.size());
        if (chance > 1) throw InputError("`n` must be at least the largest affinity");
      }
    }
    return independent_edges(groups, blocks.affinity, random_);
  }

  std::vector<std::uint32_t> scopes(const kernels::Inputs& law, std::size_t n, int arity) {
    if (n < static_cast<std::size_t>(arity)) throw InputError("`n` must be at least `arity`");
    if (law.poisson)
      return random_scopes(n, count_of(law.mean * static_cast<double>(n) / arity), arity, random_);
    const int degree = static_cast<int>(law.mean) + 1;
    if (n * degree % arity != 0)
      throw InputError("`n` times `degree` must be a multiple of `arity`");
    return regular_scopes(n, degree, arity, random_);
  }

  Instance constraints(FactorKind kind) {
    allow("constraints",
          {"alpha", "poisson", "degree", "children", "n", "independent", "planted", "zero-sums"});
    const bool zero_sums = is_set(point_, "zero-sums");
    if (zero_sums && (kind != FactorKind::parity || is_set(point_, "planted")))
      throw InputError("`zero-sums` is for xorsat without `planted`");
    const int arity = static_cast<int>(need(point_, "arity"));
    const kernels::Inputs law = offspring_law(law_, arity);
    const std::size_t n = size(law.graph_degree);
    const std::vector<std::uint32_t> variables = scopes(law, n, arity);
    Instance instance{.labels = {.first = 1},
                      .planted = std::vector(is_set(point_, "planted") ? n : 0, 0)};
    for (int& state : instance.planted) state = random_.coin() ? 1 : 0;
    FactorGraph graph(std::vector(n, 2));
    std::vector<Literal> literals(arity);
    for (std::size_t first = 0; first < variables.size();) {
      int state = 0;
      for (int j = 0; j < arity; ++j) {
        literals[j] = {variables[first + j],
                       (kind != FactorKind::parity || j == 0) && (zero_sums || random_.coin())};
        if (instance.planted.empty()) continue;
        state = advance(kind, state,
                        (instance.planted[variables[first + j]] == 1) != literals[j].negated);
      }
      if (!instance.planted.empty() && !satisfied(kind, state)) continue;
      graph.add_constraint(kind, literals);
      first += arity;
    }
    instance.listing.entries = static_cast<std::int64_t>(graph.factors());
    instance.structure = std::move(graph);
    return instance;
  }

  const Point& point_;
  const OnInstance& model_ = describe(point_.model).instance;
  Random random_;
  Ensemble law_;  ///< the degrees alone
};

}  // namespace

Instance generate(const Point& point, std::uint64_t graph_seed, int index) {
  check_point(point, Calculation::instance);
  return Generator(point, instance_key(point, graph_seed).with(index)).run();
}

}  // namespace cavity
