// Matrices as NumPy, Julia, pandas and spreadsheets save them.
#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "host/channel/tables.hpp"
#include "host/io/table_file.hpp"

namespace cavity {
namespace {

/// A printed array has brackets, and may have all its rows on one line.
std::string without_brackets(std::string text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '#') i = std::min(text.size(), text.find_first_of("\r\n", i));
    if (std::string_view("[]();").find(letter) == std::string_view::npos) continue;
    depth += static_cast<int>(letter == '[') - static_cast<int>(letter == ']');
    if (letter == ';' && depth == 0) continue;
    const std::size_t next = text.find_first_not_of(" \t,", i + 1);
    const bool ends_row = depth > 0 && (letter == ';' || letter == ']') && next < text.size() &&
                          std::string_view("\r\n]#").find(text[next]) == std::string_view::npos;
    text[i] = ends_row ? '\n' : ' ';
  }
  return text;
}

/// Whether these are the labels 0, 1, … or 1, 2, ….
bool counts_up(std::span<const double> labels) {
  const auto breaks = [](double a, double b) { return b != a + 1; };
  return labels.size() > 1 && (labels[0] == 0 || labels[0] == 1) &&
         std::ranges::adjacent_find(labels, breaks) == labels.end();
}

struct Numbers {
  Matrix rows;
  std::vector<std::string> places;
};

/// Leaves out a row and a column of state numbers, if the matrix is not square with them.
void drop_numbering(Numbers& numbers) {
  Matrix& rows = numbers.rows;
  const auto all_have = [&](std::size_t size) {
    return std::ranges::all_of(rows, [&](const auto& row) { return row.size() == size; });
  };
  if (rows.size() < 2 || all_have(rows.size())) return;
  if (rows.front().size() + 1 == rows.size() && counts_up(rows.front())) {
    rows.erase(rows.begin());
    numbers.places.erase(numbers.places.begin());
  }
  std::vector<double> first_column;
  for (const auto& row : rows) first_column.push_back(row.empty() ? -1 : row.front());
  const auto has_extra = [&](const auto& row) { return row.size() == rows.size() + 1; };
  if (!counts_up(first_column) || std::ranges::none_of(rows, has_extra)) return;
  for (auto& row : rows) row.erase(row.begin());
}

Numbers read_numbers(const std::filesystem::path& file) {
  if (file.extension() == ".npy") {
    throw InputError(
        fmt::format("{}: a matrix is read as text; save it with numpy.savetxt", file.string()));
  }
  Numbers numbers;
  for (const TableRow& row : parse_table(without_brackets(read_text(file)), file.string()).rows) {
    std::size_t column = 0;
    while (column + 1 < row.cells.size() && row.is_label(column)) ++column;
    numbers.places.push_back(row.place);
    std::vector<double>& values = numbers.rows.emplace_back();
    for (; column < row.cells.size(); ++column) values.push_back(row.number(column));
  }
  drop_numbering(numbers);
  check_entries(numbers.rows, file.string(), numbers.places);
  if (numbers.rows.front().size() != numbers.rows.size()) {
    throw InputError(
        fmt::format("{}: the row has {} entries, but there are {} rows; the matrix must be square",
                    numbers.places.front(), numbers.rows.front().size(), numbers.rows.size()));
  }
  return numbers;
}

}  // namespace

Matrix read_affinity(const std::filesystem::path& file) { return read_numbers(file).rows; }

Matrix read_matrix(const std::filesystem::path& file) {
  const Numbers numbers = read_numbers(file);
  return checked_kernel(numbers.rows, file.string(), numbers.places);
}

}  // namespace cavity
