// What the models of constraints on `--arity` variables share.
#pragma once

#include "host/model/description.hpp"

namespace cavity {

struct Constraints {
  int arity;
  bool hard;
  double violated;  ///< the weight exp(−β), which is the control
};

Constraints read_constraints(const Setting& setting);
/// That weight as `beta` or `temperature`.
std::optional<double> express_violation(std::string_view name, double weight);

/// The inputs of a constraint.
inline kernels::Inputs other_variables(int arity) {
  return {.cumulative = std::vector(arity - 1, 0.0), .mean = arity - 1.0};
}

/// Survey propagation for constraints that forbid variables of q states to be all alike.
Problem warning_problem(int q, int arity, const Setting& setting);

}  // namespace cavity
