// Collects message sets into jobs, and runs as many together as fit in memory.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "host/engine/executor.hpp"
#include "host/instances/propagation/beliefs.hpp"
#include "host/instances/propagation/layout.hpp"
#include "host/instances/propagation/plan.hpp"
#include "kernels/bp/job.hpp"

namespace cavity {

/// One start of one case.
struct MessageSet {
  std::shared_ptr<const Case> on;
  kernels::bp::Run run;
  Start start;
  int number;
};

/// How a set's iteration ended. `evaluate` is valid during the call that is given this.
struct Ending {
  kernels::bp::Run run;
  Precision precision;
  double updates_per_second;
  std::function<Solution()> evaluate;
};

using Finish = std::function<void(const MessageSet&, const Ending&)>;

template <class Real>
class Batch {
 public:
  Batch(Executor& executor, const BpOptions& options, Finish finish)
      : executor_(executor), options_(options), finish_(std::move(finish)) {}

  /// Sets that one layout serves. This may run what has been added so far.
  void add(std::span<const MessageSet> sets);
  void run();

 private:
  struct Entry {
    std::shared_ptr<const Layout> layout;
    std::vector<MessageSet> sets;
  };

  [[nodiscard]] kernels::bp::Job<Real> make_job(const Entry& entry) const;
  Solution evaluate(const Entry& entry, kernels::bp::Job<Real>& job, int set) const;

  Executor& executor_;
  const BpOptions& options_;
  Finish finish_;
  std::vector<Entry> entries_;
  std::size_t bytes_ = 0;
};

}  // namespace cavity
