#include "host/io/formats/edge_columns.hpp"

#include "host/io/text.hpp"

namespace cavity {
namespace {

constexpr std::size_t longest_heading = 10;

/// Whether `list` has this name, in any letter case, and as in `FromNodeId` too.
bool is_among(std::string_view name, std::string_view list) {
  std::string word = lower_case(name);
  std::erase_if(word, [](char letter) { return letter == '_' || letter == ' ' || letter == ':'; });
  for (const std::string extra : {"id", "name", "node"}) {
    if (word != extra && word.ends_with(extra)) word.resize(word.size() - extra.size());
  }
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

/// Its first two cells are both numbers, or one is a name that is like those below.
bool is_surely_an_edge(const Cells& cells, std::span<const Line> below) {
  const auto recurs = [&](auto cell) { return !stem_of(cell).empty() && resembles(cell, below); };
  if (cells.size() < 2) return to_real(cells[0]) && !below.empty() && below[0].cells.size() < 2;
  return (to_real(cells[0]) && to_real(cells[1])) || recurs(cells[0]) || recurs(cells[1]);
}

bool is_header(const Line& line, std::span<const Line> below, char separator) {
  const Cells& names = line.cells;
  const auto is_number = [](std::string_view cell) { return to_real(cell).has_value(); };
  if (names.size() < 2) return false;
  if (separator != ' ' && is_among(names[0], " source ") && is_among(names[1], " target "))
    return !is_number(names.back());
  if (below.empty()) return false;
  // pandas leaves the name of its row numbers empty, and numbers columns that have no names.
  if (names[0].empty()) return !below[0].cells[0].empty() || names_vertex(names[1]);
  if (names[0] == "0" && names[1] == "1")
    return std::ranges::none_of(below, [&](auto& row) { return is_number(row.cells[0]); });
  if (std::ranges::any_of(names, is_number)) return false;
  // Words above numbers are their names. But two words above a name may be two more.
  const auto is_named = [&](const Line& row) {
    return row.cells.size() - names.size() <= (line.quoted ? 1U : 0U) &&
           is_number(row.cells.back()) && (names.size() > 2 || is_number(row.cells[0]));
  };
  const auto repeats = [&](const Line& row) { return std::ranges::count(row.cells, names[1]) > 0; };
  const bool fits = separator != ' ' || names.size() <= below.back().cells.size();
  return std::ranges::all_of(below, is_named) ||
         (fits && std::ranges::count_if(names, names_vertex) > 1 &&
          std::ranges::none_of(below, repeats)) ||
         (names[0].ends_with('1') && stem_of(names[0]) == stem_of(names[1]) &&
          !resembles(names[0], below));
}

using Columns = std::vector<std::size_t>;

std::string describe(const EdgeColumns& columns, std::size_t i) {
  const std::string_view name = i < columns.header.size() ? columns.header[i] : "";
  return name.empty() ? fmt::to_string(i + 1) : fmt::format("{} '{:.40}'", i + 1, name);
}

Columns take_given(EdgeColumns& columns, std::span<const std::string> given) {
  Columns found;
  for (const std::string& name : given) {
    const std::size_t place = std::ranges::find(columns.header, name) - columns.header.begin();
    const auto number = to_integer(name).value_or(place < columns.header.size() ? place + 1 : 0);
    if (number == 0 && columns.examples.back().starts_with('{')) columns.key = name;
    found.push_back(columns.key.empty() ? number - 1 : 2);
    if (found.back() >= columns.examples.size() || std::ranges::count(found, found.back()) > 1)
      columns.refuse(fmt::format("there is no column '{}' to take", name));
  }
  return found;
}

/// The ends, and then any weight. Nothing if the names leave a doubt.
Columns take_known(Cells names, const Cells& examples) {
  const bool headless = names.empty();
  const bool paired = std::ranges::count_if(names, names_vertex) > 1;
  const bool has_weight = std::ranges::count(names, "weight", lower_case) > 0;
  names.resize(examples.size());
  Columns ends;
  Columns weights;
  Columns unknown;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names.size() > 2 && (headless ? examples[i].empty() : i == 0 && names[0].empty())) continue;
    if (paired && names_vertex(names[i]) && (ends.size() < 2 || !names_weight(names[i]))) {
      ends.push_back(i);
    } else if (names_weight(names[i])) {
      if (!has_weight || lower_case(names[i]) == "weight") weights.push_back(i);
    } else if (names.size() == 2 || !names_no_weight(names[i])) {
      unknown.push_back(i);
    }
  }
  if (!paired) ends.swap(unknown);
  // Names that differ only by a number, as V1, V2 and V3 do, say no more than their order.
  const auto like_first = [&](auto i) { return stem_of(names[i]) == stem_of(names[ends[0]]); };
  if (ends.size() == 3 && weights.empty() && std::ranges::all_of(ends, like_first)) return ends;
  const auto may_weigh = [&](std::size_t i) { return weights.empty() && to_real(examples[i]); };
  if (ends.size() != 2 || std::ranges::any_of(unknown, may_weigh)) return {};
  ends.insert(ends.end(), weights.begin(), weights.end());
  return ends;
}

}  // namespace

bool names_vertex(std::string_view name) {
  constexpr auto list = " source target from to src dst dest destination node vertex u v w i j ";
  return is_among(name.substr(0, name.find_last_not_of("0123456789") + 1), list);
}

bool names_weight(std::string_view name) {
  return is_among(name,
                  " weight weights edgeweight w wij value coupling j jij sign strength score ");
}

bool names_no_weight(std::string_view name) {
  return is_among(name, " time timestamp t date year id key index unnamed0 label name type color ");
}

void EdgeColumns::find_header(Table& table, std::span<const std::string> given) {
  std::size_t titles = 0;
  for (std::size_t i = 0; i < std::min(table.rows.size(), longest_heading); ++i) {
    const Cells& cells = table.rows[i].cells;
    const std::span<const Line> below = table.rows.subspan(i + 1);
    const auto named = std::ranges::find_first_of(given, cells);
    if ((named != given.end() && !to_real(*named)) ||
        is_header(table.rows[i], below, table.separator)) {
      header = cells;
      titles = i + 1;
      // R gives its row numbers no name at all.
      if (!below.empty() && table.rows[i].quoted && below[0].quoted &&
          below[0].cells.size() == cells.size() + 1)
        header.emplace(header.begin());
      break;
    }
    if (below.empty() || is_surely_an_edge(cells, below)) break;
    // Among names, a line that only lacks a weight, or only has one, is a faulty edge.
    const Cells& last = below.back().cells;
    const bool faulty =
        !to_real(last[0]) && (cells.size() == 2 || (cells.size() == 3 && to_real(cells[2])));
    if (titles == i && !faulty && (cells.size() == 1 || cells.size() != last.size())) ++titles;
  }
  table.take_heading(titles);
}

void EdgeColumns::choose(std::span<const Line> rows, std::span<const std::string> given) {
  examples.resize(std::max({header.size(), rows[0].cells.size(), std::size_t{2}}));
  for (const Line& row : rows) {
    for (std::size_t i = 0; i < std::min(examples.size(), row.cells.size()); ++i)
      examples[i] = examples[i].empty() ? row.cells[i] : examples[i];
  }
  scanner.line = rows[0].number;
  // There is no telling which column lacks a name.
  if (!header.empty() && examples.size() > header.size()) {
    header.assign(examples.size(), "");
    if (given.empty()) refuse("this row has more cells than the header has names");
  }
  const Columns found = given.empty() ? take_known(header, examples) : take_given(*this, given);
  if (found.size() < 2 || found.size() > 3)
    refuse("which columns make an edge, and is one a weight? (A matrix needs .mtx or .alist.)");
  ends = {found[0], found[1]};
  if (found.size() == 3) weight = found[2];
  for (std::size_t i = 0; i < examples.size(); ++i) {
    const std::string column = describe(*this, i);
    const bool has_numbers = !examples[i].empty() && examples[i][0] != '{';
    if (i == weight && has_numbers) scanner.note("weights from column {}", column);
    if (std::ranges::count(found, i) == 0) scanner.note("column {} is not used", column);
  }
}

void EdgeColumns::refuse(std::string_view cause) const {
  std::string list;
  for (std::size_t i = 0; i < std::min<std::size_t>(examples.size(), 12); ++i)
    list += fmt::format("{} {} ({:.40})", i > 0 ? "," : "", describe(*this, i), examples[i]);
  scanner.fail("{}\nIts columns are{}. Give the vertices and any weight: `graph-columns` A,B[,W]",
               cause, list);
}

}  // namespace cavity
