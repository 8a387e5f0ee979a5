#include "cavity/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <boost/crc.hpp>
#include <fstream>

#include "cavity/errors.hpp"

namespace cavity {

namespace fs = std::filesystem;

namespace {

/// CRC-64/XZ.
using Crc64 = boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true>;

constexpr std::string_view draft_prefix = ".draft.";

/// False if what was written to it could not be stored.
bool sync(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
  const bool stored = fsync(descriptor) == 0;
  close(descriptor);
  return stored;
}

}  // namespace

// Some network file systems cannot do this, and keep their names safe in other ways.
void sync_folder(const fs::path& folder) { sync(folder); }

void replace_file(const fs::path& file, const std::function<void(const fs::path&)>& write) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  const fs::path target = fs::weakly_canonical(fs::absolute(file), error);
  // Standard output may be a regular file under another name, which must stay the same file.
  const bool special = (fs::exists(status) && !fs::is_regular_file(status)) ||
                       fs::equivalent(file, "/dev/stdout", error);
  // A writer that replaces its file whole may be given a draft that an outer call has made.
  if (special || target.filename().string().starts_with(draft_prefix) ||
      access(target.parent_path().c_str(), W_OK) != 0) {
    write(file);
    return;
  }
  const fs::path draft =
      fs::path(target).replace_filename(std::string(draft_prefix) + target.filename().string());
  try {
    write(draft);
    // The bytes must reach the disk before the name does.
    if (!sync(draft)) throw Error("");
    if (fs::exists(status)) fs::permissions(draft, status.permissions(), error);
    fs::rename(draft, target);
    sync_folder(target.parent_path());
  } catch (const InputError&) {
    fs::remove(draft, error);
    throw;
  } catch (const std::runtime_error&) {
    fs::remove(draft, error);
    throw Error(fmt::format("could not write {}; is the disk full?", file.string()));
  }
}

void write_bytes(const fs::path& file, std::string_view bytes) {
  std::ofstream out(file, std::ios::binary);
  out << bytes;
  out.close();
  if (out.fail()) throw Error(fmt::format("could not write {}", file.string()));
}

std::uint64_t fingerprint_of(std::string_view bytes) {
  Crc64 crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

std::uint64_t fingerprint(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw InputError(fmt::format("{} cannot be read", file.string()));
  Crc64 crc;
  std::string buffer(1 << 16, 0);
  while (in.read(buffer.data(), std::ssize(buffer)).gcount() > 0)
    crc.process_bytes(buffer.data(), in.gcount());
  return crc.checksum();
}

}  // namespace cavity
