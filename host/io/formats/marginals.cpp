// Marginals as CSV.
#include <fmt/ranges.h>

#include "cavity/inference.hpp"
#include "host/io/formats/output.hpp"
#include "host/numerics/graph/structure.hpp"

namespace cavity {
namespace {

int states_of(const Inference& result, std::size_t variable) {
  return result.states[result.states.size() == 1 ? 0 : variable];
}

/// Calls `write(result, what each of its lines starts with)` for the results that have marginals.
template <class Write>
void write_table(const std::filesystem::path& file, std::span<const Inference> results,
                 const std::string& header, const Write& write) {
  write_text(file, [&](Output& out) {
    out.print("{}{}\n", results.size() > 1 ? "row," : "", header);
    for (std::size_t row = 0; row < results.size(); ++row) {
      if (results[row].instance)
        write(out, results[row], results.size() > 1 ? fmt::format("{},", row + 1) : "");
    }
  });
}

/// A line for each joint state. The variables' labels, and their states, are separated by blanks.
void write_joint(Output& out, const Inference& result, const std::string& start,
                 std::span<const std::uint32_t> variables, std::span<const double> table) {
  std::vector<std::string> labels;
  std::vector<int> sizes;
  for (const std::uint32_t variable : variables) {
    const std::string label = result.instance->labels[variable];
    const bool plain = label.find_first_of(" \t\"") == std::string::npos;
    labels.push_back(plain ? label : fmt::format("{:?}", label));
    sizes.push_back(states_of(result, variable));
  }
  const std::string names = csv_text(fmt::to_string(fmt::join(labels, " ")));
  std::vector<int> states(sizes.size());
  for (const double p : table) {
    out.print("{}{},{},{}\n", start, names, fmt::join(states, " "), p);
    next_assignment(states, sizes);
  }
}

}  // namespace

void write_marginals(const std::filesystem::path& file, std::span<const Inference> results) {
  int most = 2;
  for (const Inference& result : results) {
    for (const int states : result.states) most = std::max(most, states);
  }
  std::string header = "variable";
  for (int x = 0; x < most; ++x) header += fmt::format(",p{}", x);
  write_table(file, results, header,
              [most](Output& out, const Inference& result, const std::string& start) {
                std::span<const double> rest = result.marginals;
                for (std::size_t v = 0; !rest.empty(); ++v) {
                  const int states = states_of(result, v);
                  out.print("{}{},{}{:,<{}}\n", start, csv_text(result.instance->labels[v]),
                            fmt::join(rest.first(states), ","), "", most - states);
                  rest = rest.subspan(states);
                }
              });
}

void write_factor_marginals(const std::filesystem::path& file, std::span<const Inference> results) {
  write_table(file, results, "factor,variables,states,p",
              [](Output& out, const Inference& result, const std::string& start) {
                const Scopes scopes(*result.instance);
                for (std::size_t factor = 0; factor < result.factor_marginals.size(); ++factor) {
                  write_joint(out, result, fmt::format("{}{},", start, factor),
                              scopes.scope(factor), result.factor_marginals[factor]);
                }
              });
}

void write_local_marginals(const std::filesystem::path& file, std::span<const Inference> results) {
  write_table(file, results, "variables,states,p",
              [](Output& out, const Inference& result, const std::string& start) {
                write_joint(out, result, start, result.local, result.local_marginal);
              });
}

}  // namespace cavity
