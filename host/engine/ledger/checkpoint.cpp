// The folder has a manifest, a journal for each process, and snapshots. See docs/long-runs.md.
#include "cavity/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "cavity/errors.hpp"
#include "cavity/files.hpp"
#include "host/engine/ledger/journal.hpp"
#include "host/numerics/key.hpp"

namespace cavity {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int format_version = 1;
constexpr std::string_view magic = "cavity checkpoint, format ";

[[noreturn]] void refuse(const fs::path& folder, std::string_view reason) {
  throw InputError(fmt::format("`checkpoint` {} {}", folder.string(), reason));
}

[[noreturn]] void refuse_damaged(const fs::path& file) {
  const std::string name = file.filename().string();
  refuse(file.parent_path(),
         fmt::format("is damaged in {}. Remove {}", name,
                     name == "manifest" ? "the folder to start again"
                                        : "that file, and its work is done again"));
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
void prepare_folder(const fs::path& folder, const Checkpoint::Settings& settings,
                    const Checkpoint::Meaning& meaning) {
  const fs::path manifest = folder / "manifest";
  const bool has_work =
      !files_named(folder, "snapshot.").empty() ||
      std::ranges::any_of(files_named(folder, "journal."),
                          [](const fs::path& file) { return fs::file_size(file) > 0; });
  if (has_work && !fs::exists(manifest)) refuse_damaged(manifest);
  const Checkpoint::Settings stored = fs::exists(manifest) ? read_manifest(manifest) : settings;
  if (!has_work) {
    replace_file(manifest,
                 [&](const fs::path& draft) { write_bytes(draft, manifest_of(settings)); });
    sync_folder(folder / "..");
  } else if (const std::string difference = Checkpoint::difference(stored, settings, meaning);
             !difference.empty()) {
    refuse(folder, fmt::format("is from other options: {}. Give another folder", difference));
  }
}

/// A program that has closed a standard stream would otherwise print into the file.
int open_above_streams(const fs::path& file, int flags) {
  const int first = open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
  if (first < 0 || first > STDERR_FILENO) return first;
  const int moved = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(first);
  return moved;
}

}  // namespace

struct Checkpoint::State {
  struct Place {
    std::size_t journal;
    std::size_t offset;
  };

  fs::path folder;
  std::vector<fs::path> journals;  ///< this process's own first
  std::unordered_map<std::uint64_t, Place> places;
  Settings settings;
  /// There were records when it was opened.
  bool resumed = false;
  /// Marks that `claim` has made, and that go into the journal with the next work.
  std::vector<std::uint64_t> marks;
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
    descriptor = open_above_streams(journals.front(), 0);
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
      const std::optional<std::size_t> size = scan_journal(
          journals[journal],
          [&](std::uint64_t key, std::size_t offset) { places[key] = {journal, offset}; });
      if (!size) refuse_damaged(journals[journal]);
      if (journal == 0) end = static_cast<off_t>(*size);
    }
    settings = read_manifest(folder / "manifest");
    resumed = !places.empty() || !files_named(folder, "snapshot.").empty();
  }

  [[nodiscard]] fs::path snapshot(std::uint64_t key) const {
    return folder / fmt::format("snapshot.{:016x}", key);
  }
};

Checkpoint::Checkpoint(const fs::path& folder, const Settings& settings, const Cluster& cluster,
                       const Meaning& meaning)
    : state_(std::make_unique<State>()) {
  state_->folder = folder;
  // In steps, so that no process writes the manifest or a record while another reads.
  cluster.together([&] { state_->open_journal(cluster.rank); });
  cluster.on_first([&] { prepare_folder(folder, settings, meaning); });
  cluster.together([&] { state_->read_journals(); });
}

Checkpoint::~Checkpoint() = default;

const Checkpoint::Settings& Checkpoint::settings() const { return state_->settings; }

std::string Checkpoint::difference(const Settings& first, const Settings& second,
                                   const Meaning& meaning) {
  for (const Settings* names : {&first, &second}) {
    for (const auto& [name, ignored] : *names) {
      const auto text = [&, &key = name](const Settings& in) {
        return in.contains(key) ? std::optional(in.at(key)) : std::nullopt;
      };
      const auto shown = [&](const Settings& in) {
        return text(in) ? "'" + text(in).value_or("") + "'" : "not given";
      };
      if (text(first) == text(second) ||
          (meaning && meaning(name, text(first)) == meaning(name, text(second))))
        continue;
      return fmt::format("{} was {}, and now is {}", name, shown(first), shown(second));
    }
  }
  return "";
}

void Checkpoint::claim(const std::string& code, std::uint64_t digest, const Notice& notice) {
  State& state = *state_;
  const Key any = Key().with(code);
  const std::uint64_t own = any.with(digest).bits();
  if (state.places.contains(own) || std::ranges::count(state.marks, own) > 0) return;
  // The first release left no mark.
  const bool stale = state.places.contains(any.bits()) || (state.resumed && code == "cavity");
  state.marks.insert(state.marks.end(), {any.bits(), own});
  if (stale && notice)
    notice(
        fmt::format("{} was written by another build of {}, so its unfinished work is done again",
                    state.folder.string(), code));
}

bool Checkpoint::has_written(std::uint64_t fingerprint) const {
  std::ifstream in(state_->folder / "outputs");
  for (std::string line; in >> line;) {
    if (line == fmt::format("{:016x}", fingerprint)) return true;
  }
  // That is where the first release kept them.
  return state_->places.contains(fingerprint);
}

void Checkpoint::will_write(std::uint64_t fingerprint) {
  const fs::path file = state_->folder / "outputs";
  // The line break comes first too, in case a full disk cut the last line short.
  const std::string line = fmt::format("\n{:016x}\n", fingerprint);
  const int descriptor = open_above_streams(file, O_APPEND);
  const bool written =
      write(descriptor, line.data(), line.size()) == std::ssize(line) && fdatasync(descriptor) == 0;
  close(descriptor);
  if (!written) throw Error(fmt::format("could not write {}", file.string()));
}

std::optional<std::string> Checkpoint::find(std::uint64_t key) const {
  const auto place = state_->places.find(key);
  if (place == state_->places.end()) return std::nullopt;
  const fs::path& file = state_->journals[place->second.journal];
  std::ifstream in(file, std::ios::binary);
  std::optional<Record> record =
      read_record(in.seekg(static_cast<std::streamoff>(place->second.offset)), fs::file_size(file));
  if (!record) refuse_damaged(file);
  return std::move(record->bytes);
}

void Checkpoint::add(std::uint64_t key, std::string_view bytes) {
  State& state = *state_;
  for (const std::uint64_t mark : std::exchange(state.marks, {})) add(mark, "");
  const std::string record = record_header(key, bytes).append(bytes);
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
  state.places[key] = {0, static_cast<std::size_t>(state.end)};
  state.end += std::ssize(record);
  std::error_code ignored;
  fs::remove(state.snapshot(key), ignored);
}

void Checkpoint::put_snapshot(std::uint64_t key, std::string_view bytes) {
  for (const std::uint64_t mark : std::exchange(state_->marks, {})) add(mark, "");
  replace_file(state_->snapshot(key), [&](const fs::path& draft) {
    std::ofstream out(draft, std::ios::binary);
    if (!(out << record_header(key, bytes) << bytes << std::flush)) throw Error("");
  });
}

std::optional<std::string> Checkpoint::find_snapshot(std::uint64_t key) const {
  const fs::path file = state_->snapshot(key);
  std::ifstream in(file, std::ios::binary);
  if (!in) return std::nullopt;
  std::optional<Record> record = read_record(in, fs::file_size(file));
  if (!record || record->key != key) refuse_damaged(file);
  return std::move(record->bytes);
}

}  // namespace cavity
