// Solves the rows of a grid side by side, so that their tasks share batches.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <vector>
#include "cavity/run.hpp"
#include "host/engine/ledger/ledger.hpp"
#include "host/engine/tasks.hpp"

namespace cavity {

class Runner;

/// Unwinds a solver that must stop. One that has an estimate by then may catch it and return that.
struct Stopped : std::exception {};

/// One row's handle on the runner. A solver is plain sequential code that calls `run`.
class Session {
 public:
  Session(Runner& runner, std::size_t row) : runner_(&runner), row_(row) {}

  /// Waits for the traces, in the order of the tasks. Throws Stopped.
  std::vector<kernels::Trace> run(const std::vector<Task>& tasks);
  /// Whether `run` has thrown that.
  [[nodiscard]] bool stopped() const { return stopped_; }

  /// For the progress: the row's estimate so far, and the error that it is to reach.
  void show(const Estimate& estimate, double wanted_error);

  [[nodiscard]] const RunOptions& options() const;
  [[nodiscard]] Backend backend() const;
  /// Floats moved so far.
  [[nodiscard]] double work() const { return work_; }
  [[nodiscard]] double updates_per_second() const { return seconds_ > 0 ? updates_ / seconds_ : 0; }

 private:
  friend class Runner;

  Runner* runner_;
  std::size_t row_;
  bool stopped_ = false;
  double updates_ = 0;
  double seconds_ = 0;
  // In floats moved.
  double work_ = 0;
  double expected_work_ = 0;
  std::optional<Estimate> estimate_;
};

/// Each row in progress has a thread that only plans. When all of them wait, the calling thread
/// runs their tasks as one batch. Tasks are pure, so the batching cannot change a result. In a
/// cluster every process plans every row, and does its share of each batch.
class Runner {
 public:
  /// Solves a row, and returns its lines for `RunOptions::finished`.
  using Solve = std::function<std::vector<Row>(std::size_t row, Session& session)>;

  explicit Runner(const RunOptions& options) : options_(options), executor_(options) {}

  [[nodiscard]] const Executor& executor() const { return executor_; }

  /// After a cancellation some calls are cut short or never made. The first exception stops every
  /// row and is thrown again here.
  void solve_rows(std::size_t rows, const Solve& solve);

 private:
  friend class Session;
  using Clock = std::chrono::steady_clock;

  struct Request {
    const Session* session;
    const std::vector<Task>* tasks;
    std::vector<kernels::Trace> traces;
    bool answered = false;
  };

  std::vector<kernels::Trace> submit(const Session& session, const std::vector<Task>& tasks);
  void plan_rows(const Solve& solve);
  [[nodiscard]] std::size_t rows_at_once() const;
  void answer(const std::vector<Request*>& requests);
  void report(const std::vector<Request*>& requests, double seconds_in_batch);
  void fail();

  RunOptions options_;
  Executor executor_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Request*> waiting_;
  std::size_t planners_ = 0;
  std::size_t next_row_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;

  Progress progress_;
  std::map<std::size_t, std::vector<Row>> finished_;  ///< and not yet passed on
  double finished_work_ = 0;                          ///< of all finished rows
  double timed_work_ = 0;
  double timed_seconds_ = 0;
};

/// In the order of the tasks. Empty after a stop, on every process.
std::vector<kernels::Trace> run_resumably(Executor& executor, const RunOptions& options,
                                          std::span<const Task* const> tasks,
                                          const kernels::StopRequest& stop);

}  // namespace cavity
