// The folder has a manifest, a journal for each process, and snapshots. See docs/long-runs.md.
#include "cavity/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <unordered_map>

#include "cavity/errors.hpp"
#include "cavity/files.hpp"

namespace cavity {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int format_version = 1;
constexpr std::string_view magic = "cavity checkpoint, format ";

std::uint32_t crc_of(std::string_view bytes) {
  boost::crc_32_type crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

/// What precedes a record's bytes. Its own checksum tells a record that was cut short from one
/// whose size is damaged.
struct Header {
  std::uint64_t key = 0;
  std::uint64_t size = 0;
  std::uint32_t crc = 0;
  std::uint32_t own_crc = 0;

  static Header of(std::uint64_t key, std::string_view bytes) {
    Header header{key, bytes.size(), crc_of(bytes)};
    header.own_crc = header.expected_crc();
    return header;
  }
  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(this), sizeof *this};
  }
  [[nodiscard]] std::uint32_t expected_crc() const {
    return crc_of(bytes().substr(0, offsetof(Header, own_crc)));
  }
};
static_assert(sizeof(Header) == 24 && std::endian::native == std::endian::little);

[[noreturn]] void refuse(const fs::path& folder, std::string_view reason) {
  throw InputError(fmt::format("--checkpoint {} {}", folder.string(), reason));
}

[[noreturn]] void refuse_damaged(const fs::path& file) {
  const std::string name = file.filename().string();
  refuse(file.parent_path(),
         fmt::format("is damaged in {}. Remove {}", name,
                     name == "manifest" ? "the folder to start again"
                                        : "that file, and its work is done again"));
}

struct Record {
  std::uint64_t key;
  std::string bytes;
};

/// Nothing at the file's end, or where a kill cut the last record short.
std::optional<Record> read_record(std::istream& in, const fs::path& file) {
  const std::uintmax_t left = fs::file_size(file) - static_cast<std::uintmax_t>(in.tellg());
  Header header;
  if (!in.read(reinterpret_cast<char*>(&header), sizeof header)) return std::nullopt;
  // After a power cut, a file may end in zeros.
  if (header.bytes() == Header().bytes()) return std::nullopt;
  if (header.own_crc != header.expected_crc()) refuse_damaged(file);
  if (header.size > left - sizeof header) return std::nullopt;
  Record record{header.key, std::string(header.size, 0)};
  in.read(record.bytes.data(), std::ssize(record.bytes));
  if (crc_of(record.bytes) != header.crc) refuse_damaged(file);
  return record;
}

std::string manifest_of(const Checkpoint::Settings& settings) {
  std::ostringstream text;
  text << magic << format_version << '\n';
  for (const auto& [name, value] : settings)
    text << std::quoted(name) << ' ' << std::quoted(value) << '\n';
  return fmt::format("{}crc {:08x}\n", text.str(), crc_of(text.str()));
}

Checkpoint::Settings read_manifest(const fs::path& file) {
  std::stringstream in;
  in << std::ifstream(file, std::ios::binary).rdbuf();
  int version = 0;
  if (!in.str().starts_with(magic) || !(in.ignore(magic.size()) >> version)) refuse_damaged(file);
  if (version != format_version) {
    refuse(file.parent_path(),
           fmt::format("has format {}, and this version of cavity reads format {}", version,
                       format_version));
  }
  Checkpoint::Settings settings;
  for (std::string name; (in >> std::ws).peek() == '"' && in >> std::quoted(name);)
    in >> std::quoted(settings[name]);
  if (manifest_of(settings) != in.str()) refuse_damaged(file);
  return settings;
}

void check_same(const fs::path& folder, const Checkpoint::Settings& stored,
                const Checkpoint::Settings& given) {
  for (const Checkpoint::Settings* names : {&stored, &given}) {
    for (const auto& [name, ignored] : *names) {
      const auto shown = [&, &key = name](const Checkpoint::Settings& settings) {
        return settings.contains(key) ? "'" + settings.at(key) + "'" : "not given";
      };
      if (shown(stored) == shown(given)) continue;
      refuse(folder,
             fmt::format("is from other options: {} was {}, and now is {}. Give another folder",
                         name, shown(stored), shown(given)));
    }
  }
}

std::vector<fs::path> files_named(const fs::path& folder, std::string_view prefix) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // A user's own `journal.csv` is none of them.
    const std::string name = entry.path().filename().string();
    const bool numbered =
        name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos;
    if (name.starts_with(prefix) && numbered) files.push_back(entry.path());
  }
  return files;
}

/// Another process may make its journal at any moment, so journals are looked for last.
bool is_foreign(const fs::path& folder) {
  return !fs::is_empty(folder) && !fs::exists(folder / "manifest") &&
         files_named(folder, "journal.").empty();
}

/// A folder with no work in it yet takes on any settings, as after a mistyped option.
void prepare_folder(const fs::path& folder, const Checkpoint::Settings& settings) {
  const fs::path manifest = folder / "manifest";
  const bool has_work =
      !files_named(folder, "snapshot.").empty() ||
      std::ranges::any_of(files_named(folder, "journal."),
                          [](const fs::path& file) { return fs::file_size(file) > 0; });
  if (has_work && !fs::exists(manifest)) refuse_damaged(manifest);
  const Checkpoint::Settings stored = fs::exists(manifest) ? read_manifest(manifest) : settings;
  if (has_work) {
    check_same(folder, stored, settings);
    return;
  }
  replace_file(manifest, [&](const fs::path& draft) { write_bytes(draft, manifest_of(settings)); });
}

}  // namespace

struct Checkpoint::State {
  struct Place {
    std::size_t journal;
    std::streamoff offset;
  };

  fs::path folder;
  std::vector<fs::path> journals;  ///< this process's own first
  std::unordered_map<std::uint64_t, Place> places;
  int descriptor = -1;
  off_t end = 0;
  Clock::time_point synced = Clock::now();

  ~State() {
    fdatasync(descriptor);
    close(descriptor);
  }

  void open_journal(int rank) {
    std::error_code ignored;
    fs::create_directories(folder, ignored);
    if (!fs::is_directory(folder, ignored)) refuse(folder, "cannot be made a folder");
    if (is_foreign(folder))
      refuse(folder, "has other files, and is no checkpoint. Give a new or an empty folder");
    journals = {folder / fmt::format("journal.{}", rank)};
    descriptor = open(journals.front().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) refuse(folder, "cannot be written");
    // Some network file systems have no locks, and then nothing can be told.
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      refuse(folder, "is in use by another run");
  }

  void read_journals() {
    for (const fs::path& file : files_named(folder, "journal.")) {
      if (file != journals.front()) journals.push_back(file);
    }
    for (std::size_t journal = 0; journal < journals.size(); ++journal) {
      std::ifstream in(journals[journal], std::ios::binary);
      std::streamoff offset = 0;
      for (; const std::optional<Record> record = read_record(in, journals[journal]);
           offset = in.tellg())
        places[record->key] = {journal, offset};
      if (journal == 0) end = offset;
    }
  }

  [[nodiscard]] fs::path snapshot(std::uint64_t key) const {
    return folder / fmt::format("snapshot.{:016x}", key);
  }
};

Checkpoint::Checkpoint(const fs::path& folder, const Settings& settings, const Cluster& cluster)
    : state_(std::make_unique<State>()) {
  state_->folder = folder;
  // In steps, so that no process writes the manifest or a record while another reads.
  cluster.together([&] { state_->open_journal(cluster.rank); });
  cluster.on_first([&] { prepare_folder(folder, settings); });
  cluster.together([&] { state_->read_journals(); });
}

Checkpoint::~Checkpoint() = default;

std::optional<std::string> Checkpoint::find(std::uint64_t key) const {
  const auto place = state_->places.find(key);
  if (place == state_->places.end()) return std::nullopt;
  const fs::path& file = state_->journals[place->second.journal];
  std::ifstream in(file, std::ios::binary);
  std::optional<Record> record = read_record(in.seekg(place->second.offset), file);
  if (!record) refuse_damaged(file);
  return std::move(record->bytes);
}

void Checkpoint::add(std::uint64_t key, std::string_view bytes) {
  State& state = *state_;
  const std::string record = std::string(Header::of(key, bytes).bytes()).append(bytes);
  // This drops what a kill or a full disk left of a record.
  bool written = ftruncate(state.descriptor, state.end) == 0;
  for (std::size_t done = 0; written && done < record.size();) {
    const ssize_t more = pwrite(state.descriptor, &record[done], record.size() - done,
                                state.end + static_cast<off_t>(done));
    written = more > 0;
    done += more;
  }
  if (written && Clock::now() - state.synced > std::chrono::seconds(5)) {
    written = fdatasync(state.descriptor) == 0;
    state.synced = Clock::now();
  }
  if (!written) {
    throw Error(fmt::format("could not write {}: {}. The same command resumes once there is room",
                            state.journals.front().string(), std::strerror(errno)));
  }
  state.places[key] = {0, state.end};
  state.end += std::ssize(record);
  std::error_code ignored;
  fs::remove(state.snapshot(key), ignored);
}

void Checkpoint::put_snapshot(std::uint64_t key, std::string_view bytes) {
  replace_file(state_->snapshot(key), [&](const fs::path& draft) {
    std::ofstream out(draft, std::ios::binary);
    if (!(out << Header::of(key, bytes).bytes() << bytes << std::flush)) throw Error("");
  });
}

std::optional<std::string> Checkpoint::find_snapshot(std::uint64_t key) const {
  const fs::path file = state_->snapshot(key);
  std::ifstream in(file, std::ios::binary);
  if (!in) return std::nullopt;
  std::optional<Record> record = read_record(in, file);
  if (!record || record->key != key) refuse_damaged(file);
  return std::move(record->bytes);
}

}  // namespace cavity
