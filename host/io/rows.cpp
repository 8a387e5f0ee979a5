// Results as flat rows. The column names are a contract with users' scripts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "cavity/bench.hpp"
#include "cavity/bounds.hpp"
#include "cavity/inference.hpp"
#include "cavity/symmetric.hpp"
#include "cavity/theory.hpp"
#include "cavity/threshold.hpp"
#include "host/channel/tables.hpp"
#include "host/io/columns.hpp"
#include "host/model/parameters.hpp"

namespace cavity {
namespace {

template <class Enum, std::size_t Count>
std::string name_of(Enum value, const std::array<const char*, Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

std::string law_text(const DegreeLaw& law) {
  std::vector<std::string> entries;
  for (const auto& [degree, share] : law) entries.push_back(fmt::format("{}:{}", degree, share));
  return fmt::to_string(fmt::join(entries, ","));
}

Row columns_of(const Point& point, const Observables& values) {
  Row row{{"psi", values.psi},       {"information", values.information},
          {"tv", values.tv},         {"complexity", values.complexity},
          {"frozen", values.frozen}, {"accuracy", values.accuracy}};
  if (point.get("tilt")) row.emplace_back("overlap", values.overlap);
  return row + density_column(point, values.density);
}

Row columns_of(const Effort& effort) {
  return {
      {"generations", effort.generations},
      {"population", effort.population},
      {"replicas", std::int64_t{effort.replicas}},
      {"method", name_of(effort.method, std::array{"iterated", "steered", "enumerated", "exact"})},
      {"updates_per_second", effort.updates_per_second},
      {"status", to_string(effort.status)}};
}

Cell list_of(const std::vector<std::string>& names) {
  return names.empty() ? Cell() : Cell(fmt::to_string(fmt::join(names, " ")));
}

}  // namespace

std::string version() { return CAVITY_VERSION; }

std::string to_string(Status status) {
  return name_of(status, std::array{"ok", "not_converged", "interrupted", "contradiction"});
}

std::string to_string(Backend backend) {
  return name_of(backend, std::array{"auto", "cuda", "cpu", "reference"});
}

std::string to_string(Kind kind) {
  return name_of(kind, std::array{"reconstruction", "condensation", "kesten-stigum", "rigidity",
                                  "satisfiability", "ferromagnetic", "spinodal", "coexistence",
                                  "spin-glass", "decoding"});
}

std::string to_string(Boundary boundary) {
  return name_of(boundary, std::array{"auto", "free", "plus"});
}

std::string to_string(Transition transition) {
  return name_of(transition, std::array{"continuous", "discontinuous", "undecided", "none"});
}

Row to_row(const Point& point) {
  Row row{{"model", point.model.name}};
  for (const Parameter& parameter : all_parameters()) {
    const std::optional<double> value = point.get(parameter.name);
    if (!value) continue;
    Cell& cell = row.emplace_back(parameter.name, *value).second;
    if (parameter.type == Parameter::Type::integer) cell = static_cast<std::int64_t>(*value);
    if (parameter.type == Parameter::Type::flag) cell = *value != 0;
    if (parameter.type == Parameter::Type::choice)
      cell = std::string(parameter.choices[static_cast<std::size_t>(*value)]);
  }
  if (point.model.tables && !point.model.tables->priors.empty()) {
    row.emplace_back("priors", fmt::to_string(fmt::join(point.model.tables->priors, ",")));
  }
  const Ensemble& ensemble = point.ensemble;
  if (!ensemble.degrees.empty()) row.emplace_back("degrees", law_text(ensemble.degrees));
  if (!ensemble.offspring.empty()) row.emplace_back("offspring", law_text(ensemble.offspring));
  return row;
}

Row to_row(const Reconstruction& result) {
  return to_row(result.point) + columns_of(result.point, result) +
         columns_of(Effort{result.status, result.method, result.generations, result.population,
                           result.replicas, result.updates_per_second});
}

Row to_row(const SymmetricSolution& result) {
  const Sites sites = sites_of(result.point.model);
  Row row = to_row(result.point) + Row{{"start", to_string(result.start)},
                                       {"free_entropy", result.free_entropy},
                                       {"energy", result.energy},
                                       {"entropy", result.entropy}};
  if (sites != Sites::particles) row.emplace_back("magnetization", result.magnetization);
  row = row + density_column(result.point, result.density) +
        Row{{"overlap", result.overlap}, {"stability", result.stability}};
  if (sites == Sites::bits) row.emplace_back("bit_error", result.bit_error);
  return row + columns_of(result);
}

Row to_row(const SurveySolution& result) {
  return to_row(result.point) + Row{{"complexity", result.complexity}, {"frozen", result.frozen}} +
         columns_of(result);
}

Row to_row(const CurieWeiss& result) {
  Row row{{"beta", result.beta}, {"field", result.field}};
  if (result.spins) row = row + Row{{"n", *result.spins}, {"log_z", cell_of(result.log_z)}};
  return row + Row{{"free_entropy", result.free_entropy},
                   {"magnetization", result.magnetization},
                   {"abs_magnetization", result.abs_magnetization},
                   {"energy", result.energy},
                   {"entropy", result.entropy},
                   {"status", to_string(Status::ok)}};
}

std::vector<Row> histogram_rows(const CurieWeiss& result) {
  std::vector<Row> rows;
  rows.reserve(result.law.size());
  for (const double probability : result.law) {
    const std::int64_t spins = std::ssize(result.law) - 1;
    rows.push_back({{"beta", result.beta},
                    {"field", result.field},
                    {"n", spins},
                    {"magnetization", static_cast<double>(2 * std::ssize(rows) - spins) /
                                          static_cast<double>(spins)},
                    {"probability", probability}});
  }
  return rows;
}

Row to_row(const RegularTree& result) {
  Row row{{"degree", std::int64_t{result.degree}}, {"beta", result.beta}, {"field", result.field}};
  if (result.depth) {
    row = row + Row{{"tree-depth", std::int64_t{*result.depth}},
                    {"vertices", cell_of(result.vertices)},
                    {"log_z", cell_of(result.log_z)},
                    {"root_magnetization", cell_of(result.root_magnetization)}};
  }
  return row + Row{{"free_entropy", result.free_entropy},
                   {"magnetization", result.magnetization},
                   {"status", to_string(Status::ok)}};
}

Row to_row(const Annealed& result) {
  return {{"degree", std::int64_t{result.degree}},
          {"beta", result.beta},
          {"u", result.u},
          {"eta", result.eta},
          {"delta", result.delta},
          {"status", to_string(Status::ok)}};
}

std::vector<Row> history_rows(const Reconstruction& result) {
  std::vector<Row> rows;
  rows.reserve(result.history.size());
  for (const Observables& values : result.history) {
    rows.push_back(to_row(result.point) + Row{{"generation", std::int64_t{std::ssize(rows) + 1}}} +
                   columns_of(result.point, values));
  }
  return rows;
}

Row to_row(const Threshold& result) {
  return to_row(result.point) +
         Row{{"kind", to_string(result.kind)},
             {"vary", result.vary},
             {"threshold", result.threshold},
             {"transition", to_string(result.transition)},
             {"kesten_stigum", cell_of(result.kesten_stigum)},
             {"psi", result.psi},
             {"information", result.information},
             {"complexity", result.complexity},
             {"frozen", result.frozen}} +
         density_column(result.point, result.density) + Row{{"status", to_string(result.status)}};
}

std::vector<Row> branch_rows(const Threshold& result) {
  std::vector<Row> rows;
  rows.reserve(result.branch.size());
  for (const BranchPoint& point : result.branch) {
    rows.push_back(to_row(result.point) +
                   Row{{"psi", point.psi}, {result.vary, std::optional(point.parameter)}});
  }
  return rows;
}

Row to_row(const Bounds& result) {
  Row values{{"kesten_stigum", cell_of(result.kesten_stigum)},
             {"mossel_peres", cell_of(result.mossel_peres)},
             {"variational", cell_of(result.variational)},
             {"majority", cell_of(result.majority)}};
  if (result.coloring) {
    values = values + Row{{"core", result.coloring->core},
                          {"first_moment", result.coloring->first_moment},
                          {"second_moment", result.coloring->second_moment}};
  }
  std::vector<std::string> proved;
  std::vector<std::string> heuristic;
  for (const auto& [name, cell] : values) {
    if (cell == Cell()) continue;
    (name != "variational" || result.variational_is_proved ? proved : heuristic).push_back(name);
  }
  return to_row(result.point) + Row{{"vary", result.vary}} + values +
         Row{{"proved", list_of(proved)},
             {"heuristic", list_of(heuristic)},
             {"skipped", list_of(result.skipped)},
             {"status", to_string(Status::ok)}};
}

Row to_row(const TrialComplexity& result) {
  return to_row(result.point) + Row{{"mu", result.mu},
                                    {"complexity", result.complexity},
                                    {"proved", result.proved},
                                    {"status", to_string(Status::ok)}};
}

Row to_row(const GraphInfo& info, const std::optional<Core>& core) {
  Row row{{"vertices", info.vertices},
          {"edges", info.edges},
          {"factors", cell_of(info.factors)},
          {"mean_degree", info.mean_degree},
          {"degree_variance", info.degree_variance},
          {"mean_offspring", info.mean_offspring},
          {"min_degree", info.min_degree},
          {"max_degree", info.max_degree},
          {"components", info.components},
          {"largest_component", info.largest_component},
          {"weighted", info.weighted},
          {"entries", info.listing.entries},
          {"self_loops", info.listing.self_loops},
          {"repeats", info.listing.repeats},
          {"conflicts", info.listing.conflicts},
          {"radius", std::int64_t{info.radius}},
          {"tree_like", std::optional(info.tree_like)}};
  if (core) {
    const std::vector<int>& colors = core->coloring;
    row = row + Row{{"core", std::int64_t{core->least_degree}},
                    {"core_vertices", core->vertices},
                    {"core_edges", core->edges},
                    {"colors",
                     colors.empty() ? Cell() : Cell(std::int64_t{std::ranges::max(colors) + 1})}};
  }
  return row + Row{{"status", to_string(Status::ok)}};
}

std::vector<Row> to_rows(std::span<const Inference> results) {
  std::vector<Row> rows;
  for (const Inference& result : results) {
    const std::string& model = result.point.model.name;
    Row row = to_row(result.point) + Row{{"variables", result.variables}};
    if (result.instances > 1)
      row = row + Row{{"instances", std::int64_t{result.instances}},
                      {"solved", std::int64_t{result.solved}}};
    row = row + Row{{"log_z", result.log_z},
                    {"free_entropy", result.free_entropy},
                    {"energy", result.energy},
                    {"entropy", result.entropy}};
    if (model == "ising" || model == "potts")
      row.emplace_back("magnetization", result.magnetization);
    row = row + density_column(result.point, result.density);
    if (result.accuracy) row.emplace_back("accuracy", result.accuracy);
    if (result.width) {
      row.emplace_back("width", std::int64_t{*result.width});
    } else {
      row =
          row + Row{{"starts", std::int64_t{result.starts}},
                    {"fixed_points", std::int64_t{result.fixed_points}},
                    {"iterations", result.iterations},
                    {"residual", result.residual},
                    {"damping", result.damping},
                    {"precision", name_of(result.precision, std::array{"auto", "float", "double"})},
                    {"updates_per_second", result.updates_per_second}};
    }
    rows.push_back(row + Row{{"status", to_string(result.status)}});
  }
  return rows;
}

Row to_row(const Timing& timing) {
  const auto known = [](auto value) { return value > 0 ? Cell(value) : Cell(); };
  return {{"case", timing.name},
          {"backend", to_string(timing.backend)},
          {"threads", known(std::int64_t{timing.threads})},
          {"population", timing.population},
          {"replicas", known(std::int64_t{timing.replicas})},
          {"updates_per_second", timing.updates_per_second},
          {"speedup", timing.speedup},
          {"bytes_per_second", timing.bytes_per_second},
          {"copy_bytes_per_second", timing.copy_bytes_per_second},
          {"share_of_copy", timing.bytes_per_second / timing.copy_bytes_per_second},
          {"status", to_string(Status::ok)}};
}

}  // namespace cavity
