// The rows of the commands on instances. The column names are a contract with users'
// scripts.
#include <cmath>

#include "cavity/sample.hpp"
#include "cavity/xorsat.hpp"
#include "host/models/columns.hpp"

namespace cavity {
namespace {

Row size_columns(const Peeling& result) {
  const auto equations = static_cast<double>(result.equations);
  return {{"arity", static_cast<std::int64_t>(result.point.get("arity").value_or(0))},
          {"equations", result.equations},
          {"variables", result.variables},
          {"alpha",
           result.point.get("alpha").value_or(equations / static_cast<double>(result.variables))}};
}

}  // namespace

std::vector<Row> to_rows(const Sampling& result) {
  Row head = to_row(result.point) + Row{{"variables", result.variables}};
  head.emplace_back("instances", std::int64_t{result.instances});
  const bool spins = sites_of(result.point.model) != Sites::particles;
  Row tail{{"energy", result.energy}};
  if (spins)
    tail = tail + Row{{"magnetization", result.magnetization},
                      {"abs_magnetization", result.abs_magnetization}};
  tail = tail + density_column(result.point, result.density) +
         Row{{"overlap", result.overlap},
             {"sphericity", result.sphericity},
             {"autocorrelation_time", result.autocorrelation_time}};
  if (spins) tail.emplace_back("reversal_time", result.reversal_time);
  tail = tail + Row{{"flip_rate", result.flip_rate},
                    {"replicas", std::int64_t{result.replicas}},
                    {"sweeps", result.sweeps},
                    {"warmup", result.warmup},
                    {"updates_per_second", result.updates_per_second},
                    {"unsettled", result.unsettled.empty() ? Cell() : Cell(result.unsettled)},
                    {"status", to_string(result.status)}};
  std::vector<Row> rows;
  rows.reserve(result.point_to_set.size());
  for (const PointToSet& one : result.point_to_set) {
    rows.push_back(
        head +
        Row{{"radius", std::int64_t{one.radius}}, {"point_to_set", one.graph}, {"tree", one.tree}} +
        tail);
  }
  return rows.empty() ? std::vector<Row>{head + tail} : rows;
}

std::vector<Row> histogram_rows(const Sampling& result) {
  const char* name = sites_of(result.point.model) == Sites::particles ? "density" : "magnetization";
  std::vector<Row> rows;
  rows.reserve(result.histogram.size());
  for (const HistogramBin& bin : result.histogram)
    rows.push_back(to_row(result.point) +
                   Row{{name, bin.value}, {"probability", std::optional(bin.probability)}});
  return rows;
}

std::vector<Row> type_rows(const Sampling& result) {
  std::vector<Row> rows;
  for (std::int64_t pair = 0; pair < std::ssize(result.types); ++pair) {
    const Matrix& type = result.types[pair];
    for (std::int64_t x = 0; x < std::ssize(type); ++x) {
      for (std::int64_t y = 0; y < std::ssize(type); ++y)
        rows.push_back(to_row(result.point) +
                       Row{{"pair", pair}, {"x", x}, {"y", y}, {"share", type[x][y]}});
    }
  }
  return rows;
}

Row to_row(const Peeling& result) {
  return size_columns(result) + Row{{"samples", result.samples},
                                    {"core_probability", result.core_probability},
                                    {"predicted", cell_of(result.predicted)},
                                    {"scaled", cell_of(result.scaled)},
                                    {"core_size", result.core_size},
                                    {"predicted_size", cell_of(result.predicted_size)},
                                    {"updates_per_second", result.updates_per_second},
                                    {"status", to_string(result.status)}};
}

std::vector<Row> sample_rows(const Peeling& result) {
  const auto n = static_cast<double>(result.equations);
  const auto m = static_cast<double>(result.variables);
  std::vector<Row> rows;
  for (const PeeledSample& one : result.each) {
    // Remarks 6.10 and 6.11 of Dembo and Montanari.
    Cell onset;
    Cell size;
    if (const std::optional<XorsatConstants>& c = result.constants) {
      onset = c->a * (c->rho_d * static_cast<double>(one.onset) - m) / std::sqrt(m / c->rho_d) +
              c->b * c->kappa * std::pow(c->rho_d / m, 1.0 / 6);
      if (one.core_equations > 0)
        size = (static_cast<double>(one.core_equations) - n * (1 - c->theta_d)) / std::pow(n, 0.75);
    }
    rows.push_back(size_columns(result) + Row{{"sample", std::int64_t{std::ssize(rows)}},
                                              {"core_equations", one.core_equations},
                                              {"core_variables", one.core_variables},
                                              {"onset", one.onset},
                                              {"scaled_onset", onset},
                                              {"scaled_size", size}});
  }
  return rows;
}

Row to_row(const LinearSolution& result) {
  return {{"equations", result.equations},
          {"variables", result.variables},
          {"rank", result.rank},
          {"satisfiable", result.satisfiable},
          {"log2_solutions", cell_of(result.log2_solutions)},
          {"core_equations", result.core_equations},
          {"core_variables", result.core_variables},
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
    Row row = to_row(result.point) + Row{{"variables", result.variables}};
    if (result.instances > 1)
      row = row + Row{{"instances", std::int64_t{result.instances}},
                      {"solved", std::int64_t{result.solved}}};
    row = row + Row{{"log_z", result.log_z},
                    {"free_entropy", result.free_entropy},
                    {"energy", result.energy},
                    {"entropy", result.entropy}};
    if (describe(result.point.model).instance.magnetized)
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

}  // namespace cavity
