// Lines, words and numbers of a large text file, with the line number for every message.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "cavity/errors.hpp"

namespace cavity {

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

/// Takes the first word off `text`. Empty at its end.
inline std::string_view take_word(std::string_view& text) {
  std::size_t first = 0;
  while (first < text.size() && is_blank(text[first])) ++first;
  std::size_t last = first;
  while (last < text.size() && !is_blank(text[last])) ++last;
  const std::string_view word = text.substr(first, last - first);
  text.remove_prefix(last);
  return word;
}

/// Takes `inf`, `nan`, a Fortran exponent and a decimal comma. What underflows is 0.
std::optional<double> to_real(std::string_view word);

/// Takes `3.0` and `3e+00` too, as NumPy saves an integer.
inline std::optional<std::int64_t> to_integer(std::string_view word) {
  std::int64_t value = 0;
  const char* end = std::to_address(word.end());
  const auto [stop, error] = std::from_chars(std::to_address(word.begin()), end, value);
  if (error == std::errc() && stop == end) return value;
  if (word.find(',') != std::string_view::npos) return std::nullopt;
  const double real = to_real(word).value_or(0.5);
  if (std::isnan(real) || std::abs(real) >= 0x1p53 ||
      real != static_cast<double>(static_cast<std::int64_t>(real)))
    return std::nullopt;
  return static_cast<std::int64_t>(real);
}

/// Whether an integer is printed so, unlike `05` and `5.0`.
inline bool is_plain_integer(std::string_view word) {
  const std::optional<std::int64_t> number = to_integer(word);
  return number && std::to_string(*number) == word;
}

class Scanner {
 public:
  /// Throws InputError unless this is a file of UTF-8 text.
  explicit Scanner(const std::filesystem::path& file);
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;
  ~Scanner() = default;

  /// A line that starts with one of these is skipped, except by `next_raw_line`.
  void set_comments(std::string_view starts) { comments_ = starts; }
  void rewind();

  // These are false at the end of the file.
  bool next_raw_line();
  bool next_line();

  /// What is left of the line, which starts with no blank until a word is taken.
  [[nodiscard]] std::string_view& rest() { return line_; }
  /// Empty at the end of the line.
  std::string_view word() { return take_word(line_); }
  /// Goes on to later lines. Empty at the end of the file.
  std::string_view next_word();
  [[nodiscard]] bool at_end();

  // These throw InputError, and name `what` was expected.
  [[nodiscard]] std::int64_t integer(std::string_view word, std::string_view what, std::int64_t low,
                                     std::int64_t high) const;
  [[nodiscard]] double real(std::string_view word, std::string_view what) const {
    // Tables of constraints are made of single digits, and std::from_chars is slow to start.
    if (word.size() == 1 && word[0] >= '0' && word[0] <= '9') return word[0] - '0';
    const std::optional<double> value = to_real(word);
    if (!value) unexpected(word, what);
    return *value;
  }
  std::int64_t next_integer(std::string_view what, std::int64_t low, std::int64_t high) {
    return integer(next_word(), what, low, high);
  }
  /// Of things that follow, so it cannot exceed the size of the file.
  std::size_t next_count(std::string_view what);
  /// A header's number of vertices, which is refused at once if it is too large.
  [[nodiscard]] std::size_t vertex_count(std::string_view word) const;

  [[nodiscard]] std::size_t size() const { return text_.size(); }
  [[nodiscard]] std::size_t lines() const { return std::ranges::count(text_, line_end_) + 1; }
  [[nodiscard]] bool has(char letter) const { return text_.find(letter) != std::string::npos; }
  [[nodiscard]] std::size_t line_number() const { return number_; }
  [[nodiscard]] std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;
  /// For a file that has more or fewer things than its header says.
  void check_count(std::size_t found, std::size_t announced, std::string_view things) const;

  /// Runs `action`, and puts this place before the message of its InputError.
  template <class Action>
  [[nodiscard]] auto here(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  [[noreturn]] void unexpected(std::string_view word, std::string_view what) const;

  std::string name_;
  std::string text_;
  char line_end_ = '\n';
  std::string_view comments_;
  std::string_view unread_;
  std::string_view line_;
  std::size_t number_ = 0;
};

}  // namespace cavity
