// The files that a command writes.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "src/command.hpp"

namespace cavity::program {

/// Throws InputError if the file cannot be written, or has data that the checkpoint's run did not
/// write and there is no `--force`. Every process must call this.
void check_writable(const Arguments& arguments, const std::string& option, const std::string& name);
/// The file that the option names, after that check.
std::optional<std::string> writable_file(const Arguments& arguments, const std::string& option);

/// Replaces the file whole, and has the checkpoint know it. Only the first process writes.
void save(const Arguments& arguments, const std::string& name,
          const std::function<void(const std::filesystem::path&)>& write);
void save(const Arguments& arguments, const std::string& name, const std::string& bytes);

}  // namespace cavity::program
