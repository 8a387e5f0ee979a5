// Solves the rows of a grid side by side, so that their tasks share batches.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <vector>

#include "cavity/run.hpp"
#include "host/population/executor.hpp"

namespace cavity {

class Runner;

/// One row's handle on the runner. A solver is plain sequential code that calls `run`.
class Session {
 public:
  explicit Session(Runner& runner) : runner_(&runner) {}

  /// Waits for the traces, in the order of the tasks.
  std::vector<kernels::Trace> run(const std::vector<Task>& tasks);

  [[nodiscard]] const RunOptions& options() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] double updates_per_second() const { return seconds_ > 0 ? updates_ / seconds_ : 0; }

 private:
  Runner* runner_;
  double updates_ = 0;
  double seconds_ = 0;
};

/// Each row in progress has a thread that only plans. When all of them wait, the calling thread
/// runs their tasks as one batch. Tasks are pure, so the batching cannot change a result.
class Runner {
 public:
  explicit Runner(const RunOptions& options) : options_(options), executor_(options) {}

  /// Refuses before any work a population that cannot fit.
  void check_fits(const Problem& problem) const;

  /// Calls `solve` for each row. After a cancellation some calls are cut short or never made.
  /// The first exception stops every row and is thrown again here.
  void solve_rows(std::size_t rows, const std::function<void(std::size_t, Session&)>& solve);

 private:
  friend class Session;

  struct Request {
    const std::vector<Task>* tasks;
    std::vector<kernels::Trace> traces;
    bool answered = false;
  };
  /// Unwinds a solver that must stop.
  struct Stopped : std::exception {};

  std::vector<kernels::Trace> submit(const std::vector<Task>& tasks);
  void plan_rows(const std::function<void(std::size_t, Session&)>& solve);
  void answer(const std::vector<Request*>& requests);
  void fail();

  RunOptions options_;
  Executor executor_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Request*> waiting_;
  std::size_t planners_ = 0;
  std::size_t next_row_ = 0;
  Progress progress_;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace cavity
