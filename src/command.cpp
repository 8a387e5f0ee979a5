#include "src/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <iostream>
#include <limits>

#include "cavity/errors.hpp"
#include "host/io/text.hpp"

namespace cavity::program {

std::set<std::string>& known_options() {
  static std::set<std::string> names;
  return names;
}

std::string spell_options(const std::string& message) {
  std::string spelled = message;
  for (const std::string& option : known_options())
    boost::replace_all(spelled, "`" + option.substr(2) + "`", option);
  return spelled;
}

Notice Arguments::notice() const {
  if (text("--quiet") || cluster.rank > 0) return {};
  return [](const std::string& line) {
    static std::set<std::string> said;
    // On a terminal, this takes the progress bar's place.
    if (said.insert(line).second)
      std::cerr << (isatty(STDERR_FILENO) != 0 ? "\r\x1b[K" : "") + spell_options(line) + '\n';
  };
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = given.find(name);
  return found == given.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> Arguments::number(const std::string& name) const {
  const std::optional<std::string> word = text(name);
  if (!word) return std::nullopt;
  const std::optional<double> value = parse_number(*word);
  if (!value) throw InputError(fmt::format("{} takes one finite number, not '{}'", name, *word));
  return value;
}

std::optional<std::int64_t> Arguments::integer(const std::string& name) const {
  const std::optional<double> value = number(name);
  if (!value) return std::nullopt;
  if (*value != std::floor(*value) || std::abs(*value) >= 0x1p53) {
    throw InputError(fmt::format("{} takes an integer below 2^53, not {}", name, *value));
  }
  return static_cast<std::int64_t>(*value);
}

std::optional<int> Arguments::small_integer(const std::string& name) const {
  const std::optional<std::int64_t> value = integer(name);
  if (!value) return std::nullopt;
  if (std::abs(*value) > std::numeric_limits<int>::max()) {
    throw InputError(fmt::format("{} cannot be as large as {}", name, *value));
  }
  return static_cast<int>(*value);
}

std::size_t Arguments::choice(const std::string& name,
                              const std::vector<std::string>& choices) const {
  return choose(name, text(name).value_or(choices.front()), choices);
}

std::size_t choose(const std::string& option, std::string_view word,
                   const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, lower_case(word));
  if (found == choices.end()) {
    throw InputError(
        fmt::format("{} must be one of {}, not '{}'", option, fmt::join(choices, ", "), word));
  }
  return found - choices.begin();
}

}  // namespace cavity::program
