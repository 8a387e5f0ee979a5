// A large text file, written through a buffer.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "cavity/errors.hpp"
#include "cavity/files.hpp"

namespace cavity {

class Output {
 public:
  explicit Output(std::filesystem::path file) : file_(std::move(file)) {}

  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Arguments>(arguments)...);
    if (buffer_.size() >= std::size_t{1} << 20) flush();
  }

  /// Throws Error if the file could not be written.
  void close() {
    flush();
    out_.close();
    if (out_.fail()) throw Error(fmt::format("could not write {}", file_.string()));
  }

 private:
  void flush() {
    if (!out_.is_open() && !out_.fail()) out_.open(file_, std::ios::binary);
    out_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
    buffer_.clear();
  }

  std::filesystem::path file_;
  std::ofstream out_;
  fmt::memory_buffer buffer_;
};

/// Replaces the file whole with what `print(out)` prints, or leaves it as it was.
inline void write_text(const std::filesystem::path& file,
                       const std::function<void(Output&)>& print) {
  replace_file(file, [&](const std::filesystem::path& draft) {
    Output out(draft);
    print(out);
    out.close();
  });
}

}  // namespace cavity
