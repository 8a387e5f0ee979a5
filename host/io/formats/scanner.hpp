// Lines, words and numbers of a large text file, with the line number for every message.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "cavity/errors.hpp"
#include "cavity/files.hpp"

namespace cavity {

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }
inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Takes the first word off `text`. Empty at its end.
inline std::string_view take_word(std::string_view& text) {
  const auto* first = std::ranges::find_if_not(text, is_blank);
  const std::string_view word(first, std::ranges::find_if(first, text.end(), is_blank));
  text = {word.end(), text.end()};
  return word;
}

/// Takes `inf`, `nan`, a Fortran exponent and a decimal comma. What underflows is 0.
std::optional<double> to_real(std::string_view word);

/// Takes `3.0` and `3e+00` too, as NumPy saves an integer.
[[gnu::always_inline]] inline std::optional<std::int64_t> to_integer(std::string_view word) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc() && stop == word.end()) return value;
  const double real = word.find(',') == std::string_view::npos ? to_real(word).value_or(NAN) : NAN;
  if (std::abs(real) < 0x1p53 && real == std::floor(real)) return static_cast<std::int64_t>(real);
  return std::nullopt;
}

/// Unpacks gzip. Throws InputError unless this is UTF-8 text of at most `max_bytes`.
std::string read_text(const std::filesystem::path& file, std::size_t max_bytes = 16 << 20);

class Scanner {
 public:
  /// Of a file as large as the memory allows, or of its text.
  explicit Scanner(const std::filesystem::path& file);
  Scanner(const std::filesystem::path& file, std::string text)
      : name_(file), text_(std::move(text)) {}
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;

  /// Goes back to the start. Lines that start with one of `comments` are then skipped.
  void rewind(std::string_view comments = "");
  /// Goes to the next line that is not blank. False at the end of the file.
  bool next_line();
  /// Makes the next line part of this one, and returns it. At the end of the file that is null.
  std::string_view extend_line();

  /// What is left of the line, which starts with no blank until a word is taken.
  [[nodiscard]] std::string_view& rest() { return line_; }
  [[nodiscard]] std::string_view whole_line() const { return {start_, line_.end()}; }
  [[nodiscard]] std::string_view text() const { return text_; }
  /// Empty at the end of the line, and where a comment starts.
  std::string_view word() {
    const std::string_view found = take_word(line_);
    return is_comment(found) ? line_ = {} : found;
  }
  /// Goes on to later lines. Empty at the end of the file.
  std::string_view next_word();

  // These throw InputError, and name `what` was expected.
  [[nodiscard]] std::int64_t integer(std::string_view word, std::string_view what, std::int64_t low,
                                     std::int64_t high) const;
  [[nodiscard]] double real(std::string_view word, std::string_view what) const {
    // Tables of constraints are made of single digits, and std::from_chars is slow to start.
    if (word.size() == 1 && is_digit(word[0])) return word[0] - '0';
    if (const std::optional<double> value = to_real(word)) return *value;
    unexpected(word, what);
  }
  int next_int(std::string_view what, int low, std::size_t high) {
    return static_cast<int>(
        integer(next_word(), what, low, std::min<std::size_t>(high, INT32_MAX)));
  }
  /// Of things that follow, so it cannot exceed the size of the file.
  std::size_t next_count(std::string_view what);
  /// A header's number of vertices, which is refused at once if it is too large.
  std::size_t vertex_count();
  /// For a file that has more or fewer things than its header says.
  void check_count(std::size_t found, std::size_t announced, std::string_view things) const;

  /// Messages name this line. A reader may set it to one that it has passed.
  std::size_t line = 0;
  [[nodiscard]] std::string place() const;
  template <class... Values>
  [[noreturn]] void fail(fmt::format_string<const Values&...> cause,
                         const Values&... values) const {
    throw InputError(place() + ": " + fmt::format(cause, values...));
  }
  /// Something that the reader took, or left out, and that the file did not spell out.
  template <class... Values>
  void note(fmt::format_string<const Values&...> text, const Values&... values) {
    notes_ += "; " + fmt::format(text, values...);
  }
  /// Passes on `summary` and the notes as one line.
  void tell(const Notice& notice, const std::string& summary) const {
    if (notice) notice(name_ + ": " + summary + notes_);
  }

 private:
  [[noreturn]] void unexpected(std::string_view word, std::string_view what) const;
  [[nodiscard]] bool is_comment(std::string_view text) const {
    return !text.empty() && std::ranges::count(comments_, text[0]) > 0;
  }

  std::string name_;
  std::string text_;
  char line_end_ = text_.find('\n') == std::string::npos ? '\r' : '\n';
  std::string_view comments_;
  std::string_view unread_ = text_;
  std::string_view line_;
  const char* start_ = nullptr;
  std::string notes_;
};

}  // namespace cavity
