// Runs populations through the ledger. With a checkpoint they pause now and then, so that the
// finished ones reach the journal and the long ones leave a snapshot.
#include "host/engine/runner.hpp"

#include <chrono>
#include <unordered_map>

#include "kernels/cpu/machine.hpp"
#include "kernels/population/layout.hpp"

namespace cavity {
namespace {

using Clock = std::chrono::steady_clock;
using kernels::Snapshot;
using kernels::Trace;

constexpr double shortest_stretch = 1;
/// A stretch lasts a second longer for so many bytes of snapshots.
constexpr double bytes_per_second = 2e7;

struct Pending {
  std::size_t unit;
  Task task;
  std::uint64_t name;
};

/// The seconds between pauses. There are none if the snapshots' copies would not fit in memory.
double stretch_of(const Executor& executor, std::span<const Pending> pending) {
  double total = 0;
  double largest = 0;
  for (const Pending& one : pending) {
    const auto bytes = static_cast<double>(kernels::Layout(one.task.job).total_bytes());
    total += bytes;
    largest = std::max(largest, bytes);
  }
  const double at_once = executor.device().backend == Backend::cuda
                             ? static_cast<double>(executor.memory())
                             : largest * executor.threads();
  const double bytes = std::min(total, at_once);
  if (4 * bytes > static_cast<double>(kernels::cpu::memory_bytes())) return INFINITY;
  return shortest_stretch + bytes / bytes_per_second;
}

void run_in_stretches(Executor& executor, Checkpoint& checkpoint, std::vector<Pending> pending,
                      const kernels::StopRequest& stop, const Deliver<Trace>& deliver) {
  const double stretch = stretch_of(executor, pending);
  for (Pending& one : pending) {
    one.task.job.pausable = std::isfinite(stretch);
    if (const std::optional<std::string> bytes = checkpoint.find_snapshot(one.name))
      one.task.job.resume = std::make_shared<Snapshot>(decode<Snapshot>(*bytes));
  }
  while (!pending.empty() && !stop()) {
    std::vector<const Task*> tasks;
    tasks.reserve(pending.size());
    for (const Pending& one : pending) tasks.push_back(&one.task);
    const Clock::time_point began = Clock::now();
    std::vector<Trace> traces = run_tasks(executor, tasks, stop, [&] {
      return std::chrono::duration<double>(Clock::now() - began).count() > stretch;
    });
    // A card runs its jobs side by side, so each has waited as long as all together.
    double shared_seconds = 0;
    for (const Trace& trace : traces) {
      if (trace.snapshot && executor.device().backend == Backend::cuda)
        shared_seconds += trace.snapshot->seconds;
    }
    std::vector<Pending> left;
    for (std::size_t i = 0; i < traces.size(); ++i) {
      Pending& one = pending[i];
      if (traces[i].finished) {
        deliver(one.unit, std::move(traces[i]), true);
        continue;
      }
      if (const std::shared_ptr<const Snapshot>& snapshot = traces[i].snapshot) {
        // Most that a pause catches are short, and end in the next stretch.
        if (one.task.job.resume || std::max(snapshot->seconds, shared_seconds) > shortest_stretch)
          checkpoint.put_snapshot(one.name, encode(*snapshot));
        one.task.job.resume = snapshot;
      }
      left.push_back(std::move(one));
    }
    pending = std::move(left);
  }
}

}  // namespace

std::vector<Trace> run_resumably(Executor& executor, const RunOptions& options,
                                 std::span<const Task* const> tasks,
                                 const kernels::StopRequest& stop) {
  const auto key = [&](std::size_t unit) { return key_of(tasks[unit]->job); };
  // Equal tasks, as of a point given twice, would write the same snapshot. Only the first runs.
  std::unordered_map<std::uint64_t, std::size_t> firsts;
  std::vector<std::size_t> originals(tasks.size());
  std::vector<std::size_t> units;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    originals[i] = options.checkpoint ? firsts.try_emplace(key(i).bits(), i).first->second : i;
    if (originals[i] == i) units.push_back(i);
    const kernels::CompiledRule& rule = *tasks[i]->job.rule.compiled;
    if (options.checkpoint && rule.digest != 0)
      options.checkpoint->claim(std::string("the rule ") + rule.name, rule.digest, options.notice);
  }
  // Dealt out by falling work, the processes get about as much each.
  std::ranges::stable_sort(units, std::greater{},
                           [&](std::size_t i) { return tasks[i]->job.work(); });
  const Ledger ledger(options, executor.device().backend);
  const auto compute = [&](const std::vector<std::size_t>& missing, const Deliver<Trace>& deliver) {
    if (options.checkpoint) {
      std::vector<Pending> pending;
      pending.reserve(missing.size());
      for (const std::size_t unit : missing)
        pending.push_back({unit, *tasks[unit], ledger.name(key(unit))});
      run_in_stretches(executor, *options.checkpoint, std::move(pending), stop, deliver);
      return;
    }
    std::vector<const Task*> own;
    own.reserve(missing.size());
    for (const std::size_t unit : missing) own.push_back(tasks[unit]);
    std::vector<Trace> traces = run_tasks(executor, own, stop);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (traces[i].finished) deliver(missing[i], std::move(traces[i]), true);
    }
  };
  std::vector<Trace> traces(tasks.size());
  const bool finished = ledger.obtain<Trace>(
      units, key, compute, [&](std::size_t unit, Trace trace) { traces[unit] = std::move(trace); });
  if (!finished) return {};
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (originals[i] != i) traces[i] = traces[originals[i]];
  }
  return traces;
}

}  // namespace cavity
