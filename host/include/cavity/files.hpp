// Files that are replaced whole, and recognized again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace cavity {

/// Writes beside the file and then renames, so that it is never seen half written. `write` is given
/// the name to write to. A pipe or a device is written directly.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(const std::filesystem::path&)>& write);
/// Throws Error if it cannot.
void write_bytes(const std::filesystem::path& file, std::string_view bytes);
/// A hash of its bytes. Throws InputError if it cannot be read.
std::uint64_t fingerprint(const std::filesystem::path& file);

}  // namespace cavity
