#include "host/formats/cells.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "cavity/text.hpp"

namespace cavity {
namespace {

/// Blanks, unless the labels could have blanks in them.
char separator_of(std::string_view line) {
  std::string_view rest = line;
  const std::string_view first = take_word(rest);
  const std::string_view second = take_word(rest);
  // A decimal comma can only be in the last column.
  const bool parted = second.find(',') != std::string_view::npos && !take_word(rest).empty();
  if (to_integer(first) && to_real(second) && !parted) return ' ';
  // What is outside quotes and tuples, up to a dictionary or a comment.
  std::string outside;
  bool quoted = false;
  bool tuple = false;
  for (const char letter : line) {
    quoted = quoted != (letter == '"');
    if (quoted) continue;
    if (letter == '{' || (letter == ' ' && outside.ends_with(" #"))) break;
    tuple = letter == '(' || (tuple && letter != ')');
    if (!tuple) outside += letter;
  }
  for (const char separator : {'\t', ';', ',', '|'}) {
    if (outside.find(separator) != std::string::npos) return separator;
  }
  return ' ';
}

/// Whether a spreadsheet would run this label, were it not for its apostrophes.
bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
  return text.find_first_of("=+-@") == 0 && !parse_number(text);
}

}  // namespace

Cells::Cells(Scanner& scanner) : scanner_(scanner) {
  scanner.set_comments("#%");
  std::map<char, int> votes;
  for (int line = 0; line < 100 && scanner.next_line(); ++line) {
    const char separator = separator_of(scanner.rest());
    if (++votes[separator] >= votes[separator_]) separator_ = separator;
  }
  scanner.rewind();
}

std::string_view Cells::take_quoted(std::string_view& line) {
  std::size_t end = 1;
  bool doubled = false;
  while ((end = line.find('"', end)) != std::string_view::npos &&
         line.substr(end).starts_with("\"\"")) {
    doubled = true;
    end += 2;
  }
  if (end == std::string_view::npos) scanner_.fail("a quote is not closed on its line");
  const std::string_view cell = line.substr(1, end - 1);
  line.remove_prefix(std::min(line.size(), cell.size() + 2));
  take_plain(line);
  if (!doubled) return cell;
  std::string& text = unquoted_.emplace_back();
  for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
  return text;
}

std::string_view Cells::take_plain(std::string_view& line) const {
  // NetworkX names the vertices of a grid (0, 1).
  std::size_t end = line.starts_with('(') ? line.find(')') + 1 : 0;
  if (by_blanks()) {
    while (end < line.size() && !is_blank(line[end])) ++end;
  } else {
    while (end < line.size() && line[end] != separator_) ++end;
  }
  std::string_view cell = line.substr(0, end);
  line.remove_prefix(std::min(line.size(), end + 1));
  if (by_blanks()) return cell;
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  // A comment may follow a number. In a name such as `Room #1`, the sign is text.
  std::string_view rest = cell;
  const std::string_view first = take_word(rest);
  if (take_word(rest).starts_with('#') && to_real(first)) {
    line = {};
    return first;
  }
  return cell;
}

const std::vector<std::string_view>& Cells::split(std::string_view line) {
  cells_.clear();
  for (;;) {
    while (!line.empty() && is_blank(line.front()) && (by_blanks() || line.front() != separator_))
      line.remove_prefix(1);
    if (line.empty() || (line.front() == '#' && cells_.size() > 1)) break;
    // NetworkX ends a line with a dictionary.
    if (line.front() == '{' && cells_.size() == 2) {
      cells_.push_back(line);
      break;
    }
    std::string_view cell = line.front() == '"' ? take_quoted(line) : take_plain(line);
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
    cells_.push_back(cell);
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return cells_;
}

bool names_vertices(std::string_view word) {
  constexpr auto names = std::to_array<std::string_view>(
      {"source", "target",   "from",     "to",    "src",    "dst",        "dest",     "destination",
       "node",   "vertex",   "variable", "id",    "nodeid", "fromnodeid", "tonodeid", "fromnode",
       "tonode", "sourceid", "targetid", "nodea", "nodeb",  "name",       "label"});
  std::string bare = lower_case(word);
  std::erase_if(bare, [](char letter) { return letter == '_' || letter == ' '; });
  if (bare.ends_with('1') || bare.ends_with('2')) bare.pop_back();
  return std::ranges::count(names, bare) > 0;
}

std::string csv_text(const std::string& label, bool quote) {
  std::string text = looks_like_formula(label) ? "'" + label : label;
  std::string_view rest = text;
  const bool number_and_more = to_real(take_word(rest)) && !rest.empty();
  if (!quote && !text.empty() && text.front() != ' ' && text.back() != ' ' && !number_and_more &&
      text.find_first_of(",;|({\"\t\r\n#%") == std::string::npos)
    return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace cavity
