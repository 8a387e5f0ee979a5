#include "host/io/table_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

#include "cavity/errors.hpp"
#include "cavity/text.hpp"

namespace cavity {
namespace {

std::vector<std::string_view> cells_of(std::string_view line, std::string_view separators) {
  std::vector<std::string_view> cells = split(line, separators);
  std::erase(cells, "");
  return cells;
}

/// A comma that touches a blank, or that has no other separator beside it, is a separator itself.
std::vector<std::string_view> cells_of(std::string_view line) {
  const std::vector<std::string_view> cells = cells_of(line, " \t;:|\"");
  const bool decimal_commas =
      cells.size() > 1 && std::ranges::all_of(cells, [](std::string_view cell) {
        return std::ranges::count(cell, ',') <= 1 && (cell == "," || !cell.starts_with(','));
      });
  if (!decimal_commas) return cells_of(line, " \t;:|\",");
  std::vector<std::string_view> kept;
  for (std::string_view cell : cells) {
    if (cell.ends_with(',')) cell.remove_suffix(1);
    if (!cell.empty()) kept.push_back(cell);
  }
  return kept;
}

std::optional<double> parse_cell(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  // Julia writes a fraction as 1//3.
  if (const std::size_t bar = text.find('/'); bar != std::string::npos) {
    const std::optional<double> above = parse_number(text.substr(0, bar));
    const std::optional<double> below =
        parse_number(text.substr(bar + (text[bar + 1] == '/' ? 2 : 1)));
    if (!above || !below || !std::isfinite(*above / *below)) return std::nullopt;
    return *above / *below;
  }
  const bool percent = text.ends_with('%');
  if (percent) text.pop_back();
  const std::optional<double> number = parse_number(text);
  return number && percent ? *number / 100 : number;
}

}  // namespace

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes) {
  std::ifstream in(file, std::ios::binary);
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(file, no_size);
  const auto refuse_size = [&] {
    throw InputError(
        fmt::format("{}: the file may have at most {} MB", file.string(), max_bytes >> 20));
  };
  if (!no_size && size > max_bytes) refuse_size();
  std::string text;
  // A pipe has no size, so it is read in growing pieces.
  for (std::size_t piece = no_size ? 1 << 20 : size + 1; in; piece = text.size()) {
    const std::size_t done = text.size();
    text.resize(done + piece);
    text.resize(done + in.read(&text[done], static_cast<std::streamsize>(piece)).gcount());
    if (text.size() > max_bytes) refuse_size();
  }
  if (!in.is_open() || in.bad()) throw InputError(fmt::format("{}: cannot be read", file.string()));
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{}: this is not UTF-8 text; unpack it, or save it as CSV UTF-8",
                                 file.string()));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

bool TableRow::is_label(std::size_t column) const {
  const std::string word = lower_case(cells.at(column));
  return word.find_first_of("0123456789+-.") != 0 && word != "nan" && word != "inf" &&
         (column == 0 || (word != "na" && word != "n/a"));
}

double TableRow::number(std::size_t column) const {
  const std::optional<double> value = parse_cell(cells.at(column));
  if (!value) {
    throw InputError(
        fmt::format("{}: '{}' is not a finite number", place, cells[column].substr(0, 40)));
  }
  return *value;
}

Table parse_table(const std::string& text, const std::string& name, bool labeled) {
  Table table;
  std::size_t number = 0;
  const char* line_end = text.find('\n') == std::string::npos ? "\r" : "\n";
  for (const std::string_view line : split(text, line_end)) {
    ++number;
    const std::vector<std::string_view> cells = cells_of(line.substr(0, line.find('#')));
    if (cells.empty()) continue;
    // A title may have a number in it, but a first row with one bad cell is no title.
    const auto numbers = std::ranges::count_if(
        cells, [](std::string_view cell) { return parse_cell(cell).has_value(); });
    const bool half = 2 * numbers == std::ssize(cells) && parse_cell(cells.front());
    const bool ends_in_numbers =
        labeled && numbers > 1 && parse_cell(cells.back()) && parse_cell(cells[cells.size() - 2]);
    if (!table.rows.empty() || 2 * numbers > std::ssize(cells) || half || ends_in_numbers) {
      table.rows.push_back(
          {fmt::format("{}, line {}", name, number), {cells.begin(), cells.end()}});
    } else {
      table.heading.emplace_back(cells.begin(), cells.end());
      table.header.clear();
      std::ranges::transform(cells, std::back_inserter(table.header), lower_case);
    }
  }
  return table;
}

}  // namespace cavity
