#include <fmt/format.h>

#include <algorithm>

#include "cavity/errors.hpp"
#include "host/models/description.hpp"

namespace cavity {

std::optional<double> Setting::get(std::string_view name) const {
  const auto found = model.values.find(name);
  return found == model.values.end() ? std::nullopt : std::optional(found->second);
}

double Setting::need(std::string_view name) const { return cavity::need({model}, name); }

std::string_view Setting::one_of(std::initializer_list<std::string_view> names) const {
  const auto spelled = [&](std::string_view name) {
    return name == vary ? fmt::format("`vary` {}", name) : fmt::format("`{}`", name);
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

bool Setting::regular() const {
  const auto positive = [](double share) { return share > 0; };
  return !offspring.poisson && std::ranges::none_of(offspring.cumulative, positive);
}

void Setting::refuse_windows(std::string_view subject) const {
  const Parameter* varied = find_parameter(model, vary);
  if (vary != "q" && (varied == nullptr || !varied->of_ensemble)) return;
  throw InputError(
      fmt::format("{0} can be solvable over a window of `{1}`, so `vary` {1} has no one answer. "
                  "Scan `{1}` instead",
                  subject, vary));
}

}  // namespace cavity
