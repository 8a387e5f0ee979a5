// Formats for factors as tables: UAI with its evidence, and libDAI's .fg.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/formats/formats.hpp"
#include "host/graph/structure.hpp"

namespace cavity {
namespace {

/// In all the tables of a file that lists only their nonzero entries.
constexpr double max_sparse_entries = 1 << 27;
constexpr std::size_t max_tabulated_arity = 20;

double read_weight(Scanner& scanner) {
  const double weight = scanner.real(scanner.next_word(), "a weight");
  if (!std::isfinite(weight) || weight < 0)
    scanner.fail(fmt::format("a weight cannot be {}", weight));
  return weight;
}

void check_tabulable(const FactorGraph& graph) {
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    if (graph.kind(factor) == FactorKind::table ||
        graph.scope(factor).size() <= max_tabulated_arity)
      continue;
    throw InputError(
        fmt::format("a constraint on more than {} variables is too large as a table; write .cnf",
                    max_tabulated_arity));
  }
}

std::vector<double> tabulated(const FactorGraph& graph, std::size_t factor) {
  std::vector<double> table(graph.table(factor).begin(), graph.table(factor).end());
  if (graph.kind(factor) == FactorKind::table) return table;
  std::vector<int> states(graph.scope(factor).size());
  const std::vector sizes(states.size(), 2);
  do {
    table.push_back(holds(graph, factor, states) ? 1 : 0);
  } while (next_assignment(states, sizes));
  return table;
}

/// libDAI's first variable changes fastest, so a scope is turned around.
struct FgFactor {
  std::vector<std::int64_t> labels;
  std::vector<double> table;
};

FgFactor read_fg_factor(Scanner& scanner, std::map<std::int64_t, int>& states, double& entries) {
  FgFactor factor{
      std::vector<std::int64_t>(scanner.next_integer("the number of variables", 0, 64))};
  for (std::int64_t& label : factor.labels) {
    const std::int64_t read = scanner.next_integer("a variable", 0, INT64_MAX);
    if (std::count(factor.labels.data(), &label, read) > 0)
      scanner.fail("a factor names a variable twice");
    label = read;
  }
  double size = 1;
  for (const std::int64_t label : factor.labels) {
    const auto count = static_cast<int>(scanner.next_integer("a number of states", 1, max_states));
    if (states.try_emplace(label, count).first->second != count) {
      scanner.fail(fmt::format("variable {} has {} states here, and {} before", label, count,
                               states[label]));
    }
    size *= count;
  }
  entries += size;
  if (entries > max_sparse_entries) scanner.fail("the tables have more than 2^27 entries");
  factor.table.resize(static_cast<std::size_t>(size));
  for (auto left = scanner.next_integer("the number of entries", 0, std::ssize(factor.table));
       left > 0; --left) {
    const std::int64_t index = scanner.next_integer("an index", 0, std::ssize(factor.table) - 1);
    factor.table[index] = read_weight(scanner);
  }
  std::ranges::reverse(factor.labels);
  return factor;
}

}  // namespace

Instance read_uai(Scanner& scanner) {
  scanner.set_comments("#");
  const std::string type = lower_case(scanner.next_word());
  if (type != "markov" && type != "bayes")
    scanner.fail("a UAI model must start with MARKOV or BAYES");
  std::vector<int> states(scanner.next_count("the number of variables"));
  if (states.empty()) scanner.fail("there is no variable");
  for (int& count : states)
    count = static_cast<int>(scanner.next_integer("a number of states", 1, max_states));
  std::vector<std::uint8_t> arities(scanner.next_count("the number of factors"));
  std::vector<std::uint32_t> sockets;
  for (std::uint8_t& arity : arities) {
    arity = static_cast<std::uint8_t>(scanner.next_integer("the size of a scope", 0, 64));
    for (int done = 0; done < arity; ++done) {
      const auto variable =
          static_cast<std::uint32_t>(scanner.next_integer("a variable", 0, std::ssize(states) - 1));
      if (std::count(sockets.end() - done, sockets.end(), variable) > 0)
        scanner.fail("a factor names a variable twice");
      sockets.push_back(variable);
    }
  }
  FactorGraph graph(states);
  // An entry takes two bytes of the file or more, and memory that is never written costs nothing.
  graph.reserve_entries(scanner.size() / 2);
  std::vector<double> table;
  std::span<const std::uint32_t> unread = sockets;
  for (const std::uint8_t arity : arities) {
    const std::span<const std::uint32_t> scope = unread.first(arity);
    unread = unread.subspan(arity);
    double size = 1;
    for (const std::uint32_t variable : scope) size *= states[variable];
    table.resize(scanner.next_count("the size of a table"));
    if (static_cast<double>(table.size()) != size) {
      scanner.fail(
          fmt::format("the table has {} entries, and its variables need {}", table.size(), size));
    }
    for (double& weight : table) weight = read_weight(scanner);
    graph.add_table(scope, table);
  }
  if (!scanner.at_end()) scanner.fail("there is more after the last table");
  return {std::move(graph), {}, {}, {.entries = std::ssize(arities)}};
}

Instance read_fg(Scanner& scanner) {
  scanner.set_comments("#");
  std::vector<FgFactor> factors(scanner.next_count("the number of factors"));
  std::map<std::int64_t, int> by_label;
  double entries = 0;
  for (FgFactor& factor : factors) factor = read_fg_factor(scanner, by_label, entries);
  if (!scanner.at_end()) scanner.fail("there is more after the last factor");
  if (by_label.empty()) scanner.fail("there is no variable");
  Labels labels;
  std::vector<int> states;
  for (const auto& [label, count] : by_label) {
    labels.numbers.push_back(label);
    states.push_back(count);
  }
  FactorGraph graph(states);
  for (const FgFactor& factor : factors) {
    std::vector<std::uint32_t> scope;
    scope.reserve(factor.labels.size());
    for (const std::int64_t label : factor.labels) {
      scope.push_back(static_cast<std::uint32_t>(std::ranges::lower_bound(labels.numbers, label) -
                                                 labels.numbers.begin()));
    }
    graph.add_table(scope, factor.table);
  }
  return {std::move(graph), labels, {}, {.entries = std::ssize(factors)}};
}

std::vector<int> read_evidence(const std::filesystem::path& file, const Instance& instance) {
  const FactorGraph* graph = instance.factors();
  if (graph == nullptr) throw InputError("evidence is for a factor graph");
  Scanner scanner(file);
  scanner.set_comments("#");
  std::size_t words = 0;
  while (!scanner.at_end()) ++words;
  scanner.rewind();
  // The competitions of 2010 and 2011 put the number of samples first, which makes the count even.
  std::size_t count = scanner.next_count("the number of observed variables");
  if (words % 2 == 0 && count == 1 && words != 2)
    count = scanner.next_count("the number of observed variables");
  if (words == 2 && count == 1)
    count = scanner.next_integer("the number of observed variables, with none to follow,", 0, 0);
  std::vector<int> evidence(instance.variables(), -1);
  for (; count > 0; --count) {
    const std::string label(scanner.next_word());
    const Labels& labels = instance.labels;
    std::int64_t variable =
        scanner.integer(
            label, "a variable", labels.numbers.empty() ? labels.first : 0,
            labels.numbers.empty() ? labels.first + (std::ssize(evidence) - 1) : INT64_MAX) -
        labels.first;
    if (!labels.numbers.empty())
      variable = scanner.here([&] { return find_vertices(instance, {&label, 1})[0]; });
    const auto state =
        static_cast<int>(scanner.next_integer("its state", 0, graph->states()[variable] - 1));
    if (evidence[variable] >= 0 && evidence[variable] != state)
      scanner.fail(fmt::format("variable {} is given two states", label));
    evidence[variable] = state;
  }
  if (!scanner.at_end())
    scanner.fail("there is more than one sample of evidence, or more pairs than the count says");
  return evidence;
}

void write_uai(Output& out, const FactorGraph& graph, const Labels& /*labels*/) {
  check_tabulable(graph);
  out.print("MARKOV\n{}\n{}\n{}\n", graph.states().size(), fmt::join(graph.states(), " "),
            graph.factors());
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    out.print("{} {}\n", graph.scope(factor).size(), fmt::join(graph.scope(factor), " "));
  }
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    const std::vector<double> table = tabulated(graph, factor);
    out.print("\n{}\n{}\n", table.size(), fmt::join(table, " "));
  }
}

void write_fg(Output& out, const FactorGraph& graph, const Labels& labels) {
  check_tabulable(graph);
  const auto print = [&](std::span<const std::uint32_t> scope, const std::vector<double>& table) {
    out.print("\n{}\n", scope.size());
    for (std::size_t j = scope.size(); j-- > 0;) {
      out.print("{} ", labels.names.empty() ? labels[scope[j]] : fmt::to_string(scope[j]));
    }
    out.print("\n");
    for (std::size_t j = scope.size(); j-- > 0;) out.print("{} ", graph.states()[scope[j]]);
    out.print("\n{}\n", std::ssize(table) - std::ranges::count(table, 0.0));
    for (std::size_t index = 0; index < table.size(); ++index) {
      if (table[index] != 0) out.print("{} {}\n", index, table[index]);
    }
  };
  // The format knows a variable only through its factors.
  std::vector<bool> used(graph.states().size());
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    for (const std::uint32_t variable : graph.scope(factor)) used[variable] = true;
  }
  out.print("{}\n", graph.factors() + std::ranges::count(used, false));
  for (std::size_t factor = 0; factor < graph.factors(); ++factor)
    print(graph.scope(factor), tabulated(graph, factor));
  for (std::uint32_t variable = 0; variable < used.size(); ++variable) {
    if (!used[variable]) print({&variable, 1}, std::vector(graph.states()[variable], 1.0));
  }
}

}  // namespace cavity
