#include "src/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "cavity/checkpoint.hpp"
#include "cavity/errors.hpp"
#include "host/io/text.hpp"

namespace cavity::program {
namespace {

namespace fs = std::filesystem;
using Settings = Checkpoint::Settings;

/// How a run is made, and not what it finds.
constexpr auto incidental = std::to_array<std::string_view>(
    {"--backend", "--threads", "--memory", "--checkpoint", "--max-time"});
constexpr std::string_view hashed = "a file with the hash ";

bool changes_results(const Option& option) {
  return option.group != "Output" && std::ranges::count(incidental, option.name) == 0;
}

fs::file_status status_of(const Option& option, const std::string& text) {
  std::error_code ignored;
  return option.value == "FILE" || option.value == "LAW"
             ? fs::status(text, ignored)
             : fs::file_status(fs::file_type::not_found);
}

Settings settings_of(const Arguments& arguments, const Command& command) {
  Settings settings{{"the command", command.name}};
  if (lower_case(arguments.text("--backend").value_or("")) == "reference")
    settings["--backend"] = "reference";
  for (const Option& option : command.options) {
    const std::optional<std::string> text = arguments.text(option.name);
    if (!text || !changes_results(option)) continue;
    const bool file = fs::is_regular_file(status_of(option, *text));
    settings[option.name] = file ? fmt::format("{}{:016x}", hashed, fingerprint(*text)) : *text;
  }
  return settings;
}

/// Throws InputError for a text that the option does not take.
std::string plainest(const Option& option, const Arguments& arguments, std::string text) {
  if (option.spell) text = option.spell(arguments, text);
  if (text.empty()) text = option.usual;
  const auto is = [&](std::initializer_list<std::string_view> values) {
    return std::ranges::count(values, option.value) > 0;
  };
  if (is({"NAME", "NAMES", "KINDS", "WHICH"}))
    return fmt::to_string(fmt::join(split(lower_case(text), ","), ","));
  if (is({"LAW"})) return fmt::to_string(fmt::join(parse_degree_law(text, option.name), ","));
  // A seed has more digits than a double.
  if (option.name.ends_with("seed"))
    return text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
  if (is({"N", "NUMBER", "NUMBERS", "INTEGERS", "LIST", "RADII"}))
    return fmt::to_string(fmt::join(parse_scan(text, option.name), ","));
  return text;
}

Checkpoint::Meaning meaning_of(const Arguments& arguments, const Command& command) {
  return [&](const std::string& name, const std::optional<std::string>& text) {
    const auto option = std::ranges::find(command.options, name, &Option::name);
    try {
      if (option != command.options.end() && !option->value.empty() && text != "")
        return plainest(*option, arguments, text.value_or(""));
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it is compared as it stands
    }
    return text ? "as given: " + *text : "";
  };
}

void respell(Arguments& arguments, const Command& command, const Settings& settings) {
  for (const Option& option : command.options) {
    if (!changes_results(option)) continue;
    const auto found = settings.find(option.name);
    if (found == settings.end()) {
      arguments.given.erase(option.name);
    } else if (!found->second.starts_with(hashed)) {
      arguments.given[option.name] = found->second;
    }
  }
}

}  // namespace

void agree_on_settings(Arguments& arguments, const Command& command) {
  if (arguments.cluster.size == 1) return;
  std::ostringstream own;
  arguments.cluster.together([&] {
    Settings settings = settings_of(arguments, command);
    settings["the build"] = build_id();
    // What is to be written decides what is computed, and which steps are taken together.
    for (const Option& option : command.options) {
      const bool writes =
          option.name == "--checkpoint" || (option.group == "Output" && option.value == "FILE");
      if (writes && arguments.text(option.name)) settings[option.name] = "given";
    }
    for (const auto& [name, value] : settings) own << std::quoted(name) << std::quoted(value);
  });
  std::vector<Settings> all;
  for (const std::string& text : arguments.cluster.exchange(own.str())) {
    std::istringstream in(text);
    Settings& settings = all.emplace_back();
    for (std::string name; in >> std::quoted(name);) in >> std::quoted(settings[name]);
  }
  // Only the first decides, since the others may not even have its command.
  arguments.cluster.on_first([&] {
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      const std::string difference =
          Checkpoint::difference(all[0], all[rank], meaning_of(arguments, command));
      if (difference.empty()) continue;
      throw InputError(
          fmt::format("all processes need the same options, but from process 0 to process {}, {}",
                      rank, difference));
    }
  });
  respell(arguments, command, all[0]);
}

void open_checkpoint(Arguments& arguments, const Command& command) {
  const std::optional<std::string> folder = arguments.text("--checkpoint");
  if (!folder) return;
  arguments.checkpoint = std::make_shared<Checkpoint>(
      *folder, settings_of(arguments, command), arguments.cluster, meaning_of(arguments, command));
  respell(arguments, command, arguments.checkpoint->settings());
  arguments.reads_a_pipe = std::ranges::any_of(command.options, [&](const Option& option) {
    return changes_results(option) &&
           fs::is_other(status_of(option, arguments.text(option.name).value_or("")));
  });
}

}  // namespace cavity::program
