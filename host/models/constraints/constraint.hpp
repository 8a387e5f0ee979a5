// What the models of constraints on `arity` variables share.
#pragma once

#include "host/models/description.hpp"
#include "kernels/population/rules/constraint.hpp"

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

namespace parameter {
inline constexpr Parameter arity{"arity", integer, 2, kernels::max_arity,
                                 "Variables in a constraint"};
}

/// A violated constraint weighs exp(−β).
void factor_weights(const Point& point, Disorder& disorder, Specification& model);

template <class Typed>
Model constraint_model(const char* name, const Typed& typed) {
  return observed(
      named(name,
            {{"arity", typed.arity}, {"beta", typed.beta}, {"temperature", typed.temperature}}),
      typed);
}

}  // namespace cavity
