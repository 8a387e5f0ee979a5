#include "host/bethe/specify.hpp"

#include <fmt/format.h>

#include <map>

#include "cavity/errors.hpp"
#include "host/bethe/logs.hpp"
#include "host/channel/tables.hpp"
#include "host/graph/ensembles.hpp"
#include "host/graph/random.hpp"

namespace cavity {
namespace {

using Node = kernels::bp::Node;

/// A smaller β is raised to this, so that the energy can be read off the log weights.
constexpr double least_beta = 1e-100;

/// Infinite at zero temperature.
std::optional<double> read_beta(const Point& point) {
  const auto given =
      std::ranges::count_if(std::array{"beta", "temperature", "eps"},
                            [&](const char* name) { return point.get(name).has_value(); });
  if (given > 1) throw InputError("give only one of --beta, --temperature and --eps");
  if (const std::optional<double> temperature = point.get("temperature")) return 1 / *temperature;
  if (const std::optional<double> eps = point.get("eps")) {
    return std::max(least_beta, std::abs(std::log((need(point, "q") - 1) * (1 - *eps) / *eps)));
  }
  return given > 0 ? std::optional(std::max(least_beta, need(point, "beta"))) : std::nullopt;
}

Matrix logs_of(Matrix matrix) {
  for (auto& row : matrix) {
    for (double& entry : row) entry = std::log(entry);
  }
  return matrix;
}

/// Builds the models on one instance, which share its random couplings and fields.
class Specifier {
 public:
  Specifier(std::shared_ptr<const Instance> instance, const InstanceOptions& options, Key key)
      : instance_(std::move(instance)), options_(options), key_(key) {}

  Specification specify(const Point& point) {
    const std::string& name = point.model.name;
    const bool of_factors =
        name == "factors" || name == "ksat" || name == "nae" || name == "xorsat";
    if (of_factors != (instance_->factors() != nullptr)) {
      throw InputError(
          of_factors ? "the file holds a graph: give it as --graph, with a model such as ising"
                     : "the file holds a factor graph: give it as --factors, with no model");
    }
    check_options(name, of_factors);
    Specification model(instance_);
    if (of_factors) {
      specify_factors(point, model);
    } else if (name == "ising" || name == "potts") {
      specify_spins(point, model);
    } else if (name == "coloring") {
      set_states(model, Node::potts, static_cast<int>(need(point, "q")));
      model.same = log_of_zero;
    } else if (name == "hard-core") {
      set_states(model, Node::matrix, 2);
      model.log_matrix = logs_of({{1, 1}, {1, 0}});
      model.prior[1] = std::log(need(point, "fugacity"));
    } else if (name == "sbm") {
      specify_blocks(point, model);
    } else {
      specify_channel(point, model);
    }
    return model;
  }

 private:
  void check_options(const std::string& name, bool of_factors) const {
    if (!options_.fields.empty() && name != "ising") throw InputError("--fields applies to ising");
    if (!options_.evidence.empty() && !of_factors)
      throw InputError("--evidence applies to a factor graph");
    const std::size_t count = instance_->variables();
    for (const std::size_t size :
         {options_.fields.size(), options_.evidence.size(), options_.truth.size()}) {
      if (size != 0 && size != count)
        throw InputError("fields, evidence and truth need a value per variable");
    }
    for (const std::uint32_t variable : options_.local) {
      if (variable >= count || std::ranges::count(options_.local, variable) > 1) {
        throw InputError("--local must name variables of the instance, each once");
      }
    }
  }

  static void set_states(Specification& model, Node node, int q) {
    model.node = node;
    model.q = q;
    model.prior.assign(q, 0);
  }

  void specify_factors(const Point& point, Specification& model) const {
    const double beta = read_beta(point).value_or(INFINITY);
    model.same = -beta;
    model.evidence = options_.evidence;
    for (std::size_t variable = 0; variable < model.evidence.size(); ++variable) {
      if (model.evidence[variable] >= model.states(variable))
        throw InputError("the evidence names a state that there is not");
    }
    if (!std::isfinite(beta)) return;
    model.beta = beta;
    for (std::size_t factor = 0; factor < model.factors(); ++factor) {
      if (model.kind(factor) == Node::table)
        throw InputError("--beta softens clauses and parity checks, and these factors are tables");
    }
  }

  void specify_spins(const Point& point, Specification& model) {
    const bool ising = point.model.name == "ising";
    const std::optional<double> beta = read_beta(point);
    if (!beta) throw InputError(fmt::format("{} needs --beta or --temperature", point.model.name));
    set_states(model, ising ? Node::ising : Node::potts,
               ising ? 2 : static_cast<int>(need(point, "q")));
    const std::optional<double> eps = point.get("eps");
    const bool antiferro = eps ? *eps > 1 - 1.0 / model.q : is_set(point, "antiferro");
    if (is_set(point, "antiferro") && !antiferro)
      throw InputError("--antiferro needs --eps above 1 - 1/q");
    model.prior[0] = point.get("field").value_or(0);
    if (ising) model.prior[1] = -model.prior[0];
    model.couplings = couplings(point.get("couplings"));
    model.fields = fields(point.get("random-field").value_or(0));
    if (std::isinf(*beta)) {
      if (ising || model.couplings) {
        throw InputError(
            "at zero temperature an instance takes only potts with equal couplings; give a large "
            "--beta");
      }
      (antiferro ? model.same : model.other) = log_of_zero;
      return;
    }
    const auto n = static_cast<double>(instance_->variables());
    const double scale = !is_set(point, "complete") ? 1 : 1 / (model.couplings ? std::sqrt(n) : n);
    model.beta = *beta;
    model.same = (antiferro ? -scale : scale) * *beta;
  }

  static void specify_blocks(const Point& point, Specification& model) {
    const Blocks blocks = blocks_of(point);
    set_states(model, point.model.tables ? Node::matrix : Node::potts,
               static_cast<int>(blocks.sizes.size()));
    model.prior = logs_of({blocks.sizes}).front();
    model.affinity = blocks.affinity;
    if (point.model.tables) {
      model.log_matrix = logs_of(blocks.affinity);
    } else {
      model.same = std::log(blocks.affinity[0][0]);
      model.other = std::log(blocks.affinity[0][1]);
    }
  }

  static void specify_channel(const Point& point, Specification& model) {
    const auto& tables = point.model.tables;
    if (!tables || !tables->broadcast.is_matrix())
      throw InputError("channel needs --matrix on an instance");
    if (!tables->priors.empty())
      throw InputError("--priors is the law of a tree's root, and a graph has none");
    Matrix rows =
        mix(tables->broadcast, tables->broadcast.pure_noise(), point.get("noise").value_or(0))
            .kernels.front()
            .rows;
    for (std::size_t x = 0; x < rows.size(); ++x) {
      for (std::size_t y = 0; y < x; ++y) {
        if (std::abs(rows[x][y] - rows[y][x]) > 1e-3 * (rows[x][y] + rows[y][x])) {
          throw InputError(
              fmt::format("--matrix must be symmetric on a graph, but row {} and column {} differ",
                          x + 1, x + 1));
        }
        rows[x][y] = rows[y][x] = (rows[x][y] + rows[y][x]) / 2;
      }
    }
    set_states(model, Node::matrix, static_cast<int>(rows.size()));
    model.log_matrix = logs_of(rows);
  }

  SharedValues couplings(std::optional<double> choice) {
    const Graph& graph = *instance_->graph();
    const auto kind = static_cast<Couplings>(choice.value_or(0));
    SharedValues& shared = couplings_[choice];
    if (shared || (choice && kind == Couplings::ferro)) return shared;
    if (!choice) {
      if (instance_->listing.conflicts > 0) {
        throw InputError(
            fmt::format("{} edges of the graph have two different weights. Give --multigraph to "
                        "keep both, or --couplings to use neither",
                        instance_->listing.conflicts));
      }
      if (!std::ranges::all_of(graph.weights,
                               [](double weight) { return std::abs(weight) <= 1e9; })) {
        throw InputError(
            "a weight of the graph is not a number of at most 1e9. Give --couplings to use none");
      }
      if (std::ranges::count(graph.weights, 1.0) < std::ssize(graph.weights))
        shared = {instance_, &graph.weights};
      return shared;
    }
    Random random(key_.with("couplings"));
    std::vector<double> drawn(graph.edges.size());
    for (double& coupling : drawn) {
      coupling = kind == Couplings::gaussian ? random.gaussian()
                                             : std::copysign(1, random.uniform() - 0.5);
    }
    return shared = std::make_shared<std::vector<double>>(std::move(drawn));
  }

  SharedValues fields(double spread) {
    if (spread == 0 && options_.fields.empty()) return nullptr;
    SharedValues& shared = fields_[spread];
    if (shared) return shared;
    std::vector<double> fields = options_.fields;
    fields.resize(instance_->variables());
    Random random(key_.with("fields"));
    for (double& field : fields) field += spread * random.gaussian();
    return shared = std::make_shared<std::vector<double>>(std::move(fields));
  }

  std::shared_ptr<const Instance> instance_;
  const InstanceOptions& options_;
  Key key_;
  std::map<std::optional<double>, SharedValues> couplings_;
  std::map<double, SharedValues> fields_;
};

void check_point(const Point& point, const InstanceOptions& options) {
  check_instance_point(point);
  if (point.model.name.empty()) throw InputError("name a model, or give --factors FILE");
  if (!options.instance) return;
  Ensemble rest = point.ensemble;
  rest.values.erase("multigraph");
  if (point.model.name == "sbm") rest.values.erase("poisson");
  if (!rest.empty() || point.get("arity"))
    throw InputError("a file gives the instance, so leave the ensemble out");
}

}  // namespace

std::vector<PartOfRow> all_cases(std::span<const Point> points, const InstanceOptions& options) {
  constexpr int most_instances = 1'000'000;
  if (options.instances < 1 || options.instances > most_instances) {
    throw InputError(
        fmt::format("--instances must be from 1 to {}, not {}", most_instances, options.instances));
  }
  if (options.instances > 1 &&
      (options.keep_marginals || options.keep_factor_marginals || !options.local.empty())) {
    throw InputError("marginals are of one instance; leave out --instances");
  }
  if (options.instance) check_instance(*options.instance);
  if (points.size() * options.instances > 10 * std::size_t{most_instances})
    throw InputError("--instances times the points of a scan may be at most 1e7");
  std::vector<PartOfRow> cases;
  for (std::size_t row = 0; row < points.size(); ++row) {
    check_point(points[row], options);
    for (int index = 0; index < options.instances; ++index) cases.push_back({row, index});
  }
  return cases;
}

void for_each_instance(std::span<const Point> points, const InstanceOptions& options,
                       std::span<const PartOfRow> wanted,
                       const std::function<bool(std::vector<Case>)>& solve) {
  // Ensembles are numbered by their first use, so that the first rows finish first.
  std::map<std::uint64_t, std::size_t> ensembles;
  std::map<std::pair<std::size_t, int>, std::vector<std::size_t>> rows_by_instance;
  for (const auto [row, index] : wanted) {
    const std::uint64_t key =
        options.instance ? 0 : instance_key(points[row], options.graph_seed).bits();
    rows_by_instance[{ensembles.try_emplace(key, ensembles.size()).first->second, index}].push_back(
        row);
  }
  for (const auto& [which, rows] : rows_by_instance) {
    const int index = which.second;
    Specifier specifier(options.instance ? options.instance
                                         : std::make_shared<Instance>(generate(
                                               points[rows.front()], options.graph_seed, index)),
                        options, Key(options.graph_seed).with(index));
    std::vector<Case> cases;
    for (const std::size_t row : rows)
      cases.push_back({row, index, specifier.specify(points[row])});
    if (!solve(std::move(cases))) return;
  }
}

}  // namespace cavity
