// The options that can change a result. A checkpoint, and the processes of a cluster, must all have
// the same, however they are spelled.
#pragma once

#include "src/command.hpp"

namespace cavity::program {

/// Throws InputError unless every process has the first one's command, options, files and build.
/// All must call this, and then have the first one's spelling.
void agree_on_settings(Arguments& arguments, const Command& command);

/// For `--checkpoint`. The options are then spelled as in the run that began the work, so that the
/// rows have its columns and its random numbers.
void open_checkpoint(Arguments& arguments, const Command& command);

}  // namespace cavity::program
