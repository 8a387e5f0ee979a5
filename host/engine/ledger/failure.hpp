// An exception as text, for another process to throw again.
#pragma once

#include <string>

#include "cavity/errors.hpp"

namespace cavity {

inline std::string failure_note(const std::exception& error) {
  return (dynamic_cast<const InputError*>(&error) != nullptr ? "I" : "E") +
         std::string(error.what());
}

inline void throw_if_failure(const std::string& note) {
  if (note.starts_with('I')) throw InputError(note.substr(1));
  if (note.starts_with('E')) throw Error(note.substr(1));
}

}  // namespace cavity
