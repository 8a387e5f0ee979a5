// Matrices as NumPy, Julia, pandas and spreadsheets save them.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "cavity/text.hpp"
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
  std::vector<std::string> labels;  ///< the word before each row's numbers, in lower case
};

bool names_a_sum(const std::string& word) { return word == "total" || word == "sum"; }

/// Words before and after the numbers are labels. A row or a column of sums is left out.
void add_row(const TableRow& row, bool ends_in_sum, Numbers& numbers) {
  std::size_t first = 0;
  std::size_t end = row.cells.size();
  while (first < end && row.is_label(first)) ++first;
  while (first < end && row.is_label(end - 1)) --end;
  const std::string label = first > 0 ? lower_case(row.cells[first - 1]) : "";
  if (first == end || names_a_sum(label)) return;
  numbers.places.push_back(row.place);
  numbers.labels.push_back(label);
  std::vector<double>& values = numbers.rows.emplace_back();
  for (; first + (ends_in_sum ? 1 : 0) < end; ++first) values.push_back(row.number(first));
}

/// If the header names the states in another order than the rows do, the names decide.
void match_columns(std::span<const std::string> header, Numbers& numbers) {
  const std::vector<std::string>& labels = numbers.labels;
  if (header.size() < labels.size()) return;
  header = header.last(labels.size());
  if (!std::ranges::is_permutation(header, labels) ||
      std::set(labels.begin(), labels.end()).size() < labels.size())
    return;
  for (auto& row : numbers.rows) {
    const std::vector<double> given = row;
    for (std::size_t y = 0; y < row.size(); ++y)
      row[y] = given[std::ranges::find(header, labels[y]) - header.begin()];
  }
}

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
    numbers.labels.erase(numbers.labels.begin());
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
  Table table = parse_table(without_brackets(read_text(file)), file.string(), true);
  const bool ends_in_sum = !table.header.empty() && names_a_sum(table.header.back());
  if (ends_in_sum) table.header.pop_back();
  Numbers numbers;
  for (const TableRow& row : table.rows) add_row(row, ends_in_sum, numbers);
  drop_numbering(numbers);
  check_entries(numbers.rows, file.string(), numbers.places);
  if (numbers.rows.front().size() != numbers.rows.size()) {
    throw InputError(fmt::format(
        "{}: the row has {} entries, but there are {} rows from here on; the matrix must be square",
        numbers.places.front(), numbers.rows.front().size(), numbers.rows.size()));
  }
  match_columns(table.header, numbers);
  return numbers;
}

}  // namespace

Matrix read_affinity(const std::filesystem::path& file) { return read_numbers(file).rows; }

Matrix read_matrix(const std::filesystem::path& file) {
  const Numbers numbers = read_numbers(file);
  return checked_kernel(numbers.rows, file.string(), numbers.places);
}

}  // namespace cavity
