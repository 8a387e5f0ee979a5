// Makes a `Model` of a user's rule, for `reconstruct` and `find_threshold`. See docs/own-rule.md.
#pragma once

#include <functional>
#include <string>

#include "cavity/model.hpp"
#include "kernels/population/job.hpp"

namespace cavity::extend {

/// What the solvers must know of a rule with one stage. Its real parameter is named `control`.
struct Traits {
  std::string name;
  /// The ends of the control's range. At the first, no order survives.
  double weakest = 0;
  double strongest = 1;
  /// The order parameter of the informed start.
  double max_order = 1;
  /// What one input passes on of a small order parameter, by control. It only saves time.
  std::function<double(double)> transmission{};
};

Model make_model(const kernels::BoundRule& rule, const Traits& traits);

/// `List` is the list of variants that `cavity_add_rule` compiled.
template <class List, class Parameters>
Model make_model(List list, const Parameters& parameters, const Traits& traits) {
  return make_model(kernels::bind_rule(list, parameters), traits);
}

}  // namespace cavity::extend
