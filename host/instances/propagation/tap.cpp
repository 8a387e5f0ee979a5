// The TAP equations, (3.19) of Dembo and Montanari, with K = βJ:
//
//     atanh m_i = B_i + Σ_j K_ij m_j − m_i Σ_j K_ij² (1 − m_j²)
#include "host/instances/propagation/batch.hpp"

#include <chrono>

#include "cavity/errors.hpp"
#include "host/numerics/logs.hpp"
#include "host/reference/instances.hpp"
#include "kernels/bp/control.hpp"

namespace cavity {
namespace {

namespace bp = kernels::bp;

/// Φ = Σ_i (entropy + B_i m_i) + Σ_ij (K m_i m_j + K² (1 − m_i²)(1 − m_j²)/2).
Solution evaluate(const Specification& model, const std::vector<double>& fields) {
  Solution solution{.status = Status::ok};
  for (std::size_t v = 0; v < model.variables(); ++v) {
    const double log_z = log_add(fields[v], -fields[v]);
    for (int x = 0; x < 2; ++x) {
      const double log_p = (x == 0 ? fields[v] : -fields[v]) - log_z;
      const double p = solution.marginals.emplace_back(std::exp(log_p));
      solution.vertex_logs += p * model.vertex_log_weight(v, x);
      solution.log_z += p * (model.vertex_log_weight(v, x) - log_p);
    }
  }
  const auto m = [&](std::uint32_t v) { return 2 * solution.marginals[std::size_t{2} * v] - 1; };
  for (std::size_t edge = 0; edge < model.factors(); ++edge) {
    const double a = m(model.scope(edge)[0]);
    const double b = m(model.scope(edge)[1]);
    const double k = model.same * model.coupling(edge);
    const double reaction = k * k * (1 - a * a) * (1 - b * b);
    solution.log_z += k * a * b + reaction / 2;
    solution.factor_logs += k * a * b + reaction;
  }
  return solution;
}

}  // namespace

// The reaction term must use the magnetization of the step before (Bolthausen); with the current
// one, the iteration fails even at high temperature.
void solve_tap(const MessageSet& set, const BpOptions& options, const Finish& finish) {
  const Specification& model = set.on->specification;
  if (model.node != bp::Node::ising) throw InputError("`tap` applies to ising");
  if (options.on.keep_factor_marginals || !options.on.local.empty())
    throw InputError("`tap` gives only the marginals of single spins");
  const std::size_t n = model.variables();
  std::vector<double> fields(n);
  Starter starter(*set.on, options, set.start, set.number);
  for (std::uint32_t v = 0; v < n; ++v) {
    std::array<double, 2> logs{};
    starter.next(v, logs);
    fields[v] = (logs[0] - logs[1]) / 2;
  }
  bp::Run run = set.run;
  std::vector<double> m(n);
  std::vector<double> before(n);
  std::vector<double> last_changes(n);
  const auto begin = std::chrono::steady_clock::now();
  while (run.outcome == bp::Outcome::running &&
         !(options.run.cancelled && options.run.cancelled())) {
    std::ranges::transform(fields, m.begin(), [](double field) { return std::tanh(field); });
    std::vector<double> fresh(n);
    for (std::size_t edge = 0; edge < model.factors(); ++edge) {
      const auto [u, v] = model.instance->graph()->edges[edge];
      const double k = model.same * model.coupling(edge);
      fresh[u] += k * (m[v] - k * before[u] * (1 - m[v] * m[v]));
      fresh[v] += k * (m[u] - k * before[v] * (1 - m[u] * m[u]));
    }
    bp::Tally tally;
    for (std::size_t v = 0; v < n; ++v) {
      fresh[v] += model.vertex_log_weight(v, 0);
      reference::tally_change(fresh[v], fields[v], last_changes[v],
                              1 / std::max(run.residual, 1e-20), tally);
      // The memory of the magnetization must have caught up as well.
      tally.change = std::max(tally.change, std::abs(m[v] - before[v]));
      last_changes[v] = fresh[v] - fields[v];
      fields[v] += run.step * last_changes[v];
      before[v] += run.step * (m[v] - before[v]);
    }
    bp::judge(run, tally);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - begin;
  const double updates = static_cast<double>(model.sockets()) * run.sweeps;
  finish(set, {run, Precision::twice, updates / std::max(seconds.count(), 1e-9),
               [&] { return evaluate(model, fields); }});
}

}  // namespace cavity
