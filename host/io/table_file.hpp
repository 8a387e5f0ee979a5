// Tables of numbers, as editors, scripts and spreadsheets save them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cavity {

struct TableRow {
  std::string place;  ///< the file and the line, for messages
  std::vector<std::string> cells;

  /// Takes percentages, fractions and decimal commas. Throws InputError if the cell is no finite
  /// number.
  [[nodiscard]] double number(std::size_t column) const;
  /// Whether the cell is a word, and not even a damaged number.
  [[nodiscard]] bool is_label(std::size_t column) const;
};

struct Table {
  /// The last line of text before the numbers, in lower case.
  std::vector<std::string> header;
  /// Every such line, as it was written.
  std::vector<std::vector<std::string>> heading;
  std::vector<TableRow> rows;
};

/// Cells are separated by blanks, commas, colons, semicolons, tabs or bars. Where something else
/// separates them, a comma is a decimal mark. Empty rows and cells, comments and titles are
/// skipped. If rows may be `labeled`, a line that ends in two numbers is a row, whatever comes
/// first.
Table parse_table(const std::string& text, const std::string& name, bool labeled = false);

/// Throws InputError unless this is a UTF-8 file of at most `max_bytes`.
std::string read_text(const std::filesystem::path& file,
                      std::size_t max_bytes = std::size_t{16} << 20);

}  // namespace cavity
