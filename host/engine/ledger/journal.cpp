#include "host/engine/ledger/journal.hpp"

#include <zlib.h>

#include <bit>
#include <cstring>
#include <fstream>

namespace cavity {
namespace {

/// The least that a disk writes, or fails to write.
constexpr std::size_t sector = 512;

/// Its own checksum tells a record that was cut short from one whose size is damaged.
struct Header {
  std::uint64_t key = 0;
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  std::uint32_t own_crc = 0;

  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(this), sizeof *this};
  }
  [[nodiscard]] std::uint32_t expected_crc() const {
    return crc_of(bytes().substr(0, offsetof(Header, own_crc)));
  }
};
static_assert(sizeof(Header) == 24 && std::endian::native == std::endian::little);

std::optional<Header> header_at(std::string_view bytes) {
  Header header;
  if (bytes.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header.own_crc == header.expected_crc() ? std::optional(header) : std::nullopt;
}

/// How far the next record is from the start of `rest`, where there is no sound one. Nothing if
/// neither a kill nor a power cut explains what lies between.
std::optional<std::size_t> length_of_gap(std::string_view rest) {
  const std::optional<Header> first = header_at(rest);
  if (rest.size() < sizeof(Header) || (first && first->size > rest.size() - sizeof(Header)))
    return rest.size();
  std::size_t next = first ? sizeof(Header) + first->size : 1;
  // Zeros that begin in this record may have taken the next one's header too.
  while (next < rest.size() && !header_at(rest.substr(next))) ++next;
  const bool zero_tail = next == rest.size() && rest.back() == 0;
  const bool hole = rest.substr(0, next).find(std::string(sector, 0)) != std::string_view::npos;
  return zero_tail || hole ? std::optional(next) : std::nullopt;
}

}  // namespace

std::uint32_t crc_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string record_header(std::uint64_t key, std::string_view bytes) {
  Header header{key, bytes.size(), crc_of(bytes)};
  header.own_crc = header.expected_crc();
  return std::string(header.bytes());
}

std::optional<Record> read_record(std::istream& in, std::uintmax_t size) {
  std::string bytes(sizeof(Header), 0);
  const std::optional<Header> header =
      in.read(bytes.data(), std::ssize(bytes)) ? header_at(bytes) : std::nullopt;
  if (!header || header->size > size - in.tellg()) return std::nullopt;
  bytes.resize(header->size);
  if (!in.read(bytes.data(), std::ssize(bytes)) || crc_of(bytes) != header->crc)
    return std::nullopt;
  return Record{header->key, std::move(bytes)};
}

std::optional<std::size_t> scan_journal(
    const std::filesystem::path& file,
    const std::function<void(std::uint64_t, std::size_t)>& found) {
  std::ifstream in(file, std::ios::binary);
  const std::size_t size = std::filesystem::file_size(file);
  std::size_t end = 0;
  for (std::size_t at = 0; at < size;) {
    if (const std::optional<Record> record = read_record(in, size)) {
      found(record->key, at);
      end = at = in.tellg();
      continue;
    }
    in.clear();
    std::string rest(size - at, 0);
    if (!in.seekg(static_cast<std::streamoff>(at)).read(rest.data(), std::ssize(rest)))
      return std::nullopt;
    const std::optional<std::size_t> gap = length_of_gap(rest);
    if (!gap) return std::nullopt;
    in.seekg(static_cast<std::streamoff>(at += *gap));
  }
  return end;
}

}  // namespace cavity
