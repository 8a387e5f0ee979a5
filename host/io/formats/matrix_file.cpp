// Matrices as NumPy, Julia, pandas and spreadsheets save them.
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "host/io/formats/table.hpp"
#include "host/io/text.hpp"
#include "host/numerics/markov/tables.hpp"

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

/// Whether the cell is a word, and not even a damaged number.
bool is_label(std::string_view cell) {
  const std::string word = lower_case(cell);
  return word.find_first_of("0123456789+-.") != 0 && word != "nan" && word != "inf" &&
         word != "n/a" && cell != "NA";
}

bool names_a_sum(std::string_view word) {
  return lower_case(word) == "total" || lower_case(word) == "sum";
}

/// Words parted and surrounded by single blanks, so that one such text can be found in another.
std::string phrase(std::span<const std::string_view> words) {
  return fmt::format(" {} ", fmt::join(words, " "));
}

using Words = std::vector<std::string>;

struct Numbers {
  Matrix rows;
  Words places;
  Words labels;  ///< of the rows, as phrases
};

/// Words before or after the numbers are the row's label. A row or a column of sums is left out.
void add_row(const Line& row, std::size_t sums, Scanner& scanner, Numbers& numbers) {
  const std::span cells(row.cells);
  scanner.line = row.number;
  const std::size_t first = std::ranges::find_if_not(cells, is_label) - cells.begin();
  const std::size_t end =
      std::ranges::find_if_not(cells.rbegin(), cells.rend(), is_label).base() - cells.begin();
  if (first + sums >= end || (first > 0 && names_a_sum(cells[first - 1]))) {
    scanner.note("line {} is no row of the matrix", row.number);
    return;
  }
  numbers.places.push_back(scanner.place());
  numbers.labels.push_back(phrase(first > 0 ? cells.first(first) : cells.subspan(end)));
  std::vector<double>& values = numbers.rows.emplace_back();
  for (auto i = first; i + sums < end; ++i) values.push_back(number(scanner, cells[i]));
}

/// Whether these are the labels 0, 1, … or 1, 2, ….
bool counts_up(std::span<const double> labels) {
  double next = labels[0] == 0 ? 0 : 1;
  return labels.size() > 1 && std::ranges::all_of(labels, [&](double x) { return x == next++; });
}

/// Turns a row and a column of state numbers into labels, if the matrix is not square with them.
void drop_numbering(Numbers& numbers, Words& heading, Scanner& scanner) {
  auto& [rows, places, labels] = numbers;
  if (rows.size() < 2 || rows[0].size() == rows.size()) return;
  std::vector<double> column;
  for (const auto& row : rows) column.push_back(row.front());
  const bool labeled = std::ranges::is_permutation(rows[0], std::span(column).subspan(1));
  if (rows[0].size() + 1 == rows.size() && (labeled || counts_up(rows[0]))) {
    scanner.note("the first row numbers the states");
    heading.push_back(fmt::format(" {} ", fmt::join(rows[0], " ")));
    [](auto&... lists) { (lists.erase(lists.begin()), ...); }(rows, places, labels, column);
  }
  if (!(labeled || counts_up(column)) || rows[0].size() != rows.size() + 1) return;
  scanner.note("the first column numbers the states");
  for (std::size_t x = 0; x < rows.size(); ++x) {
    labels[x] = fmt::format("{}{} ", labels[x] == "  " ? " " : labels[x], column[x]);
    rows[x].erase(rows[x].begin());
  }
}

/// The rows whose labels a line has, by their places in it. `not on` is looked for before `on`, and
/// a whole label before a word that it alone has.
std::map<std::size_t, std::size_t> find_labels(std::string line, const Words& labels) {
  std::multimap<std::size_t, std::size_t, std::greater<>> by_length;
  for (std::size_t x = 0; x < labels.size(); ++x) by_length.emplace(labels[x].size(), x);
  std::map<std::size_t, std::size_t> found;
  for (const auto& [size, x] : by_length) {
    Words names{labels[x]};
    for (const std::string_view word : split(labels[x], " ")) {
      const auto has = [&](auto& other) { return other.find(phrase({&word, 1})) < other.size(); };
      if (std::ranges::count_if(labels, has) == 1) names.push_back(phrase({&word, 1}));
    }
    for (const std::string& name : names) {
      std::size_t at = line.rfind(name);
      if (at > line.size()) at = lower_case(line).rfind(lower_case(name));
      if (at > line.size()) continue;
      line.replace(at + 1, name.size() - 2, name.size() - 2, '\n');
      found[at] = x;
      break;
    }
  }
  // In a title, other words come between. In a header, at most those that come before each.
  const Cells gaps = split(line, "\n");
  std::size_t strays = 0;
  for (std::size_t i = 1; i + 1 < gaps.size(); ++i)
    strays += gaps[0].ends_with(gaps[i]) ? 0 : split(gaps[i], " ").size();
  if (strays > labels.size() - found.size()) found.clear();
  return found;
}

/// If a header names the states in another order than the rows do, the names decide.
void match_columns(const Words& heading, Numbers& numbers, Scanner& scanner) {
  std::map<std::size_t, std::size_t> order;
  for (const std::string& line : heading) {
    if (auto found = find_labels(line, numbers.labels); found.size() >= order.size()) order = found;
  }
  if (std::ranges::is_sorted(order, {}, [](const auto& entry) { return entry.second; })) return;
  if (order.size() < numbers.rows.size()) scanner.fail("the header lacks some of the rows' labels");
  scanner.note("the columns are put in the order of the rows' labels");
  for (auto& row : numbers.rows) {
    const std::vector<double> given = row;
    for (std::size_t column = 0; const auto& [at, x] : order) row[x] = given[column++];
  }
}

Numbers read_numbers(const std::filesystem::path& file, const Notice& notice) {
  if (file.extension() == ".npy") throw InputError(file.string() + ": save it with numpy.savetxt");
  Scanner scanner(file, without_brackets(read_text(file)));
  Table table(scanner, Table::Of::numbers);
  Words heading;
  bool ends_in_sum = false;
  for (const Line& line : table.take_heading()) {
    heading.push_back(phrase(line.cells));
    ends_in_sum = ends_in_sum || (line.cells.size() > 2 && names_a_sum(line.cells.back()));
  }
  if (ends_in_sum) scanner.note("the column of sums is not used");
  Numbers numbers;
  for (const Line& row : table.rows) add_row(row, ends_in_sum ? 1 : 0, scanner, numbers);
  drop_numbering(numbers, heading, scanner);
  const std::size_t size = numbers.rows.size();
  if (size < 2 || numbers.rows[0].size() != size) scanner.tell(notice, "no square of numbers");
  check_entries(numbers.rows, file.string(), numbers.places);
  if (numbers.rows[0].size() != size) scanner.fail("the matrix of {} rows must be square", size);
  match_columns(heading, numbers, scanner);
  scanner.tell(notice, fmt::format("a matrix of {} states", size));
  return numbers;
}

}  // namespace

Matrix read_affinity(const std::filesystem::path& file, const Notice& notice) {
  return read_numbers(file, notice).rows;
}

Matrix read_matrix(const std::filesystem::path& file, const Notice& notice) {
  const Numbers numbers = read_numbers(file, notice);
  return checked_kernel(numbers.rows, file.string(), numbers.places);
}

}  // namespace cavity
