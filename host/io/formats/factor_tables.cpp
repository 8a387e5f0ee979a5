// Formats for factors as tables: UAI with its evidence, and libDAI's .fg.
#include <fmt/ranges.h>

#include <map>
#include <numeric>

#include "host/io/formats/formats.hpp"

namespace cavity {
namespace {

/// In all the tables of a file that lists only their nonzero entries.
constexpr double max_sparse_entries = 1 << 27;
/// Of a sum of probabilities that were typed to two places.
constexpr double rounding = 0.025;

double read_weight(Scanner& scanner) {
  const double weight = scanner.real(scanner.next_word(), "a weight");
  if (!std::isfinite(weight) || weight < 0) scanner.fail("a weight cannot be {}", weight);
  return weight;
}

std::vector<double> tabulated(const FactorGraph& graph, std::size_t factor) {
  std::vector<double> table(graph.table(factor).begin(), graph.table(factor).end());
  if (graph.kind(factor) == FactorKind::table) return table;
  std::vector<int> states(graph.scope(factor).size());
  if (states.size() > 20) throw InputError("only CNF holds a constraint on over 20 variables");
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
  FgFactor factor;
  for (int left = scanner.next_int("the number of variables", 0, 64); left > 0; --left) {
    factor.labels.push_back(scanner.integer(scanner.next_word(), "a variable", 0, INT64_MAX));
    if (std::ranges::count(factor.labels, factor.labels.back()) > 1)
      scanner.fail("a factor names a variable twice");
  }
  double size = 1;
  for (const std::int64_t label : factor.labels) {
    const int count = scanner.next_int("a number of states", 1, max_states);
    if (states.try_emplace(label, count).first->second != count)
      scanner.fail("variable {} has {} states here, and {} before", label, count, states[label]);
    size *= count;
  }
  entries += size;
  if (entries > max_sparse_entries) scanner.fail("the tables have more than 2^27 entries");
  factor.table.resize(static_cast<std::size_t>(size));
  for (int left = scanner.next_int("the number of entries", 0, factor.table.size()); left > 0;
       --left) {
    const int index = scanner.next_int("an index", 0, factor.table.size() - 1);
    factor.table[index] = read_weight(scanner);
  }
  std::ranges::reverse(factor.labels);
  return factor;
}

}  // namespace

Instance read_uai(Scanner& scanner) {
  scanner.rewind("#");
  const std::string type = lower_case(scanner.next_word());
  if (type != "markov" && type != "bayes") scanner.fail("UAI must start with MARKOV or BAYES");
  std::vector<int> states(scanner.next_count("the number of variables"));
  if (states.empty()) scanner.fail("there is no variable");
  for (int& count : states) count = scanner.next_int("a number of states", 1, max_states);
  std::vector<std::uint8_t> arities(scanner.next_count("the number of factors"));
  std::vector<std::uint32_t> sockets;
  for (std::uint8_t& arity : arities) {
    arity = scanner.next_int("the size of a scope", 0, 64);
    for (int done = 0; done < arity; ++done) {
      const std::uint32_t variable = scanner.next_int("a variable", 0, states.size() - 1);
      if (std::count(sockets.end() - done, sockets.end(), variable) > 0)
        scanner.fail("a factor names a variable twice");
      sockets.push_back(variable);
    }
  }
  FactorGraph graph(states);
  // An entry takes two bytes of the file or more, and memory that is never written costs nothing.
  graph.reserve_entries(scanner.text().size() / 2);
  std::vector<double> table;
  std::span<const std::uint32_t> unread = sockets;
  for (const std::uint8_t arity : arities) {
    const std::span<const std::uint32_t> scope = unread.first(arity);
    unread = unread.subspan(arity);
    double size = 1;
    for (const std::uint32_t variable : scope) size *= states[variable];
    table.resize(scanner.next_count("the size of a table"));
    if (static_cast<double>(table.size()) != size)
      scanner.fail("the table has {} entries, and its variables need {}", table.size(), size);
    for (double& weight : table) weight = read_weight(scanner);
    // Evidence that was put into a table lowers its sums. A wrong order raises some.
    const int own = arity > 0 ? states[scope.back()] : 1;
    for (auto given = table.begin(); type == "bayes" && given != table.end(); given += own) {
      if (std::accumulate(given, given + own, 0.0) <= 1 + rounding) continue;
      scanner.fail(
          "probabilities of this BAYES table sum to more than 1. The child must come last and "
          "change fastest, unlike in pgmpy. Write MARKOV to take the tables as they are");
    }
    graph.add_table(scope, table);
  }
  if (!scanner.next_word().empty()) scanner.fail("there is more after the last table");
  return {std::move(graph), {}, {}, {.entries = std::ssize(arities)}};
}

Instance read_fg(Scanner& scanner) {
  scanner.rewind("#");
  std::vector<FgFactor> factors(scanner.next_count("the number of factors"));
  std::map<std::int64_t, int> by_label;
  double entries = 0;
  for (FgFactor& factor : factors) factor = read_fg_factor(scanner, by_label, entries);
  if (!scanner.next_word().empty()) scanner.fail("there is more after the last factor");
  if (by_label.empty()) scanner.fail("there is no variable");
  Labels labels;
  std::vector<int> states;
  for (const auto& [label, count] : by_label) {
    labels.numbers.push_back(label);
    states.push_back(count);
  }
  FactorGraph graph(states);
  const LabelIndex index(labels, states.size());
  for (const FgFactor& factor : factors) {
    std::vector<std::uint32_t> scope(factor.labels.size());
    std::ranges::transform(factor.labels, scope.begin(), [&](auto label) { return index[label]; });
    graph.add_table(scope, factor.table);
  }
  return {std::move(graph), labels, {}, {.entries = std::ssize(factors)}};
}

std::vector<int> read_evidence(const std::filesystem::path& file, const Instance& instance) {
  const FactorGraph* graph = instance.factors();
  if (graph == nullptr) throw InputError("evidence is for a factor graph");
  Scanner scanner(file);
  std::size_t words = 0;
  for (scanner.rewind("#"); !scanner.next_word().empty();) ++words;
  scanner.rewind("#");
  std::size_t count = scanner.next_count("the number of observed variables");
  // The competitions of 2010 and 2011 put the number of samples first, and each sample after its
  // own count. One sample makes the words even in number. Of several, the first line is odd.
  if (count > 1 && trimmed(scanner.rest()).empty() && scanner.next_line()) {
    std::string_view line = scanner.rest();
    std::int64_t left = 2 * to_integer(take_word(line)).value_or(-1);
    while (!take_word(line).empty()) --left;
    if (left == 0) scanner.fail("this is one of {} samples; keep one, under the count 1", count);
  }
  if (words % 2 == 0 && count == 1) count = scanner.next_count("the number of observed variables");
  std::vector<int> evidence(instance.variables(), -1);
  for (const LabelIndex index(instance.labels, evidence.size()); count > 0; --count) {
    const auto label = scanner.integer(scanner.next_word(), "a variable", INT64_MIN, INT64_MAX);
    const std::uint32_t v = index[label];
    if (v == LabelIndex::none) scanner.fail("the instance has no variable {}", label);
    const int state = scanner.next_int("its state", 0, graph->states()[v] - 1);
    if (evidence[v] >= 0 && evidence[v] != state) scanner.fail("variable {} has two states", label);
    evidence[v] = state;
  }
  if (!scanner.next_word().empty())
    scanner.fail("there is more than one sample of evidence, or more pairs than the count says");
  return evidence;
}

void write_uai(Output& out, const FactorGraph& graph, const Labels& /*labels*/) {
  out.print("MARKOV\n{}\n{}\n{}\n", graph.states().size(), fmt::join(graph.states(), " "),
            graph.factors());
  for (std::size_t factor = 0; factor < graph.factors(); ++factor)
    out.print("{} {}\n", graph.scope(factor).size(), fmt::join(graph.scope(factor), " "));
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    const std::vector<double> table = tabulated(graph, factor);
    out.print("\n{}\n{}\n", table.size(), fmt::join(table, " "));
  }
}

void write_fg(Output& out, const FactorGraph& graph, const Labels& labels) {
  const auto print = [&](std::span<const std::uint32_t> scope, const std::vector<double>& table) {
    out.print("\n{}\n", scope.size());
    for (std::size_t j = scope.size(); j-- > 0;)
      out.print("{} ", labels.names.empty() ? labels[scope[j]] : fmt::to_string(scope[j]));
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
