#include "host/io/formats/table.hpp"

#include <fmt/ranges.h>

#include "host/io/text.hpp"

namespace cavity {
namespace {

constexpr std::size_t sampled_lines = 200;
constexpr std::size_t npos = std::string_view::npos;

/// What a line has outside quotes and tuples, up to a dictionary or a comment. If it ends within a
/// quoted cell, this ends in a line break.
std::string bare(std::string_view line) {
  std::string outside;
  char until = 0;
  for (const char letter : line) {
    const bool starts_cell = outside.empty() || std::isalnum(outside.back() & 0xFF) == 0;
    if (until != 0) {
      if (letter == until) until = 0;
    } else if (letter == '{' || (letter == ' ' && outside.ends_with(" #"))) {
      break;
    } else if (starts_cell && (letter == '"' || letter == '(')) {
      until = letter == '(' ? ')' : '"';
      outside += '_';
    } else {
      outside += letter;
    }
  }
  return until == '"' ? outside + '\n' : outside;
}

char separator_of(std::string_view line, bool labels, char above) {
  const std::string text = bare(line);
  Cells words = split(text, " \t");
  std::erase(words, "");
  const auto is_number = [](std::string_view word) { return to_real(word) && word.back() != ','; };
  // Between blanks, a comma in a number is a decimal mark. But a vertex has none.
  const bool spaced = words.size() > 1 && is_number(words.back()) &&
                      (is_number(words.end()[-2]) || (labels && words.size() > 2)) &&
                      (!labels || text.find_first_of(",;|") >= text.rfind(words.back()));
  // Tabs part numbers as blanks do, unless a header or an empty cell shows that they count.
  const bool tabs_count = !std::ranges::all_of(words, is_number) || text.starts_with('\t');
  for (const char separator : std::string_view(labels ? "\t;,|" : ";:|,")) {
    if (spaced && (!labels || separator != above) && (separator != '\t' || !tabs_count)) continue;
    if (text.find(separator) != npos) return separator;
  }
  return ' ';
}

}  // namespace

Table::Table(Scanner& scanner, Of contents)
    : has_quotes(scanner.text().find('"') != npos), scanner_(scanner), contents_(contents) {
  std::array<int, 128> votes{};
  char above = ' ';
  for (std::size_t count = 0; count < sampled_lines && next_line(); count += at_comment() ? 0 : 1) {
    if (at_comment()) continue;
    above = separator_of(scanner.whole_line(), contents == Of::labels, above);
    if (++votes.at(above) >= votes.at(separator)) separator = above;
  }
  for (scanner.rewind(); (contents == Of::numbers || sample_.size() < sampled_lines) && next_row();)
    sample_.push_back({scanner.line, cells, line_[0] == '"'});
  rows = sample_;
  scanner.rewind();
}

bool Table::next_row() {
  while (next_line()) {
    if (!at_comment() && !split().empty() && (rows.empty() || scanner_.line >= rows[0].number))
      return true;
  }
  return false;
}

bool Table::next_line() {
  if (!scanner_.next_line()) return false;
  line_ = scanner_.rest();
  if (!has_quotes || (at_comment() && !line_.starts_with(isolated_comment)) ||
      std::ranges::count(line_, '"') % 2 == 0)
    return true;
  // An open quote goes on until the quotes are even again.
  for (bool open = bare(line_).ends_with('\n'); open;) {
    const std::string_view more = scanner_.extend_line();
    open = more.data() != nullptr && std::ranges::count(more, '"') % 2 == 0;
  }
  line_ = scanner_.rest();
  return true;
}

std::string_view Table::take_quoted(std::string_view& line) {
  std::size_t end = 1;
  while ((end = line.find('"', end)) != npos && line.substr(end).starts_with("\"\"")) end += 2;
  if (end == npos) scanner_.fail("a quote is not closed");
  const std::string_view cell = line.substr(1, end - 1);
  line.remove_prefix(end + 1);
  const std::string_view after = take_plain(line);
  if (after.starts_with('#')) line = {};
  if (!after.empty() && after[0] != '#') scanner_.fail("a cell goes on after its closing quote");
  if (cell.find('"') == npos) return cell;
  std::string& text = unquoted_.emplace_back();
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
  return text;
}

std::string_view Table::take_plain(std::string_view& line) const {
  // NetworkX names the vertices of a grid (0, 1).
  std::size_t end = line.starts_with('(') ? line.find(')') + 1 : 0;
  while (end < line.size() && (separator == ' ' ? !is_blank(line[end]) : line[end] != separator))
    ++end;
  std::string_view cell = line.substr(0, end);
  line.remove_prefix(std::min(line.size(), end + 1));
  if (separator == ' ') return cell;
  cell = trimmed(cell);
  if (std::ranges::count(cell, '#') == 0) return cell;
  // A comment may follow a number. In a name such as `Room #1`, the sign is text.
  std::string_view rest = cell;
  const std::string_view first = take_word(rest);
  if (!take_word(rest).starts_with('#') || !to_real(first)) return cell;
  line = {};
  return first;
}

const Cells& Table::split(std::string_view line) {
  cells.clear();
  if (contents_ == Of::numbers) line = line.substr(0, line.find('#'));
  for (;;) {
    while (!line.empty() && is_blank(line[0]) && (separator == ' ' || line[0] != separator))
      line.remove_prefix(1);
    // NetworkX ends a line with a dictionary.
    if (line.starts_with('{') && cells.size() == 2) cells.push_back(std::exchange(line, {}));
    if (line.empty() || (line[0] == '#' && cells.size() > 1)) break;
    std::string_view cell = line[0] == '"' ? take_quoted(line) : take_plain(line);
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
    if (contents_ == Of::labels) {
      cells.push_back(cell);
      continue;
    }
    for (std::string_view word : cavity::split(cell, " \t;:|")) {
      if (word.ends_with(',')) word.remove_suffix(1);
      if (!word.empty()) cells.push_back(word);
    }
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::span<const Line> Table::take_heading(std::size_t count) {
  for (const Line& line : rows.first(count))
    scanner_.note("line {} is a heading ({:.40})", line.number,
                  fmt::to_string(fmt::join(line.cells, " ")));
  return std::exchange(rows, rows.subspan(count)).first(count);
}

// A title may have a number in it, but a first row with one bad cell or with a label is no title.
std::span<const Line> Table::take_heading() {
  const auto is_row = [](const Line& line) {
    const auto is_number = [](std::string_view cell) { return to_fraction(cell).has_value(); };
    const auto twice = 2 * std::ranges::count_if(line.cells, is_number) + is_number(line.cells[0]);
    return twice > std::ssize(line.cells) ||
           (twice > 3 && is_number(line.cells.back()) && is_number(line.cells.end()[-2]));
  };
  return take_heading(std::ranges::find_if(rows, is_row) - rows.begin());
}

double number(const Scanner& scanner, std::string_view cell) {
  if (const std::optional<double> value = to_fraction(cell)) return *value;
  scanner.fail("'{:.40}' is not a finite number", cell);
}

std::optional<double> to_fraction(std::string_view cell) {
  const std::size_t bar = cell.find_first_of("/%");
  const std::string_view sign = cell.substr(std::min(bar, cell.size()));
  const std::optional<double> above = to_real(cell.substr(0, bar));
  std::optional<double> below = sign.empty() ? 1 : 100;
  if (!sign.empty() && sign != "%") below = to_real(sign.substr(sign.starts_with("//") ? 2 : 1));
  if (!above || !below || !std::isfinite(*above / *below)) return std::nullopt;
  return *above / *below;
}

std::string stem_of(std::string_view cell) {
  std::string letters(to_real(cell) ? "" : cell);
  return std::erase_if(letters, is_digit) > 0 ? letters + '#' : letters;
}

bool resembles(std::string_view cell, std::span<const Line> rows) {
  const auto same = [&](auto other) { return !other.empty() && stem_of(other) == stem_of(cell); };
  return std::ranges::any_of(rows, [&](auto& row) { return std::ranges::any_of(row.cells, same); });
}

bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("' \t\r\n")));
  return text.find_first_of("=+-@") == 0 && !parse_number(text);
}

}  // namespace cavity
