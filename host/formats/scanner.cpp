#include "host/formats/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/graph/structure.hpp"
#include "host/io/table_file.hpp"
#include "kernels/cpu/machine.hpp"

namespace cavity {

std::optional<double> to_real(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (stop == end) {
    if (error == std::errc()) return value;
    return word.find('-', 1) == std::string_view::npos ? std::nullopt : std::optional(0.0);
  }
  if (*stop != ',' && *stop != 'D' && *stop != 'd') return std::nullopt;
  std::string mended(word);
  mended[stop - word.data()] = *stop == ',' ? '.' : 'e';
  return to_real(mended);
}

Scanner::Scanner(const std::filesystem::path& file)
    : name_(file.string()), text_(read_text(file, kernels::cpu::memory_bytes() / 2)) {
  if (text_.find('\n') == std::string::npos) line_end_ = '\r';
  rewind();
}

void Scanner::rewind() {
  unread_ = text_;
  line_ = {};
  number_ = 0;
}

bool Scanner::next_raw_line() {
  do {
    line_ = {};
    if (unread_.empty()) return false;
    const std::size_t end = std::min(unread_.find(line_end_), unread_.size());
    line_ = unread_.substr(0, end);
    unread_.remove_prefix(std::min(end + 1, unread_.size()));
    ++number_;
    while (!line_.empty() && is_blank(line_.front())) line_.remove_prefix(1);
  } while (line_.empty());
  return true;
}

bool Scanner::next_line() {
  while (next_raw_line()) {
    if (std::ranges::count(comments_, line_.front()) == 0) return true;
  }
  return false;
}

std::string_view Scanner::next_word() {
  for (;;) {
    const std::string_view found = word();
    if (!found.empty() && std::ranges::count(comments_, found.front()) == 0) return found;
    if (!next_line()) return {};
  }
}

bool Scanner::at_end() { return next_word().empty(); }

std::string Scanner::place() const {
  return fmt::format("{}, line {}", name_, std::max<std::size_t>(number_, 1));
}

void Scanner::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", place(), cause));
}

void Scanner::unexpected(std::string_view word, std::string_view what) const {
  if (word.empty())
    fail(fmt::format("the {} ends before {}", unread_.empty() ? "file" : "line", what));
  fail(fmt::format("{} cannot be '{}'", what, word.substr(0, 40)));
}

std::int64_t Scanner::integer(std::string_view word, std::string_view what, std::int64_t low,
                              std::int64_t high) const {
  const std::optional<std::int64_t> value = to_integer(word);
  if (!value) unexpected(word, what);
  if (*value < low || *value > high)
    fail(fmt::format("{} must be from {} to {}, not {}", what, low, high, *value));
  return *value;
}

std::size_t Scanner::next_count(std::string_view what) {
  const auto count = static_cast<std::size_t>(next_integer(what, 0, INT64_MAX));
  if (count > size())
    fail(fmt::format("{} is {}, more than the file could hold; is it cut short?", what, count));
  return count;
}

std::size_t Scanner::vertex_count(std::string_view word) const {
  const std::int64_t count = integer(word, "the number of vertices", 1, max_vertices);
  check_size(static_cast<double>(count), 0, place());
  return count;
}

void Scanner::check_count(std::size_t found, std::size_t announced, std::string_view things) const {
  if (found != announced)
    fail(
        fmt::format("the file ends after {} {}, and its header says {}", found, things, announced));
}

}  // namespace cavity
