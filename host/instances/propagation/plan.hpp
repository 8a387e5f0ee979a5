// The choices that are made for one model before it is iterated: precision, limits and starts.
#pragma once

#include <functional>

#include "host/instances/cases.hpp"
#include "host/numerics/random.hpp"

namespace cavity {

struct Plan {
  Precision precision = Precision::twice;
  kernels::bp::Run run;
  std::vector<Start> starts;
  /// The starts were not asked for, so only the best fixed point is reported.
  bool best_only = false;
};

/// `forest` says that the instance has no cycle.
Plan make_plan(const Specification& model, const BpOptions& options, bool forest);

/// The first messages of one start. They depend on the seed and the start's number alone.
class Starter {
 public:
  Starter(const Case& on, const BpOptions& options, Start start, int number);

  /// Call this once for each socket, in order.
  void next(std::uint32_t variable, std::span<double> logs);

 private:
  Start start_;
  const std::vector<int>& truth_;
  Random random_;
  double spread_;
  int favored_ = 0;
};

}  // namespace cavity
