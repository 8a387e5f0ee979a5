// From points and options to models on instances.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "host/engine/ledger/parts.hpp"
#include "host/reference/specification.hpp"

namespace cavity {

/// One point's model on one of its instances.
struct Case {
  std::size_t row;
  int index;
  Specification specification;
};

/// Every point on each of its instances. Throws InputError for points and options that do not go
/// together.
std::vector<PartOfRow> all_cases(std::span<const Point> points, const InstanceOptions& options);

/// Calls `solve` with the wanted cases on one instance, for each instance in turn, until it returns
/// false.
void for_each_instance(std::span<const Point> points, const InstanceOptions& options,
                       std::span<const PartOfRow> wanted,
                       const std::function<bool(std::vector<Case>)>& solve);

}  // namespace cavity
