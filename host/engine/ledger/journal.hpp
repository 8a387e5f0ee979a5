// The records of a checkpoint's journals and snapshots. See docs/long-runs.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace cavity {

std::uint32_t crc_of(std::string_view bytes);

/// What precedes a record's bytes in a file.
std::string record_header(std::uint64_t key, std::string_view bytes);

struct Record {
  std::uint64_t key;
  std::string bytes;
};

/// Nothing unless a whole and sound record starts here, in a file of `size` bytes.
std::optional<Record> read_record(std::istream& in, std::uintmax_t size);

/// Calls `found(key, offset)` for each record, and returns where the last one ends. It passes over
/// what a kill or a power cut leaves: a last record cut short, and blocks of zeros. After any other
/// damage it returns nothing.
std::optional<std::size_t> scan_journal(
    const std::filesystem::path& file,
    const std::function<void(std::uint64_t, std::size_t)>& found);

}  // namespace cavity
