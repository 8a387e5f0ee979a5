// Formats for constraints: DIMACS CNF with XOR lines, and MacKay's alist.
#include <fmt/ranges.h>

#include <algorithm>

#include "host/formats/formats.hpp"
#include "host/graph/structure.hpp"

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

bool has_repeat(std::span<const Literal> literals) {
  if (literals.size() > 16) {
    std::vector sorted(literals.begin(), literals.end());
    std::ranges::sort(sorted, {}, &Literal::variable);
    return std::ranges::adjacent_find(sorted, {}, &Literal::variable) != sorted.end();
  }
  return std::ranges::any_of(literals, [&](const Literal& literal) {
    return std::ranges::count(literals, literal.variable, &Literal::variable) > 1;
  });
}

class CnfReader {
 public:
  explicit CnfReader(Scanner& scanner) : scanner_(scanner) {}

  Instance read() {
    scanner_.set_comments("cC#");
    scanner_.next_line();
    const std::string mark = lower_case(scanner_.word());
    if (mark != "p" || lower_case(scanner_.word()) != "cnf")
      scanner_.fail("the header must be like 'p cnf 20 91'");
    const std::size_t variables = scanner_.vertex_count(scanner_.word());
    const std::size_t announced =
        scanner_.integer(scanner_.word(), "the number of clauses", 0, max_vertices);
    graph_ = FactorGraph(std::vector(variables, 2));
    // SATLIB ends its files with a line of '%' and one of '0'.
    for (std::string_view word = scanner_.next_word(); !word.empty() && word != "%";
         word = scanner_.next_word()) {
      if (literals_.empty() && word.find_first_of("xX") == 0) {
        kind_ = FactorKind::parity;
        word.remove_prefix(1);
      }
      const auto most = static_cast<std::int64_t>(variables);
      if (!word.empty()) add(scanner_.integer(word, "a literal", -most, most));
    }
    if (!literals_.empty()) scanner_.fail("the file ends before the 0 that closes a clause");
    // Some writers leave the XOR lines out of the count.
    if (clauses_ != announced) scanner_.check_count(listing_.entries, announced, "clauses");
    return {std::move(graph_), read_label_comments(scanner_, variables), {}, listing_};
  }

 private:
  void add(std::int64_t number) {
    if (number != 0) {
      literals_.push_back({static_cast<std::uint32_t>(std::abs(number) - 1), number < 0});
      return;
    }
    ++listing_.entries;
    clauses_ += kind_ == FactorKind::clause ? 1 : 0;
    const bool repeats = has_repeat(literals_);
    listing_.self_loops += repeats ? 1 : 0;
    if (!repeats || reduce(kind_, literals_)) graph_.add_constraint(kind_, literals_);
    literals_.clear();
    kind_ = FactorKind::clause;
  }

  Scanner& scanner_;
  FactorGraph graph_;
  Listing listing_;
  std::size_t clauses_ = 0;
  // Of the constraint being read.
  FactorKind kind_ = FactorKind::clause;
  std::vector<Literal> literals_;
};

using Lists = std::vector<std::vector<std::uint32_t>>;

/// Each list may be padded with zeros.
void read_lists(Scanner& scanner, Lists& lists, std::size_t most) {
  for (auto& list : lists) {
    for (std::uint32_t& entry : list) {
      std::int64_t number = 0;
      while (number == 0)
        number = scanner.next_integer("an index", 0, static_cast<std::int64_t>(most));
      entry = static_cast<std::uint32_t>(number - 1);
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
  std::size_t most = 0;
  for (const auto& list : lists) most = std::max(most, list.size());
  return most;
}

}  // namespace

Instance read_cnf(Scanner& scanner) { return CnfReader(scanner).read(); }

Instance read_alist(Scanner& scanner) {
  scanner.set_comments("#");
  Lists columns(scanner.next_count("the number of bits"));
  Lists rows(scanner.next_count("the number of checks"));
  if (columns.empty()) scanner.fail("there is no bit");
  const std::size_t column_most = scanner.next_count("the largest degree of a bit");
  const std::size_t row_most = scanner.next_count("the largest degree of a check");
  std::size_t entries = 0;
  for (const auto& [lists, most] : {std::pair{&columns, column_most}, {&rows, row_most}}) {
    for (auto& list : *lists) {
      list.resize(scanner.next_integer("a degree", 0, static_cast<std::int64_t>(most)));
      entries += list.size();
      if (entries > scanner.size())
        scanner.fail("the degrees are more than the file could hold; is it cut short?");
    }
  }
  read_lists(scanner, columns, rows.size());
  const Lists expected = transposed(columns, rows.size());
  FactorGraph graph(std::vector(columns.size(), 2));
  for (std::size_t check = 0; check < rows.size(); ++check) {
    Lists one{rows[check]};
    read_lists(scanner, one, columns.size());
    if (one[0] != expected[check])
      scanner.fail(fmt::format("check {} does not have the bits whose lists name it", check + 1));
    // An even sum is an odd one with a literal negated.
    std::vector<Literal> literals;
    for (const std::uint32_t bit : one[0]) literals.push_back({bit, literals.empty()});
    if (!literals.empty()) graph.add_constraint(FactorKind::parity, literals);
  }
  for (std::string_view word = scanner.next_word(); !word.empty(); word = scanner.next_word()) {
    if (word != "0") scanner.fail("there is more after the last check");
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
      for (const std::uint32_t variable : graph.scope(factor)) {
        out.print("{}{} ", graph.negated(socket++) != opposite ? "-" : "", variable + 1);
      }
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
