// The cells of a line in a list of edges or of vertices, whose labels may be any text.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/scanner.hpp"

namespace cavity {

class Cells {
 public:
  /// Chooses the separator from the file's first lines, and rewinds it.
  explicit Cells(Scanner& scanner);

  /// Valid until the next call, though the text that each cell shows stays valid. Empty cells at
  /// the end are left out.
  const std::vector<std::string_view>& split(std::string_view line);
  [[nodiscard]] bool by_blanks() const { return separator_ == ' '; }

 private:
  std::string_view take_quoted(std::string_view& line);
  std::string_view take_plain(std::string_view& line) const;

  const Scanner& scanner_;
  char separator_ = ' ';
  std::vector<std::string_view> cells_;
  std::deque<std::string> unquoted_;
};

/// Whether a header would call a column of vertices this.
bool names_vertices(std::string_view word);

/// The cell that `Cells` and a spreadsheet read as this label. It is quoted as RFC 4180 says, where
/// that is needed or `quote` asks for it.
std::string csv_text(const std::string& label, bool quote = false);

}  // namespace cavity
