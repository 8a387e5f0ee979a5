// The size of a random linear system, from any two of its equations, variables and their ratio.
#pragma once

#include <cstdint>

#include "cavity/model.hpp"

namespace cavity {

struct SystemSize {
  int arity;
  std::uint32_t equations;
  std::uint32_t variables;
};

/// Throws InputError unless the point is an `Xorsat` and a `System`.
SystemSize system_size(const Point& point);

}  // namespace cavity
