#include "src/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "cavity/checkpoint.hpp"
#include "cavity/errors.hpp"
#include "cavity/files.hpp"

namespace cavity::program {
namespace {

namespace fs = std::filesystem;

void check_file(const Arguments& arguments, const std::string& option, const std::string& name) {
  const fs::path path(name);
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  const bool has_data = fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) > 0;
  if (has_data && !arguments.text("--force") &&
      !(arguments.checkpoint && arguments.checkpoint->has_written(fingerprint(path)))) {
    throw InputError(
        fmt::format("{}: {} exists. Give another name, or --force to replace it", option, name));
  }
  const fs::path target = exists ? path : (path.has_parent_path() ? path.parent_path() : ".") / "";
  if (!path.has_filename() || fs::is_directory(path, ignored) ||
      access(target.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("{}: '{}' cannot be written", option, name));
  }
  const auto resolved = [](const std::string& text) {
    return fs::weakly_canonical(fs::absolute(text));
  };
  for (const std::string other :
       {"--output", "--history", "--branch", "--to", "--truth", "--marginals", "--factor-marginals",
        "--local-marginals", "--histogram", "--types", "--dump", "--solution", "--color",
        "--members", "--plot"}) {
    const std::optional<std::string> taken = arguments.text(other);
    if (other != option && taken && !taken->empty() && resolved(*taken) == resolved(name)) {
      throw InputError(fmt::format("{} and {} name the same file", option, other));
    }
  }
}

}  // namespace

void check_writable(const Arguments& arguments, const std::string& option,
                    const std::string& name) {
  // A process that looked later could find the first one's rows there already.
  arguments.cluster.on_first([&] { check_file(arguments, option, name); });
}

std::optional<std::string> writable_file(const Arguments& arguments, const std::string& option) {
  std::optional<std::string> name = arguments.text(option);
  if (name) check_writable(arguments, option, *name);
  return name;
}

void save(const Arguments& arguments, const std::string& name,
          const std::function<void(const fs::path&)>& write) {
  if (arguments.cluster.rank > 0) return;
  replace_file(name, [&](const fs::path& draft) {
    write(draft);
    if (arguments.checkpoint && fs::is_regular_file(draft))
      arguments.checkpoint->will_write(fingerprint(draft));
  });
}

void save(const Arguments& arguments, const std::string& name, const std::string& bytes) {
  save(arguments, name, [&](const fs::path& draft) { write_bytes(draft, bytes); });
}

}  // namespace cavity::program
