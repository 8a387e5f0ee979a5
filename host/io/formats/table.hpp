// Rows of cells, as editors, scripts and spreadsheets save them. Lists of edges, values by vertex,
// matrices and degree laws are all read through this.
#pragma once

#include <array>
#include <deque>
#include <span>

#include "host/io/formats/scanner.hpp"

namespace cavity {

/// In a list of edges, this comment is followed by cells.
inline constexpr std::string_view isolated_comment = "# isolated vertex: ";

using Cells = std::vector<std::string_view>;

struct Line {
  std::size_t number = 0;
  Cells cells;
  bool quoted = false;  ///< it starts with a quote
};

class Table {
 public:
  /// Labels may have blanks in them. Numbers are parted by any separator, and no cell is empty.
  enum class Of : std::uint8_t { labels, numbers };

  /// The separator is the one that most of the first lines have. Leaves the file rewound.
  Table(Scanner& scanner, Of contents);

  /// Goes to the next line, which a quoted cell may carry past a line break.
  bool next_line();
  [[nodiscard]] bool at_comment() const { return line_[0] == '#' || line_[0] == '%'; }
  /// Goes past comments and empty rows, and past the heading, to the next of `cells`.
  bool next_row();
  /// Fills `cells`, whose texts stay valid. Empty ones at the end are left out.
  const Cells& split(std::string_view line);
  const Cells& split() { return split(separator == '\t' ? scanner_.whole_line() : line_); }
  /// Takes so many lines off `rows`, and says so.
  std::span<const Line> take_heading(std::size_t count);
  /// Those above the first row of numbers.
  std::span<const Line> take_heading();

  char separator = ' ';
  bool has_quotes;
  Cells cells;
  /// All rows of numbers, or the first few of labels.
  std::span<const Line> rows;

 private:
  std::string_view take_quoted(std::string_view& line);
  std::string_view take_plain(std::string_view& line) const;

  Scanner& scanner_;
  Of contents_;
  std::string_view line_;
  std::deque<std::string> unquoted_;
  std::vector<Line> sample_;
};

/// Takes `25%`, `1/4` and Julia's `1//4`. Empty unless it is finite.
std::optional<double> to_fraction(std::string_view cell);
/// The same, but it throws InputError.
double number(const Scanner& scanner, std::string_view cell);
/// A cell with one mark in place of its digits. That of a number is empty.
std::string stem_of(std::string_view cell);
/// Whether one of these rows has a cell with the same stem.
bool resembles(std::string_view cell, std::span<const Line> rows);
/// Whether a spreadsheet would run this label, were it not for its apostrophes.
bool looks_like_formula(std::string_view text);

}  // namespace cavity
