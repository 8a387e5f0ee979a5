// Matrices as NumPy, Julia, pandas and spreadsheets save them.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "cavity/errors.hpp"
#include "cavity/model.hpp"
#include "cavity/text.hpp"
#include "host/channel/tables.hpp"
#include "host/io/table_file.hpp"

namespace cavity {
namespace {

/// A printed array has brackets, and may have all its rows on one line.
std::string without_brackets(std::string text) {
  // A word processor's minus sign must not make a word of a number.
  boost::replace_all(text, "−", "-");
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

using Words = std::vector<std::string>;

struct Numbers {
  Matrix rows;
  std::vector<std::string> places;
  std::vector<Words> labels;  ///< before each row's numbers
};

bool names_a_sum(const std::string& word) {
  return lower_case(word) == "total" || lower_case(word) == "sum";
}

/// Words before and after the numbers are labels. A row or a column of sums is left out.
void add_row(const TableRow& row, bool ends_in_sum, Numbers& numbers) {
  std::size_t first = 0;
  std::size_t end = row.cells.size();
  while (first < end && row.is_label(first)) ++first;
  while (first < end && row.is_label(end - 1)) --end;
  if (first + (ends_in_sum ? 1 : 0) >= end || (first > 0 && names_a_sum(row.cells[first - 1])))
    return;
  numbers.places.push_back(row.place);
  numbers.labels.emplace_back(row.cells.begin(),
                              row.cells.begin() + static_cast<std::ptrdiff_t>(first));
  std::vector<double>& values = numbers.rows.emplace_back();
  for (; first + (ends_in_sum ? 1 : 0) < end; ++first) values.push_back(row.number(first));
}

/// The row whose label is over each column, if this line ends in all the labels.
std::optional<std::vector<std::size_t>> column_order(std::span<const std::string> line,
                                                     const std::vector<Words>& labels,
                                                     bool any_case) {
  const auto same = [any_case](const std::string& a, const std::string& b) {
    return any_case ? lower_case(a) == lower_case(b) : a == b;
  };
  std::vector<std::size_t> order;
  while (order.size() < labels.size()) {
    std::optional<std::size_t> longest;
    for (std::size_t x = 0; x < labels.size(); ++x) {
      const std::size_t size = labels[x].size();
      const bool fits = size > 0 && size <= line.size() && std::ranges::count(order, x) == 0 &&
                        std::ranges::equal(line.last(size), labels[x], same);
      if (fits && (!longest || size > labels[*longest].size())) longest = x;
    }
    if (!longest) return std::nullopt;
    order.insert(order.begin(), *longest);
    line = line.first(line.size() - labels[*longest].size());
  }
  return order;
}

/// If a header names the states in another order than the rows do, the names decide.
void match_columns(const std::vector<Words>& heading, Numbers& numbers) {
  for (const bool any_case : {false, true}) {
    for (const Words& line : heading) {
      const std::size_t sums = names_a_sum(line.back()) ? 1 : 0;
      const auto order =
          column_order(std::span(line).first(line.size() - sums), numbers.labels, any_case);
      if (!order) continue;
      for (auto& row : numbers.rows) {
        const std::vector<double> given = row;
        for (std::size_t column = 0; column < row.size(); ++column)
          row[(*order)[column]] = given[column];
      }
      return;
    }
  }
}

/// Turns a row and a column of state numbers into labels, if the matrix is not square with them.
void drop_numbering(Numbers& numbers, std::vector<Words>& heading) {
  Matrix& rows = numbers.rows;
  const auto all_have = [&](std::size_t size) {
    return std::ranges::all_of(rows, [&](const auto& row) { return row.size() == size; });
  };
  if (rows.size() < 2 || all_have(rows.size())) return;
  std::vector<double> first_column;
  for (const auto& row : rows) first_column.push_back(row.front());
  const bool labeled =
      std::ranges::is_permutation(rows.front(), std::span(first_column).subspan(1)) &&
      rows[1].size() == rows.size();
  if (rows.front().size() + 1 == rows.size() && (labeled || counts_up(rows.front()))) {
    heading.emplace_back();
    for (const double number : rows.front()) heading.back().push_back(fmt::to_string(number));
    rows.erase(rows.begin());
    first_column.erase(first_column.begin());
    numbers.places.erase(numbers.places.begin());
    numbers.labels.erase(numbers.labels.begin());
  }
  const auto has_extra = [&](const auto& row) { return row.size() == rows.size() + 1; };
  if (!(labeled || counts_up(first_column)) || std::ranges::none_of(rows, has_extra)) return;
  for (std::size_t x = 0; x < rows.size(); ++x) {
    numbers.labels[x].push_back(fmt::to_string(rows[x].front()));
    rows[x].erase(rows[x].begin());
  }
}

Numbers read_numbers(const std::filesystem::path& file) {
  if (file.extension() == ".npy") {
    throw InputError(
        fmt::format("{}: a matrix is read as text; save it with numpy.savetxt", file.string()));
  }
  Table table = parse_table(without_brackets(read_text(file)), file.string(), true);
  const bool ends_in_sum = std::ranges::any_of(
      table.heading, [](const Words& line) { return line.size() > 2 && names_a_sum(line.back()); });
  Numbers numbers;
  for (const TableRow& row : table.rows) add_row(row, ends_in_sum, numbers);
  drop_numbering(numbers, table.heading);
  check_entries(numbers.rows, file.string(), numbers.places);
  if (numbers.rows.front().size() != numbers.rows.size()) {
    throw InputError(fmt::format(
        "{}: the row has {} entries, but there are {} rows from here on; the matrix must be square",
        numbers.places.front(), numbers.rows.front().size(), numbers.rows.size()));
  }
  match_columns(table.heading, numbers);
  return numbers;
}

}  // namespace

Matrix read_affinity(const std::filesystem::path& file) { return read_numbers(file).rows; }

Matrix read_matrix(const std::filesystem::path& file) {
  const Numbers numbers = read_numbers(file);
  return checked_kernel(numbers.rows, file.string(), numbers.places);
}

}  // namespace cavity
