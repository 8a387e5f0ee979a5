#include "host/io/formats/scanner.hpp"

#include <zlib.h>

#include "host/numerics/graph/structure.hpp"
#include "kernels/cpu/machine.hpp"

namespace cavity {

std::optional<double> to_real(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  if (stop == word.end()) {
    if (error == std::errc()) return value;
    return word.find('-', 1) == std::string_view::npos ? std::nullopt : std::optional(0.0);
  }
  if (*stop != ',' && *stop != 'D' && *stop != 'd') return std::nullopt;
  std::string mended(word);
  mended[stop - word.data()] = *stop == ',' ? '.' : 'e';
  return to_real(mended);
}

std::string read_text(const std::filesystem::path& file, std::size_t max_bytes) {
  const auto refuse = [&](const auto& cause) { throw InputError(file.string() + ": " + cause); };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(file.c_str(), "rbe"), gzclose);
  if (!in) refuse("cannot be read");
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(file, no_size);
  std::string text;
  // A pipe has no size, and a packed file a larger one, so these are read in growing pieces.
  for (std::size_t done = 0, least = no_size ? 0 : size; done == text.size(); least = done) {
    if (least > max_bytes) refuse(fmt::format("the file may have at most {} MB", max_bytes >> 20));
    text.resize(std::min(max_bytes, least + done + 4096) + 1);
    done += gzfread(&text[done], 1, text.size() - done, in.get());
    if (done < text.size()) text.resize(done++);
  }
  int error = Z_OK;
  gzerror(in.get(), &error);
  if (error != Z_OK) refuse(error == Z_ERRNO ? "cannot be read" : "is damaged or cut short");
  if (text.find('\0') < text.size()) refuse("this is not UTF-8 text; unpack it, or save it as CSV");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

Scanner::Scanner(const std::filesystem::path& file)
    : Scanner(file, read_text(file, kernels::cpu::memory_bytes() / 2)) {}

void Scanner::rewind(std::string_view comments) {
  comments_ = comments;
  unread_ = text_;
  line_ = {};
  line = 0;
}

std::string_view Scanner::extend_line() {
  if (unread_.empty()) return {};
  const std::string_view more = unread_.substr(0, unread_.find(line_end_));
  unread_.remove_prefix(std::min(more.size() + 1, unread_.size()));
  line_ = {line_.empty() ? more.begin() : line_.begin(), more.end()};
  ++line;
  return more;
}

bool Scanner::next_line() {
  for (line_ = {}; line_.empty() && !unread_.empty();) {
    start_ = extend_line().data();
    while (!line_.empty() && is_blank(line_.front())) line_.remove_prefix(1);
    if (is_comment(line_)) line_ = {};
  }
  return !line_.empty();
}

std::string_view Scanner::next_word() {
  for (;;) {
    if (const std::string_view found = word(); !found.empty() || !next_line()) return found;
  }
}

std::string Scanner::place() const {
  return fmt::format("{}, line {}", name_, line > 0 ? line : 1);
}

void Scanner::unexpected(std::string_view word, std::string_view what) const {
  if (word.empty()) fail("the {} ends before {}", unread_.empty() ? "file" : "line", what);
  fail("{} cannot be '{:.40}'", what, word);
}

std::int64_t Scanner::integer(std::string_view word, std::string_view what, std::int64_t low,
                              std::int64_t high) const {
  const std::optional<std::int64_t> value = to_integer(word);
  if (!value) unexpected(word, what);
  if (*value < low || *value > high)
    fail("{} must be from {} to {}, not {}", what, low, high, word);
  return *value;
}

std::size_t Scanner::next_count(std::string_view what) {
  const auto count = static_cast<std::size_t>(integer(next_word(), what, 0, INT64_MAX));
  if (count > text_.size()) fail("{} is {}; is the file cut short?", what, count);
  return count;
}

std::size_t Scanner::vertex_count() {
  const std::int64_t count = integer(word(), "the number of vertices", 1, max_vertices);
  check_size(static_cast<double>(count), 0, place());
  return count;
}

void Scanner::check_count(std::size_t found, std::size_t announced, std::string_view things) const {
  if (found == announced) return;
  fail("the file ends after {} {}, and its header says {}", found, things, announced);
}

}  // namespace cavity
