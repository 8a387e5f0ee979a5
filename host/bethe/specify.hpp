// From points and options to models on instances.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "host/bethe/specification.hpp"

namespace cavity {

/// One point's model on one of its instances.
struct Case {
  std::size_t row;
  int index;
  Specification specification;
};

/// Calls `solve` with all the cases on one instance, for each instance in turn, until it returns
/// false. Throws InputError for points and options that do not go together.
void for_each_instance(std::span<const Point> points, const InstanceOptions& options,
                       const std::function<bool(std::vector<Case>)>& solve);

}  // namespace cavity
