// A command as data. Only main.cpp knows the parser, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>
#include "cavity/run.hpp"

namespace cavity::program {

namespace exit_status {
inline constexpr int ok = 0;
inline constexpr int failure = 1;
inline constexpr int bad_input = 2;
inline constexpr int row_not_ok = 3;
}  // namespace exit_status

struct Arguments;

struct Option {
  std::string name;   ///< with its dashes; without, for a positional one
  std::string value;  ///< how the help names its value; empty for a flag
  std::string help;
  std::string group;
  /// The value that is the same as leaving it out, if there is one.
  std::string usual{};
  /// Puts one spelling in place of others. An empty text is an option that is left out.
  std::function<std::string(const Arguments&, const std::string&)> spell{};
  bool hidden = false;  ///< from the help
};

/// The options that were given, as text. Each reader throws InputError, naming the option.
struct Arguments {
  std::string command_line;
  std::map<std::string, std::string, std::less<>> given;
  Cluster cluster;
  std::shared_ptr<Checkpoint> checkpoint;
  /// The checkpoint cannot tell whether such an input is the one that it had before.
  bool reads_a_pipe = false;

  /// Prints each line once on standard error, unless this process is to be quiet.
  [[nodiscard]] Notice notice() const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::optional<double> number(const std::string& name) const;
  /// `1e6` is an integer too.
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name) const;
  [[nodiscard]] std::optional<int> small_integer(const std::string& name) const;
  /// The index among `choices`, in any letter case; 0 if the option was not given.
  [[nodiscard]] std::size_t choice(const std::string& name,
                                   const std::vector<std::string>& choices) const;
};

/// The library writes a parameter's name as `name`. This spells it --name.
std::string spell_options(const std::string& message);
/// The names that it knows, with their dashes.
std::set<std::string>& known_options();

std::size_t choose(const std::string& option, std::string_view word,
                   const std::vector<std::string>& choices);

struct Command {
  std::string name;  ///< one word, or a group's and a second
  std::string summary;
  std::string examples;
  std::vector<Option> options;
  std::function<int(const Arguments&)> run;  ///< returns the exit status
};

Command threshold_command();
Command reconstruct_command();
Command bounds_command();
Command rs_command();
Command survey_command();
std::vector<Command> theory_commands();
std::vector<Command> graph_commands();
Command bp_command();
Command exact_command();
Command sample_command();
Command peel_command();
Command solve_command();
Command reproduce_command();
Command bench_command();
Command devices_command();

/// Of the command with this name, of a group such as `graph`, or with no name of the program.
std::string help_text(std::span<const Command> commands, const std::string& name);

}  // namespace cavity::program
