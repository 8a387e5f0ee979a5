#include "host/population/runner.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "host/population/sizes.hpp"

namespace cavity {
namespace {

/// This many rows of a few dozen populations each fill the largest GPU.
constexpr std::size_t rows_at_once = 32;

}  // namespace

const RunOptions& Session::options() const { return runner_->options_; }

Backend Session::backend() const { return runner_->executor_.device().backend; }

std::vector<kernels::Trace> Session::run(const std::vector<Task>& tasks) {
  std::vector<kernels::Trace> traces = runner_->submit(tasks);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    updates_ += tasks[i].job.updates();
    seconds_ += traces[i].seconds;
  }
  return traces;
}

void Runner::check_fits(const Problem& problem) const {
  // Left to themselves, the solvers grow their populations to about this.
  const std::int64_t largest = default_members(problem, 1U << 19, 1U << 17);
  executor_.check_fits(problem,
                       options_.population ? members_for(problem, *options_.population) : largest);
}

std::vector<kernels::Trace> Runner::submit(const std::vector<Task>& tasks) {
  Request request{&tasks};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&request);
  changed_.notify_all();
  changed_.wait(lock, [&] { return request.answered; });
  if (stopping_) throw Stopped();
  return std::move(request.traces);
}

/// Keeps the exception being handled. The caller holds the lock.
void Runner::fail() {
  if (!failure_) failure_ = std::current_exception();
  stopping_ = true;
}

void Runner::plan_rows(const std::function<void(std::size_t, Session&)>& solve) {
  std::unique_lock lock(mutex_);
  while (!stopping_ && next_row_ < progress_.rows) {
    const std::size_t row = next_row_++;
    lock.unlock();
    try {
      Session session(*this);
      solve(row, session);
      lock.lock();
      ++progress_.rows_done;
    } catch (const Stopped&) {
      lock.lock();
    } catch (...) {
      lock.lock();
      fail();
    }
  }
  --planners_;
  changed_.notify_all();
}

void Runner::answer(const std::vector<Request*>& requests) {
  std::vector<const Task*> batch;
  for (const Request* request : requests) {
    for (const Task& task : *request->tasks) {
      batch.push_back(&task);
      progress_.updates += task.job.updates();
    }
  }
  std::atomic<bool> cancelled = false;
  std::vector<kernels::Trace> traces = executor_.run(batch, [&] {
    if (!cancelled && options_.cancelled && options_.cancelled()) cancelled = true;
    return cancelled.load();
  });
  stopping_ = cancelled;
  auto next = std::make_move_iterator(traces.begin());
  for (Request* request : requests) {
    request->traces.assign(next, next + std::ssize(*request->tasks));
    next += std::ssize(*request->tasks);
  }
  if (options_.progress) options_.progress(progress_);
}

void Runner::solve_rows(std::size_t rows, const std::function<void(std::size_t, Session&)>& solve) {
  std::vector<std::jthread> threads;
  std::unique_lock lock(mutex_);
  progress_ = {.rows = rows};
  next_row_ = 0;
  try {
    for (; planners_ < std::min(rows, rows_at_once); ++planners_) {
      threads.emplace_back([&] { plan_rows(solve); });
    }
  } catch (...) {
    fail();
  }
  while (planners_ > 0) {
    changed_.wait(lock, [&] { return waiting_.size() == planners_; });
    const std::vector<Request*> requests = std::exchange(waiting_, {});
    try {
      if (!stopping_) answer(requests);
    } catch (...) {
      fail();
    }
    for (Request* request : requests) request->answered = true;
    changed_.notify_all();
  }
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace cavity
