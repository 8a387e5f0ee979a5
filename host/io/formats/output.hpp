// A large text file, written through a buffer.
#pragma once

#include <fstream>

#include "host/io/formats/table.hpp"
#include "host/io/text.hpp"

namespace cavity {

/// The cell that `Table` and a spreadsheet read as this label. It is quoted as RFC 4180 says, where
/// that is needed or `quote` asks for it.
inline std::string csv_text(const std::string& label, bool quote = false) {
  std::string text = looks_like_formula(label) ? "'" + label : label;
  // A name such as `2 1` would read as two cells.
  quote = quote || (text.find(' ') != std::string::npos && to_real(split(text, " ").front()));
  if (!quote && !text.empty() && trimmed(text) == text &&
      text.find_first_of(",;|({\"\t\r\n#%") == std::string::npos)
    return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

struct Output {
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(fmt::appender(buffer), format, std::forward<Arguments>(arguments)...);
    if (buffer.size() >= std::size_t{1} << 20) flush();
  }
  void flush() {
    file.write(buffer.data(), std::ssize(buffer));
    buffer.clear();
  }

  std::ofstream file;
  fmt::memory_buffer buffer = fmt::memory_buffer();
};

/// Replaces the file whole with what `print(out)` prints, or leaves it as it was.
inline void write_text(const std::filesystem::path& file,
                       const std::function<void(Output&)>& print) {
  replace_file(file, [&](const std::filesystem::path& draft) {
    Output out{std::ofstream(draft, std::ios::binary)};
    print(out);
    out.flush();
    out.file.close();
    if (out.file.fail()) throw Error(fmt::format("could not write {}", file.string()));
  });
}

}  // namespace cavity
