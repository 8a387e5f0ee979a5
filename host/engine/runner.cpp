#include "host/engine/runner.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>
#include <utility>

namespace cavity {
namespace {

double work_of(const std::vector<Task>& tasks) {
  double work = 0;
  for (const Task& task : tasks) work += task.job.work();
  return work;
}

}  // namespace

const RunOptions& Session::options() const { return runner_->options_; }

Backend Session::backend() const { return runner_->executor_.device().backend; }

std::vector<kernels::Trace> Session::run(const std::vector<Task>& tasks) {
  std::vector<kernels::Trace> traces = runner_->submit(*this, tasks);
  stopped_ = traces.size() < tasks.size();
  if (stopped_) throw Stopped();
  work_ += work_of(tasks);
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    updates_ += tasks[i].job.updates();
    seconds_ += traces[i].seconds;
  }
  return traces;
}

void Session::show(const Estimate& estimate, double wanted_error) {
  estimate_ = estimate;
  // Only the last rounds, which are most of the work, count towards the error.
  expected_work_ = work_ * std::pow(estimate.error / wanted_error, 2) / 2;
}

std::vector<kernels::Trace> Runner::submit(const Session& session, const std::vector<Task>& tasks) {
  Request request{&session, &tasks};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&request);
  changed_.notify_all();
  changed_.wait(lock, [&] { return request.answered; });
  return std::move(request.traces);
}

/// Keeps the exception being handled. The caller holds the lock.
void Runner::fail() {
  if (!failure_) failure_ = std::current_exception();
  stopping_ = true;
}

void Runner::plan_rows(const Solve& solve) {
  std::unique_lock lock(mutex_);
  while (!stopping_ && next_row_ < progress_.rows) {
    const std::size_t row = next_row_++;
    lock.unlock();
    try {
      Session session(*this, row);
      std::vector<Row> lines = solve(row, session);
      lock.lock();
      if (session.stopped()) continue;
      finished_[row] = std::move(lines);
      finished_work_ += session.work_;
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

/// 32 rows of a few dozen populations each fill the largest GPU. Fewer finish sooner.
std::size_t Runner::rows_at_once() const {
  const int own = executor_.device().backend == Backend::cuda ? 32 : (executor_.threads() + 1) / 2;
  std::size_t rows = 0;
  for (const std::string& one : options_.cluster.exchange(std::to_string(own)))
    rows += std::stoi(one);
  return std::clamp<std::size_t>(rows, 2, 256);
}

/// A row is taken to need what the finished ones did, unless it knows that it needs more.
void Runner::report(const std::vector<Request*>& requests, double seconds_in_batch) {
  for (const auto& [row, lines] : std::exchange(finished_, {})) {
    if (options_.finished) options_.finished(row, lines);
  }
  if (!options_.progress) return;
  const auto done_rows = static_cast<double>(progress_.rows_done);
  const double rate = timed_seconds_ > 0 ? options_.cluster.size * timed_work_ / timed_seconds_ : 0;
  double done = finished_work_;
  double total = finished_work_;
  double pending = 0;
  progress_.estimate.reset();
  for (const Request* request : requests) {
    const Session& session = *request->session;
    pending += work_of(*request->tasks);
    done += session.work_;
    total += std::max({session.expected_work_, session.work_ + work_of(*request->tasks),
                       finished_work_ / std::max(1.0, done_rows)});
    if (!progress_.estimate) progress_.estimate = session.estimate_;
  }
  done += std::min(0.95 * pending, rate * seconds_in_batch);
  total *= static_cast<double>(progress_.rows) /
           std::max(1.0, done_rows + static_cast<double>(requests.size()));
  progress_.share = progress_.rows_done == progress_.rows ? 1 : done / std::max(1.0, total);
  if (rate > 0) progress_.seconds_left = std::max(0.0, total - done) / rate;
  options_.progress(progress_);
}

void Runner::answer(const std::vector<Request*>& requests) {
  std::vector<const Task*> batch;
  for (const Request* request : requests) {
    for (const Task& task : *request->tasks) batch.push_back(&task);
  }
  const std::thread::id caller = std::this_thread::get_id();
  const Clock::time_point began = Clock::now();
  Clock::time_point reported = began;
  std::atomic<bool> cancelled = false;
  std::vector<kernels::Trace> traces = run_resumably(executor_, options_, batch, [&] {
    if (std::this_thread::get_id() == caller &&
        Clock::now() - reported > std::chrono::milliseconds(250)) {
      reported = Clock::now();
      report(requests, std::chrono::duration<double>(reported - began).count());
    }
    if (!cancelled && options_.cancelled && options_.cancelled()) cancelled = true;
    return cancelled.load();
  });
  stopping_ = traces.size() < batch.size();
  if (stopping_) return;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    timed_work_ += batch[i]->job.work();
    timed_seconds_ += traces[i].seconds;
  }
  auto next = std::make_move_iterator(traces.begin());
  for (Request* request : requests) {
    request->traces.assign(next, next + std::ssize(*request->tasks));
    next += std::ssize(*request->tasks);
  }
}

void Runner::solve_rows(std::size_t rows, const Solve& solve) {
  const std::size_t planners = std::min(rows, rows_at_once());
  std::vector<std::jthread> threads;
  std::unique_lock lock(mutex_);
  progress_ = {.rows = rows};
  next_row_ = 0;
  try {
    for (; planners_ < planners; ++planners_) threads.emplace_back([&] { plan_rows(solve); });
  } catch (...) {
    fail();
  }
  while (planners_ > 0) {
    changed_.wait(lock, [&] { return waiting_.size() == planners_; });
    std::vector<Request*> requests = std::exchange(waiting_, {});
    // Every process must see the same batch.
    std::ranges::sort(requests, {}, [](const Request* request) { return request->session->row_; });
    try {
      if (!failure_) report(requests, 0);
      if (!stopping_ && !requests.empty()) answer(requests);
    } catch (...) {
      fail();
    }
    for (Request* request : requests) request->answered = true;
    changed_.notify_all();
  }
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace cavity
