// The results on trees as rows. The column names are a contract with users' scripts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "cavity/bounds.hpp"
#include "cavity/symmetric.hpp"
#include "cavity/threshold.hpp"
#include "host/models/columns.hpp"

namespace cavity {
namespace {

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

std::string to_string(Kind kind) {
  return name_of(kind, std::array{"reconstruction", "condensation", "kesten-stigum", "rigidity",
                                  "satisfiability", "ferromagnetic", "spinodal", "coexistence",
                                  "spin-glass", "decoding"});
}

std::string to_string(Boundary boundary) {
  return name_of(boundary, std::array{"auto", "free", "plus"});
}

std::string to_string(Transition transition) {
  return name_of(transition,
                 std::array{"continuous", "discontinuous", "undecided", "none", "unexamined"});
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
             {"transition", result.transition == Transition::unexamined
                                ? Cell()
                                : Cell(to_string(result.transition))},
             {"kesten_stigum", cell_of(result.kesten_stigum)},
             {"psi", result.psi},
             {"information", result.information},
             {"complexity", result.complexity},
             {"frozen", result.frozen}} +
         density_column(result.point, result.density) +
         Row{{"solution", result.solution.empty() ? Cell() : Cell(result.solution)},
             {"in_equilibrium", result.in_equilibrium ? Cell(*result.in_equilibrium) : Cell()},
             {"searched_from", cell_of(result.searched_from)},
             {"searched_to", cell_of(result.searched_to)},
             {"status", to_string(result.status)}};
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

}  // namespace cavity
