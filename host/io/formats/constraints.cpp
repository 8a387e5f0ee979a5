// Formats for constraints: DIMACS CNF with XOR lines, and MacKay's alist.
#include <map>
#include <set>

#include "host/io/formats/formats.hpp"

namespace cavity {
namespace {

/// Leaves each variable in at most once: x ∨ x = x, and x ⊕ x = 0. False if the constraint always
/// holds, as x ∨ ¬x does.
bool reduce(FactorKind kind, std::vector<Literal>& literals) {
  std::ranges::stable_sort(literals, {}, &Literal::variable);
  std::vector<Literal> kept;
  bool flipped = false;
  for (const Literal& literal : literals) {
    if (kept.empty() || kept.back().variable != literal.variable) {
      kept.push_back(literal);
    } else if (kind == FactorKind::parity) {
      flipped = flipped != (kept.back().negated != literal.negated);
      kept.pop_back();
    } else if (kept.back().negated != literal.negated) {
      return false;
    }
  }
  literals = kept;
  if (flipped && !literals.empty()) literals.front().negated = !literals.front().negated;
  return !flipped || !literals.empty();
}

/// A long constraint is sorted either way, which is quicker than comparing all its pairs.
bool may_repeat(const std::vector<Literal>& literals) {
  const auto uses = [&](auto one) { return std::ranges::count(literals, one, &Literal::variable); };
  return literals.size() > 16 ||
         std::ranges::any_of(literals, [&](auto one) { return uses(one.variable) > 1; });
}

using Weights = std::map<std::uint32_t, std::array<double, 2>>;

void read_weight(Scanner& scanner, std::string_view word, std::int64_t most, Weights& weights) {
  const std::int64_t literal = scanner.integer(word, "a literal", -most, most);
  const double weight = to_fraction(scanner.word()).value_or(-1);
  if (literal == 0 || weight < 0) scanner.fail("this needs a literal and a weight from 0 up");
  auto& pair = weights.try_emplace(std::abs(literal) - 1, std::array{-1.0, -1.0}).first->second;
  if (std::exchange(pair[static_cast<int>(literal > 0)], weight) >= 0)
    scanner.fail("this literal has a weight already");
}

/// Model counters keep the weights of literals, and the variables to project on, in comments.
void read_directives(Scanner& scanner, FactorGraph& graph) {
  const std::int64_t most = std::ssize(graph.states());
  Weights weights;
  std::set<std::int64_t> shown;
  std::size_t show_line = 0;
  const char* last = scanner.text().data() + (scanner.text().rfind('c') + 1);
  for (scanner.rewind(); scanner.next_line() && scanner.rest().data() <= last;) {
    if (scanner.word() != "c") continue;
    std::string key(scanner.word());
    if (key == "p") key += scanner.word();
    std::string_view word = scanner.word();
    if (key == "pweight") read_weight(scanner, word, most, weights);
    if (key == "weights" && to_real(word)) scanner.fail("give these as 'c p weight LITERAL W'");
    if ((key != "pshow" && key != "ind") || !to_integer(word)) continue;
    for (show_line = scanner.line; !word.empty() && word != "0"; word = scanner.word())
      shown.insert(scanner.integer(word, "a variable", 1, most));
  }
  if (show_line > 0 && std::ssize(shown) < most) {
    scanner.line = show_line;
    scanner.fail("a projection is not computed. Remove this line to sum over all the variables");
  }
  for (const auto& [variable, pair] : weights) {
    if (std::ranges::min(pair) < 0)
      scanner.fail("give both {0} and -{0} a weight, or neither", variable + 1);
    graph.add_table({&variable, 1}, pair);
  }
  if (!weights.empty()) scanner.note("the literals have weights from 'c p weight'");
}

using Lists = std::vector<std::vector<std::uint32_t>>;

/// Each list may be padded with zeros.
void read_lists(Scanner& scanner, std::span<Lists::value_type> lists, std::size_t most) {
  for (auto& list : lists) {
    for (std::uint32_t& entry : list) {
      while (entry == 0) entry = scanner.next_int("an index", 0, most);
      --entry;
    }
    std::ranges::sort(list);
    if (std::ranges::adjacent_find(list) != list.end()) scanner.fail("an index is listed twice");
  }
}

Lists transposed(const Lists& lists, std::size_t size) {
  Lists others(size);
  for (std::uint32_t i = 0; i < lists.size(); ++i) {
    for (const std::uint32_t entry : lists[i]) others[entry].push_back(i);
  }
  return others;
}

std::size_t longest(const Lists& lists) {
  return lists.empty() ? 0 : std::ranges::max_element(lists, {}, std::ranges::size)->size();
}

}  // namespace

Instance read_cnf(Scanner& scanner) {
  scanner.rewind("cC#");
  scanner.next_line();
  if (lower_case(scanner.word()) != "p" || lower_case(take_word(scanner.rest())) != "cnf")
    scanner.fail("the header must be like 'p cnf 20 91'");
  FactorGraph graph(std::vector(scanner.vertex_count(), 2));
  const std::int64_t most = std::ssize(graph.states());
  const auto announced = scanner.integer(scanner.word(), "the number of clauses", 0, max_vertices);
  Listing listing;
  std::int64_t clauses = 0;
  std::vector<Literal> literals;
  // SATLIB ends its files with a line of '%' and one of '0'.
  for (auto word = scanner.next_word(); !word.empty() && word != "%"; word = scanner.next_word()) {
    const auto kind = word[0] == 'x' || word[0] == 'X' ? FactorKind::parity : FactorKind::clause;
    if (kind == FactorKind::parity) word = word.size() > 1 ? word.substr(1) : scanner.next_word();
    for (literals.clear();; word = scanner.next_word()) {
      if (word.empty()) scanner.fail("the file ends before the 0 that closes a clause");
      const std::int64_t number = scanner.integer(word, "a literal", -most, most);
      if (number == 0) break;
      literals.push_back({static_cast<std::uint32_t>(std::abs(number) - 1), number < 0});
    }
    ++listing.entries;
    clauses += kind == FactorKind::clause ? 1 : 0;
    const std::size_t listed = literals.size();
    const bool binds = !may_repeat(literals) || reduce(kind, literals);
    listing.self_loops += !binds || literals.size() < listed ? 1 : 0;
    if (binds) graph.add_constraint(kind, literals);
  }
  // Some writers leave the XOR lines out of the count.
  if (clauses != announced) scanner.check_count(listing.entries, announced, "clauses");
  read_directives(scanner, graph);
  return {std::move(graph), read_label_comments(scanner, most), {}, listing};
}

Instance read_alist(Scanner& scanner, FileFormat format) {
  scanner.rewind("#");
  Lists columns(scanner.next_count("the number of bits"));
  Lists rows(scanner.next_count("the number of checks"));
  if (format == FileFormat::automatic && columns.size() < rows.size())
    scanner.fail("are the checks first? Give `file-format` alist-checks-first, or else alist");
  const std::size_t column_most = scanner.next_count("the largest degree of a bit");
  const std::size_t row_most = scanner.next_count("the largest degree of a check");
  std::size_t entries = 0;
  for (const auto& [lists, most] : {std::pair{&columns, column_most}, {&rows, row_most}}) {
    for (auto& list : *lists) {
      list.resize(scanner.next_int("a degree", 0, most));
      entries += list.size();
      if (entries > scanner.text().size())
        scanner.fail("the degrees are more than the file could hold; is it cut short?");
    }
  }
  read_lists(scanner, columns, rows.size());
  const Lists expected = transposed(columns, rows.size());
  for (std::size_t check = 0; check < rows.size(); ++check) {
    read_lists(scanner, std::span(rows).subspan(check, 1), columns.size());
    if (rows[check] != expected[check])
      scanner.fail("check {} does not have the bits whose lists name it", check + 1);
  }
  for (std::string_view word = scanner.next_word(); !word.empty(); word = scanner.next_word()) {
    if (word != "0") scanner.fail("there is more after the last check");
  }
  if (format == FileFormat::alist_checks_first) std::swap(columns, rows);
  if (columns.empty()) scanner.fail("there is no bit");
  FactorGraph graph(std::vector(columns.size(), 2));
  for (const auto& bits : rows) {
    // An even sum is an odd one with a literal negated.
    std::vector<Literal> literals(bits.size());
    for (std::size_t j = 0; j < bits.size(); ++j) literals[j] = {bits[j], j == 0};
    if (!literals.empty()) graph.add_constraint(FactorKind::parity, literals);
  }
  return {std::move(graph), {.first = 1}, {}, {.entries = std::ssize(rows)}};
}

void write_cnf(Output& out, const FactorGraph& graph, const Labels& labels) {
  std::size_t lines = 0;
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    if (graph.kind(factor) == FactorKind::table)
      throw InputError("CNF cannot hold a table; write .uai or .fg");
    lines += graph.kind(factor) == FactorKind::nae ? 2 : 1;
  }
  write_label_comments(out, 'c', labels, graph.states().size());
  out.print("p cnf {} {}\n", graph.states().size(), lines);
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    // Not all equal is a clause and its opposite.
    for (const bool opposite : {false, true}) {
      if (opposite && graph.kind(factor) != FactorKind::nae) break;
      if (graph.kind(factor) == FactorKind::parity) out.print("x");
      std::size_t socket = graph.first_socket(factor);
      for (const std::uint32_t variable : graph.scope(factor))
        out.print("{}{} ", graph.negated(socket++) != opposite ? "-" : "", variable + 1);
      out.print("0\n");
    }
  }
}

void write_alist(Output& out, const FactorGraph& graph, const Labels& /*labels*/) {
  Lists rows;
  for (std::size_t factor = 0; factor < graph.factors(); ++factor) {
    const std::span<const std::uint32_t> scope = graph.scope(factor);
    if (graph.kind(factor) != FactorKind::parity ||
        !holds(graph, factor, std::vector(scope.size(), 0))) {
      throw InputError("alist holds only parity checks with an even sum; write .cnf, .uai or .fg");
    }
    rows.emplace_back(scope.begin(), scope.end());
  }
  const std::array sides{transposed(rows, graph.states().size()), rows};
  out.print("{} {}\n{} {}\n", sides[0].size(), rows.size(), longest(sides[0]), longest(rows));
  for (const Lists& lists : sides) {
    for (const auto& list : lists) out.print("{} ", list.size());
    out.print("\n");
  }
  for (const Lists& lists : sides) {
    const std::size_t width = longest(lists);
    for (const auto& list : lists) {
      for (std::size_t j = 0; j < width; ++j)
        out.print("{}{}", j > 0 ? " " : "", j < list.size() ? list[j] + 1 : 0);
      out.print("\n");
    }
  }
}

}  // namespace cavity
