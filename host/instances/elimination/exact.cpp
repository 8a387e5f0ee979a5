// A model on an instance as tables, and its exact solution.
#include "host/instances/cases.hpp"
#include "host/instances/elimination/elimination.hpp"
#include "host/instances/solution.hpp"
#include "host/numerics/logs.hpp"

namespace cavity {
namespace {

Inference interrupted(const Point& point, std::size_t variables = 0) {
  return {.point = point,
          .status = Status::interrupted,
          .variables = static_cast<std::int64_t>(variables),
          .solved = 0,
          .width = 0};
}

/// A longer constraint is read one literal at a time, through a chain of helper variables.
constexpr std::size_t longest_tabulated = 8;

class Tabulation {
 public:
  Tabulation(const Specification& model, const InstanceOptions& options)
      : model_(model), options_(options) {
    const std::size_t n = model.variables();
    // A block model joins every pair.
    const double entries = static_cast<double>(model.factors()) * model.q * model.q;
    if (entries > 3e8 || (!model.affinity.empty() && n > 26)) refuse_width();
    check_width(model, [&](std::uint32_t v) {
      return model.states(v) > 1 && (model.evidence.empty() || model.evidence[v] < 0);
    });
    for (std::uint32_t v = 0; v < n; ++v) states_.push_back(model.states(v));
    for (std::uint32_t v = 0; v < n; ++v)
      add({v}, [&](auto x) { return model.vertex_log_weight(v, x[0]); });
    for (std::size_t factor = 0; factor < model.factors(); ++factor) add_factor(factor);
    for (std::uint32_t u = 0; !model.affinity.empty() && u < n; ++u) {
      for (std::uint32_t v = 0; v <= u; ++v) {
        add({u, v}, [&](auto x) {
          return -model.affinity[x[0]][x[1]] / static_cast<double>(u == v ? 2 * n : n);
        });
      }
    }
    joint_shape(model, options.local);
    add(options.local, [](auto) { return 0.0; });
  }

  Inference solve(const Point& point, const std::function<bool()>& cancelled) {
    std::vector<int> observed(model_.evidence.begin(), model_.evidence.end());
    observed.resize(states_.size(), -1);
    const std::optional<Eliminated> sum = eliminate(states_, observed, tables_, cancelled);
    if (!sum) return interrupted(point, model_.variables());
    const auto [log_z, width] = *sum;
    Solution solution{.status = Status::contradiction};
    if (log_z != log_of_zero) solution = collect(log_z);
    Inference result = summarize(point, model_, options_, solution);
    result.width = width;
    return result;
  }

 private:
  template <class Weight>
  void add(std::vector<std::uint32_t> scope, const Weight& log_weight) {
    std::vector<int> sizes;
    sizes.reserve(scope.size());
    for (const std::uint32_t v : scope) sizes.push_back(states_[v]);
    LogTable& table = tables_.emplace_back(std::move(scope));
    std::vector<int> digits(sizes.size());
    do {
      table.logs.push_back(log_weight(std::span<const int>(digits)));
    } while (next_assignment(digits, sizes));
  }

  void add_factor(std::size_t factor) {
    const std::span<const std::uint32_t> scope = model_.scope(factor);
    if (options_.keep_factor_marginals) joint_shape(model_, scope);
    if (model_.kind(factor) <= Specification::Node::table || scope.size() <= longest_tabulated ||
        options_.keep_factor_marginals) {
      add({scope.begin(), scope.end()}, [&](auto x) { return model_.log_weight(factor, x); });
      return;
    }
    const FactorGraph& graph = *model_.instance->factors();
    const FactorKind kind = graph.kind(factor);
    // A clause needs to remember only whether it is satisfied.
    const int memory = kind == FactorKind::nae ? 4 : 2;
    const auto decode = [&](int state) { return kind == FactorKind::clause ? 2 * state : state; };
    auto before = static_cast<std::uint32_t>(states_.size());
    states_.push_back(1);
    for (std::size_t j = 0; j < scope.size(); ++j, ++before) {
      states_.push_back(memory);
      add({before, scope[j], before + 1}, [&](auto x) {
        const int next = advance(kind, decode(x[0]),
                                 (x[1] == 1) != graph.negated(graph.first_socket(factor) + j));
        return (kind == FactorKind::clause ? next / 2 : next) == x[2] ? 0 : log_of_zero;
      });
    }
    add({before}, [&](auto x) { return satisfied(kind, decode(x[0])) ? 0 : model_.same; });
  }

  Solution collect(double log_z) {
    Solution solution{.status = Status::ok, .log_z = log_z};
    const std::size_t n = model_.variables();
    for (std::size_t i = 0; i < tables_.size(); ++i) {
      const LogTable& table = tables_[i];
      for (std::size_t entry = 0; entry < table.logs.size(); ++entry) {
        (i < n ? solution.vertex_logs : solution.factor_logs) +=
            weighted(table.marginal[entry], table.logs[entry]);
      }
      if (i < n)
        solution.marginals.insert(solution.marginals.end(), table.marginal.begin(),
                                  table.marginal.end());
      if (i >= n && i < n + model_.factors() && options_.keep_factor_marginals)
        solution.factor_marginals.push_back(table.marginal);
    }
    if (!options_.local.empty()) solution.local = tables_.back().marginal;
    return solution;
  }

  const Specification& model_;
  const InstanceOptions& options_;
  std::vector<int> states_;
  std::vector<LogTable> tables_;
};

}  // namespace

std::vector<Inference> exact(std::span<const Point> points, const InstanceOptions& options,
                             const RunOptions& run) {
  bool stopped = false;
  const auto cancelled = [&] { return stopped = stopped || (run.cancelled && run.cancelled()); };
  std::vector<std::vector<Inference>> by_row(points.size());
  for_each_instance(
      points, options, all_cases(points, options), [&](const std::vector<Case>& cases) {
        for (const Case& one : cases) {
          if (!cancelled())
            by_row[one.row].push_back(
                Tabulation(one.specification, options).solve(points[one.row], cancelled));
        }
        return !stopped;
      });
  std::vector<Inference> results;
  results.reserve(points.size());
  for (auto& instances : by_row) {
    if (std::ssize(instances) < options.instances)
      instances.push_back(interrupted(points[results.size()]));
    results.push_back(average(std::move(instances)));
  }
  return results;
}

Inference exact(const Model& model, const Ensemble& ensemble, const InstanceOptions& options,
                const RunOptions& run) {
  const Point point{model, ensemble};
  return exact(std::span(&point, 1), options, run).front();
}

}  // namespace cavity
