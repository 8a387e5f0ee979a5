// Collects message sets into jobs, and runs as many together as fit in memory.
#pragma once

#include <functional>
#include <memory>
#include <vector>
#include "host/engine/executor.hpp"
#include "host/instances/propagation/plan.hpp"
#include "host/instances/solution.hpp"
#include "host/reference/specification.hpp"
#include "kernels/bp/job.hpp"

namespace cavity {

/// Gives the logs of the message from a factor into this socket.
using MessageReader = std::function<void(std::size_t socket, std::span<double> logs)>;

/// `mean_field` is a block model's log weight for each state, and else empty. The status is `ok`
/// or `contradiction`.
Solution evaluate_beliefs(const Specification& model, const MessageReader& read,
                          std::span<const double> mean_field, const InstanceOptions& options);

struct Layout {
  kernels::bp::Network network;
  /// By socket: where the message from the factor to the variable begins.
  std::vector<std::uint32_t> places;
};

/// It serves every model with the same instance, node, q, couplings and fields, and with or
/// without an affinity. Throws InputError if the messages are too many to index.
Layout lay_out(const Specification& model);

/// The rows of settings of a job with this many sets, and one set's values in them.
std::size_t setting_rows(const Specification& model);
template <class Real>
void write_settings(const Specification& model, const kernels::bp::View<Real>& view, int set);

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

/// On the host, in doubles. Throws InputError for any model but Ising's.
void solve_tap(const MessageSet& set, const BpOptions& options, const Finish& finish);

}  // namespace cavity
