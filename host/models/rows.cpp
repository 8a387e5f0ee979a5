// Points and closed forms as rows. The column names are a contract with users' scripts.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cavity/theory.hpp"
#include "cavity/xorsat.hpp"
#include "host/models/columns.hpp"
#include "host/numerics/markov/tables.hpp"

namespace cavity {
namespace {

std::string law_text(const DegreeLaw& law) {
  std::vector<std::string> entries;
  for (const auto& [degree, share] : law) entries.push_back(fmt::format("{}:{}", degree, share));
  return fmt::to_string(fmt::join(entries, ","));
}

}  // namespace

std::string version() { return CAVITY_VERSION; }

std::string to_string(Status status) {
  return name_of(status, std::array{"ok", "not_converged", "interrupted", "contradiction"});
}

std::string to_string(Backend backend) {
  return name_of(backend, std::array{"auto", "cuda", "cpu", "reference"});
}

Row to_row(const Point& point) {
  Row row{{"model", point.model.name}};
  for (const Parameter& parameter : parameters(point.model)) {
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

Row to_row(const XorsatConstants& constants, const std::optional<XorsatCore>& core) {
  Row row{{"arity", std::int64_t{constants.arity}},
          {"alpha_d", constants.alpha_d},
          {"alpha_s", constants.alpha_s},
          {"rho_d", constants.rho_d},
          {"theta_d", constants.theta_d},
          {"a", constants.a},
          {"b", constants.b},
          {"kappa", constants.kappa}};
  if (core) {
    row = row + Row{{"alpha", core->alpha},
                    {"core_equations", core->equations},
                    {"core_variables", core->variables},
                    {"log2_clusters", core->log2_clusters}};
  }
  return row + Row{{"status", to_string(Status::ok)}};
}

Row to_row(const PeelingState& state) {
  return {{"arity", std::int64_t{state.arity}},
          {"alpha", state.alpha},
          {"theta", state.theta},
          {"y1", state.y1},
          {"y2", state.y2},
          {"q11", state.q11},
          {"q12", state.q12},
          {"q22", state.q22},
          {"status", to_string(Status::ok)}};
}

}  // namespace cavity
