// Files that are replaced whole, and recognized again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace cavity {

/// Is told, a line at a time, what a user should know but need not act on: how a file was read,
/// why a card is not used, what a checkpoint must do again. The library itself never prints.
using Notice = std::function<void(const std::string&)>;

/// Writes beside the file and then renames, so that it is never seen half written. `write` is given
/// the name to write to. A pipe or a device is written directly.
void replace_file(const std::filesystem::path& file,
                  const std::function<void(const std::filesystem::path&)>& write);
/// Makes the names in it outlast a power cut.
void sync_folder(const std::filesystem::path& folder);
/// Throws Error if it cannot.
void write_bytes(const std::filesystem::path& file, std::string_view bytes);
/// A hash of its bytes. Throws InputError if it cannot be read.
std::uint64_t fingerprint(const std::filesystem::path& file);
/// The same hash of these bytes. Checkpoints store it, so it never changes.
std::uint64_t fingerprint_of(std::string_view bytes);

}  // namespace cavity
