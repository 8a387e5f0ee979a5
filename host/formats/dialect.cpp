#include "host/formats/dialect.hpp"

#include <algorithm>
#include <span>

#include "cavity/text.hpp"

namespace cavity {
namespace {

constexpr std::size_t sampled_lines = 200;

using Line = std::pair<std::size_t, std::vector<std::string_view>>;

bool is_numbered(const Line& line, const Dialect& dialect) {
  return std::ranges::all_of(dialect.ends, [&](std::size_t end) {
    return end < line.second.size() ? to_integer(line.second[end]) && !is_padded(line.second[end])
                                    : end > 0;
  });
}

bool has_label(std::span<const Line> rows, const auto& matches) {
  return std::ranges::any_of(
      rows, [&](const Line& row) { return std::ranges::any_of(row.second, matches); });
}

/// As in `gene1,gene2`, unless the vertices too are called gene and a number.
bool numbers_its_columns(std::string_view a, std::string_view b, std::span<const Line> rows) {
  const std::string_view stem = a.substr(0, a.size() - 1);
  return a.size() > 1 && a.ends_with('1') && b == std::string(stem) + '2' && !to_real(a) &&
         !has_label(rows, [&](std::string_view cell) {
           return cell.starts_with(stem) && to_integer(cell.substr(stem.size()));
         });
}

/// On the first line of a CSV, this is a header even if vertices have these names.
bool is_usual_header(std::span<const std::string_view> names) {
  return names.size() > 1 && lower_case(names[0]) == "source" && lower_case(names[1]) == "target" &&
         (names.size() == 2 || !to_real(names[2]));
}

/// Columns are taken by name, if two are named as vertices are. `offset` is 1 if the rows start
/// with their own numbers.
bool read_header(std::span<const std::string_view> names, std::size_t offset,
                 std::span<const Line> rows, bool usual, Dialect& dialect) {
  if (names.size() < 2) return false;
  const bool named =
      usual || (std::ranges::count_if(names, names_vertices) >= 2 &&
                !has_label(rows, [&](std::string_view cell) { return cell == names[1]; }));
  if (!named && offset == 0 && !numbers_its_columns(names[0], names[1], rows)) return false;
  dialect.ends = {offset, offset + 1};
  dialect.weight = named ? SIZE_MAX : offset + 2;
  std::vector<std::size_t> ends;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = lower_case(names[i]);
    if (names_vertices(name) && name != "id" && name != "label" && name != "name")
      ends.push_back(offset + i);
    for (const char* known : {"weight", "w", "value", "coupling", "j"}) {
      if (name == known && (named || i > 1)) dialect.weight = offset + i;
    }
  }
  if (ends.size() >= 2) dialect.ends = {ends[0], ends[1]};
  return true;
}

/// pandas and R number their rows, under an empty name or, in R's quoted tables, under none.
bool read_header(std::span<const Line> lines, bool quoted, bool usual, Dialect& dialect) {
  const std::span<const std::string_view> names = lines.front().second;
  const std::span<const Line> rows = lines.subspan(1);
  const bool unnamed = names.front().empty();
  const bool one_short = quoted && !rows.empty() && rows[0].second.size() == names.size() + 1;
  return read_header(names.subspan(unnamed ? 1 : 0), unnamed || one_short ? 1 : 0, rows, usual,
                     dialect);
}

/// Whether the line before this one has its shape, and shares a vertex with the rest of the list.
bool follows_an_edge(std::span<const Line> lines, std::size_t index) {
  if (index == 0 || lines[index - 1].second.size() != lines[index].second.size()) return false;
  const std::vector<std::string_view>& before = lines[index - 1].second;
  return before.size() > 1 && has_label(lines.subspan(index), [&](std::string_view cell) {
           return !to_real(cell) && !cell.empty() && (cell == before[0] || cell == before[1]);
         });
}

/// Three or four edges with as many columns make a square too, but hardly a symmetric one.
bool is_matrix(std::span<const Line> rows, std::size_t offset) {
  if (rows.size() < 3 || rows[0].second.size() <= offset) return false;
  const std::size_t size = rows[0].second.size() - offset;
  if (size != rows.size() && size <= sampled_lines - 10) return false;
  for (std::size_t i = 0; i < std::min(rows.size(), size); ++i) {
    if (rows[i].second.size() != size + offset) return false;
    for (std::size_t j = 0; j <= i; ++j) {
      const std::optional<double> entry = to_real(rows[i].second[offset + j]);
      if (!entry || (size < 5 && entry != to_real(rows[j].second[offset + i]))) return false;
    }
  }
  return true;
}

/// Whether any line with quotes in it has a label that is not plainly a number.
bool quotes_a_name(Scanner& scanner, Cells& cells, const Dialect& dialect) {
  if (!scanner.has('"')) return false;
  bool found = false;
  while (!found && scanner.next_raw_line()) {
    const std::string_view line = scanner.rest();
    if (line.find('"') == std::string_view::npos) continue;
    if (line.starts_with(isolated_comment)) {
      found =
          !std::ranges::all_of(cells.split(line.substr(isolated_comment.size())), is_plain_integer);
    } else if (line.find_first_of("#%") != 0 && scanner.line_number() >= dialect.first_line) {
      const std::vector<std::string_view>& row = cells.split(line);
      found = std::ranges::any_of(dialect.ends, [&](std::size_t end) {
        return end < row.size() && !is_plain_integer(row[end]);
      });
    }
  }
  scanner.rewind();
  return found;
}

/// From the first lines of a file that anyone may have saved.
Dialect guess_dialect(Scanner& scanner, const Cells& cells, std::span<const Line> lines,
                      bool quoted, bool may_be_matrix) {
  Dialect dialect;
  auto first = lines.begin();
  for (auto line = lines.begin();
       line != lines.end() && line - lines.begin() < 10 && !is_numbered(*line, dialect); ++line) {
    const bool usual = line == lines.begin() && !cells.by_blanks() && is_usual_header(line->second);
    if (follows_an_edge(lines, line - lines.begin()) ||
        !read_header(std::span(line, lines.end()), quoted, usual, dialect))
      continue;
    may_be_matrix = may_be_matrix && !is_usual_header(line->second);
    first = line + 1;
    dialect.header_line = line->first;
    dialect.first_line = line->first + 1;
    break;
  }
  // Words above a list of numbers are its title. Above names, only a line of another shape is.
  const auto numbered = [&](const Line& line) { return is_numbered(line, dialect); };
  const auto numbers = std::find_if(first, lines.end(), numbered);
  const auto is_title = [&](const Line& line) {
    const auto& words = line.second;
    if (dialect.header_line > 0) return false;
    const bool other_shape = words.size() != lines.back().second.size();
    if (dialect.numbered)
      return other_shape || (!to_integer(words[0]) && (words.size() < 2 || !to_integer(words[1])));
    return (other_shape && words.size() < 2) || (dialect.weight == 2 && words.size() > 2 &&
                                                 !to_real(words[2]) && !words[2].starts_with('{'));
  };
  dialect.numbered = numbers != lines.end() &&
                     numbers - first <= std::min<std::ptrdiff_t>(5, lines.end() - numbers) &&
                     std::all_of(numbers, lines.end(), numbered);
  dialect.numbered = dialect.numbered && std::all_of(first, numbers, is_title);
  first = dialect.numbered
              ? numbers
              : std::find_if_not(first, lines.end() - (first == lines.end() ? 0 : 1), is_title);
  if (first != lines.end()) dialect.first_line = first->first;
  if (dialect.header_line == 0) dialect.header_line = dialect.first_line;
  dialect.numbered = dialect.numbered || lines.empty();
  if (may_be_matrix && is_matrix(std::span(first, lines.end()), dialect.ends[0])) {
    scanner.next_line();
    scanner.fail(
        "this looks like an adjacency matrix. Save it as a list of edges or as Matrix Market, or "
        "give --file-format edges if it is such a list");
  }
  return dialect;
}

}  // namespace

Dialect find_dialect(Scanner& scanner, Cells& cells, bool may_be_matrix) {
  const bool own = scanner.next_raw_line() && scanner.rest().starts_with(count_comment);
  scanner.rewind();
  bool quoted = false;
  std::vector<Line> lines;
  while (lines.size() < sampled_lines && scanner.next_line()) {
    quoted = scanner.rest().starts_with('"');
    lines.emplace_back(scanner.line_number(), cells.split(scanner.rest()));
    if (lines.back().second.empty()) lines.pop_back();
  }
  scanner.rewind();
  const auto numbered = [](const Line& line) { return is_numbered(line, {}); };
  Dialect dialect = own ? Dialect{.numbered = std::ranges::all_of(lines, numbered)}
                        : guess_dialect(scanner, cells, lines, quoted, may_be_matrix);
  dialect.numbered = dialect.numbered && !quotes_a_name(scanner, cells, dialect);
  return dialect;
}

}  // namespace cavity
