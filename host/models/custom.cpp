#include <fmt/format.h>

#include "cavity/errors.hpp"
#include "cavity/extend/model.hpp"
#include "host/models/description.hpp"
#include "host/numerics/bisect.hpp"

namespace cavity::extend {

Model make_model(const kernels::BoundRule& rule, const Traits& traits) {
  if (traits.weakest == traits.strongest || !(traits.max_order > 0)) {
    throw InputError(fmt::format(
        "{} needs a control whose two ends differ, and a positive max_order", traits.name));
  }
  const auto build = [rule, traits](const Setting& setting) {
    const double control = setting.vary == "control" ? traits.weakest : setting.need("control");
    const auto passed_on = [&](double value) {
      return traits.transmission ? traits.transmission(value) : 0;
    };
    const auto unstable = [&](double value) {
      return passed_on(value) * setting.offspring.mean > 1;
    };
    Axis axis{.origin = traits.weakest, .limit = traits.strongest};
    if (unstable(axis.limit)) axis.linear = bisect(axis.origin, axis.limit, unstable);
    return Problem{.rule = rule,
                   .control = control,
                   .inputs = {setting.offspring},
                   .rule_axis = axis,
                   .express = [](std::string_view, double value) { return value; },
                   .facts = {.max_order = traits.max_order, .transmission = passed_on(control)}};
  };
  return {
      .name = traits.name,
      .own = std::make_shared<Description>(Description{
          traits.name,
          {{"control", parameter::real, -parameter::huge, parameter::huge, "The rule's parameter"},
           parameter::init},
          "control",
          build})};
}

}  // namespace cavity::extend
