// Which columns of a list are the two ends of an edge, and which is its weight. A column is taken
// by a known name, or by its place where there is no other reading.
#pragma once

#include "host/io/formats/table.hpp"

namespace cavity {

// What a column's name, or a key of NetworkX's dictionaries, says of it.
bool names_vertex(std::string_view name);
bool names_weight(std::string_view name);
bool names_no_weight(std::string_view name);

struct EdgeColumns {
  /// Takes the titles and the header off the table's rows.
  void find_header(Table& table, std::span<const std::string> given);
  /// As the user has given them, or else by the header.
  void choose(std::span<const Line> rows, std::span<const std::string> given);
  /// Throws InputError, and lists the columns.
  [[noreturn]] void refuse(std::string_view cause) const;

  Scanner& scanner;
  Cells header{};
  Cells examples{};  ///< for each column, its first cell that is not empty
  std::array<std::size_t, 2> ends{0, 1};
  std::size_t weight = SIZE_MAX;
  std::string_view key{};  ///< of the weight in a dictionary, once that is known
};

}  // namespace cavity
