// The text of `--help`. The parser's own changes from version to version, and the manual has ours.
#include "src/command.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cavity::program {
namespace {

constexpr std::string_view help_entry =
    "  -h,--help                   Print this help message and exit\n";

std::string entry(const std::string& name, const std::string& text) {
  return fmt::format("  {:<27} {}\n", name, text);
}

std::string summary_of_group(const std::string& group) {
  if (group.empty()) return "The cavity method on sparse random graphs.";
  return group == "theory" ? "Closed forms" : "Generate, describe and convert instances";
}

std::string help_of(const Command& command) {
  std::vector<std::pair<std::string, std::string>> groups{{"Positionals", ""},
                                                          {"Options", std::string(help_entry)}};
  std::string positionals;
  for (const Option& option : command.options) {
    if (option.hidden) continue;
    auto group = std::ranges::find(groups, option.group, [](const auto& one) { return one.first; });
    if (group == groups.end()) group = groups.insert(group, {option.group, ""});
    group->second += entry(option.name + " " + option.value, option.help);
    if (group == groups.begin()) positionals += " [" + option.name + "]";
  }
  std::string text =
      fmt::format("{}\nUsage: cavity {} [OPTIONS]{}\n", command.summary, command.name, positionals);
  for (const auto& [title, entries] : groups) {
    if (!entries.empty()) text += fmt::format("\n{}:\n{}", title, entries);
  }
  return fmt::format("{}\nExamples:\n{}\n", text, command.examples);
}

}  // namespace

std::string help_text(std::span<const Command> commands, const std::string& name) {
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command != commands.end()) return help_of(*command);
  const std::string prefix = name.empty() ? "" : name + " ";
  std::string list;
  for (const Command& one : commands) {
    if (!one.name.starts_with(prefix)) continue;
    const std::string rest = one.name.substr(prefix.size());
    const std::string word = rest.substr(0, rest.find(' '));
    const std::string line = entry(word, word == rest ? one.summary : summary_of_group(word));
    if (!list.ends_with(line)) list += line;
  }
  return fmt::format(
      "{0}\nUsage: cavity {1}[OPTIONS] COMMAND\n\nOptions:\n{2}{3}\nSubcommands:\n{4}\n"
      "`cavity {1}COMMAND --help` has each command's options and examples.\n",
      summary_of_group(name), prefix, help_entry,
      name.empty() ? entry("--version", "Print the version and exit") : "", list);
}

}  // namespace cavity::program
