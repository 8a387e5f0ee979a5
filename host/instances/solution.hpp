// What a method finds on one instance, and how that becomes a result.
#pragma once

#include <vector>

#include "host/reference/specification.hpp"
#include "kernels/bp/network.hpp"

namespace cavity {

struct Solution {
  Status status = Status::interrupted;
  double log_z = 0;
  /// E log weight, summed over the factors and over the variables.
  double factor_logs = 0;
  double vertex_logs = 0;
  std::vector<double> marginals;
  std::vector<std::vector<double>> factor_marginals;
  std::vector<double> local;
};

/// The states of these variables. Throws InputError if a table over them would be too large.
std::vector<int> joint_shape(const Specification& model, std::span<const std::uint32_t> variables);

/// The result for one instance, without what is particular to the method. It takes the solution's
/// marginals if they are to be kept.
Inference summarize(const Point& point, const Specification& model, const InstanceOptions& options,
                    Solution& solution);

/// The mean over instances.
Inference average(std::vector<Inference> results);

/// The planted or given state of each variable; empty if there is none.
inline const std::vector<int>& truth_of(const Specification& model,
                                        const InstanceOptions& options) {
  return options.truth.empty() ? model.instance->planted : options.truth;
}

}  // namespace cavity
