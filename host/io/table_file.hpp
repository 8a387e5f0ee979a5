// Tables of numbers, as editors, scripts and spreadsheets save them.
#pragma once

#include <filesystem>
#include <vector>

namespace cavity {

struct NumberRow {
  std::size_t line = 0;
  std::vector<double> numbers;
};

/// Cells are separated by blanks, commas, colons, semicolons, tabs or bars. Where something else
/// separates them, a comma is a decimal mark. Empty rows and cells, comments, and lines of text
/// before the first numbers are skipped. Throws InputError, with the line, for any other text.
std::vector<NumberRow> read_number_table(const std::filesystem::path& file);

}  // namespace cavity
