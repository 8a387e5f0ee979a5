#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/model/description.hpp"
#include "host/model/parameters.hpp"

namespace cavity {

std::optional<double> Setting::get(std::string_view name) const {
  const auto found = model.values.find(name);
  return found == model.values.end() ? std::nullopt : std::optional(found->second);
}

double Setting::need(std::string_view name) const {
  const std::optional<double> value = get(name);
  if (!value) {
    throw InputError(fmt::format("--{} is needed. {}", name, find_parameter(name)->help));
  }
  return *value;
}

std::string_view Setting::one_of(std::initializer_list<std::string_view> names) const {
  const auto spelled = [&](std::string_view name) {
    return fmt::format("{}{}", name == vary ? "--vary " : "--", name);
  };
  std::string_view given;
  for (const std::string_view name : names) {
    if (!get(name) && name != vary) continue;
    if (!given.empty()) {
      throw InputError(
          fmt::format("{} and {} both set the channel; give one", spelled(given), spelled(name)));
    }
    given = name;
  }
  return given;
}

int Setting::regular_children(std::string_view subject) const {
  const auto positive = [](double share) { return share > 0; };
  if (offspring.poisson || offspring.cumulative.empty() ||
      std::ranges::any_of(offspring.cumulative, positive)) {
    throw InputError(fmt::format(
        "{} needs a regular tree, --children or --degree: on any other, the channel differs from "
        "edge to edge",
        subject));
  }
  if (vary == "children" || vary == "degree" || vary == "q") {
    throw InputError(
        fmt::format("{0} can be solvable over a window of --{1}, so --vary {1} has no one answer. "
                    "Scan --{1} instead",
                    subject, vary));
  }
  return static_cast<int>(offspring.cumulative.size());
}

}  // namespace cavity
