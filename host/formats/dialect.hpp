// What the first lines of a list of edges show: titles, a header, and which column is which.
#pragma once

#include <array>

#include "host/formats/cells.hpp"

namespace cavity {

/// A list that cavity wrote starts with the first of these, and has no title or header.
inline constexpr std::string_view count_comment = "# edges listed: ";
inline constexpr std::string_view isolated_comment = "# isolated vertex: ";

/// `007` is a name, and not the vertex 7.
inline bool is_padded(std::string_view label) {
  return label.size() > 1 && label[0] == '0' && label[1] >= '0' && label[1] <= '9';
}

struct Dialect {
  std::size_t first_line = 1;
  /// The header, or else the first edge.
  std::size_t header_line = 0;
  bool numbered = true;
  std::array<std::size_t, 2> ends{0, 1};
  /// Past the last cell if there is none.
  std::size_t weight = 2;
};

/// Leaves the file rewound. With `may_be_matrix`, a square table of numbers is refused.
Dialect find_dialect(Scanner& scanner, Cells& cells, bool may_be_matrix);

}  // namespace cavity
