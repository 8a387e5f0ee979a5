// What a point says about its instances.
#pragma once

#include <vector>

#include "cavity/graph.hpp"
#include "host/ledger/key.hpp"

namespace cavity {

/// Points with the same key have the same instances, whatever their temperatures and fields.
Key instance_key(const Point& point, std::uint64_t graph_seed);

/// Throws InputError unless the model is one for instances, and its values are its own and in
/// range.
void check_instance_point(const Point& point);

struct Blocks {
  std::vector<double> sizes;
  Matrix affinity;  ///< n times the chance of an edge
};
/// Of `sbm`, with its noise, and rescaled to the ensemble's mean degree if there is one.
Blocks blocks_of(const Point& point);

/// Throws InputError if it is missing.
double need(const Point& point, std::string_view name);
inline bool is_set(const Point& point, std::string_view flag) {
  return point.get(flag).value_or(0) != 0;
}

}  // namespace cavity
