// The text of `--help`. The parser's own changes from version to version, and the manual has ours.
#pragma once

#include <span>
#include <string>

#include "src/command.hpp"

namespace cavity::program {

/// Of the command with this name, of a group such as `graph`, or with no name of the program.
std::string help_text(std::span<const Command> commands, const std::string& name);

}  // namespace cavity::program
