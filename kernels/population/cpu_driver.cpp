// Runs population jobs on CPU threads.
#include <omp.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <exception>

#include "kernels/cpu/flush_denormals.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/population/layout.hpp"
#include "kernels/population/slots.hpp"
#include "kernels/population/steering.hpp"

namespace cavity::kernels {
namespace {

using cpu::allocate;
using cpu::FlushDenormals;
using cpu::Memory;

/// Threads share a population from this size on; two would no longer fit in cache together.
constexpr std::size_t shared_bytes = std::size_t{16} << 20;
/// Chunks that a thread takes at a time. Sorted degrees make equal shares unequal work.
constexpr std::uint32_t chunks_per_piece = 32;

/// The order in which `threads` CUDA threads add the chunk sums: strided, then a tree.
double sum_chunks(const double* sums, std::uint32_t count, std::uint32_t threads) {
  std::array<double, chunk_size> partial;
  const std::uint32_t used = std::min(threads, std::bit_ceil(count));
  std::fill_n(partial.begin(), used, 0.0);
  for (std::uint32_t chunk = 0; chunk < count; ++chunk)
    partial[chunk & (threads - 1)] += sums[chunk];
  for (std::uint32_t half = used / 2; half > 0; half /= 2) {
    for (std::uint32_t i = 0; i < half; ++i) partial[i] += partial[i + half];
  }
  return partial[0];
}

void plan_step(Population& p, std::uint32_t step) {
  plan_degrees(p, step);
  const Words lanes = lane_words(p, step);
  for (int slot = 0; slot < p.slot_count; ++slot) draw_slot(p, step, lanes, slot);
}

void finish_generation(const CompiledRule& rule, Population& p, std::uint32_t step) {
  std::array<double, max_observables> means{};
  for (int i = 0; i < p.summed(step); ++i) {
    means[i] = sum_chunks(p.sums_of(i), p.chunks(), chunk_size) / p.members;
  }
  for (int i = 0; i < p.shape.moments(); ++i) {
    p.moments[i] =
        sum_chunks(p.sums_of(p.observables + i), p.chunks(), tile_size) / p.members / p.shape.parts;
  }
  record_and_steer(p, p.generation(step), means.data());
  rule.refresh(p, means.data());
}

/// The threads that work on one population.
class Team {
 public:
  Team(const CompiledRule& rule, int slots, int threads) {
    const std::size_t draws = rule.member_draws + std::size_t{4} + rule.input_draws * slots;
    for (int thread = 0; thread < threads; ++thread) {
      memory_.push_back(allocate((draws * tile_size + 2 * static_cast<std::size_t>(slots)) *
                                 sizeof(std::int32_t)));
      auto* words = reinterpret_cast<std::int32_t*>(memory_.back().get());
      scratch_.push_back({words, reinterpret_cast<std::uint32_t*>(words + draws * tile_size)});
    }
  }

  template <class Work>
  void sweep(std::uint32_t chunks, const Work& work) const {
    const int threads = static_cast<int>(scratch_.size());
    if (threads == 1) {
      const FlushDenormals flush;
      work(0, chunks, scratch_[0]);
      return;
    }
    const std::uint32_t piece = std::clamp(chunks / (4 * threads), 1U, chunks_per_piece);
#pragma omp parallel num_threads(threads)
    {
      const FlushDenormals flush;
#pragma omp for schedule(dynamic)
      for (std::uint32_t first = 0; first < chunks; first += piece) {
        work(first, std::min(chunks, first + piece), scratch_[omp_get_thread_num()]);
      }
    }
  }

 private:
  std::vector<Memory> memory_;
  std::vector<Scratch> scratch_;
};

/// `sharing` jobs run side by side.
Trace run_job(const Job& job, int threads, int sharing, InstructionSet set,
              const StopRequest& stop) {
  if (stop()) return {};
  const CompiledRule& rule = *job.rule.compiled;
  const CpuKernels& kernels = *rule.cpu.at(static_cast<std::size_t>(set));
  const Layout layout(job);
  const Memory head = allocate(layout.head_bytes());
  const Memory body = allocate(layout.body_bytes());
  std::fill_n(head.get(), layout.head_bytes(), std::byte{0});
  layout.write_head(head.get());
  Population p = layout.place(head.get(), body.get());
  const Team team(rule, layout.slot_capacity(), threads);

  rule.refresh(p, nullptr);
  if (job.resume) {
    std::memcpy(body.get(), &job.resume->memory[layout.head_bytes()], layout.body_bytes());
  } else if (job.start) {
    job.start->copy_to_host(p.buffers[0]);
  } else {
    team.sweep(p.chunks(), [&](std::uint32_t first, std::uint32_t last, Scratch scratch) {
      kernels.start(p, first, last, scratch);
    });
  }
  const auto begin = std::chrono::steady_clock::now();
  std::uint32_t step = p.first_step;
  for (; step < p.steps() && (step == p.first_step || !stop()); ++step) {
    plan_step(p, step);
    team.sweep(p.chunks(), [&](std::uint32_t first, std::uint32_t last, Scratch scratch) {
      kernels.update(p, step, first, last, scratch);
    });
    if (p.ends_generation(step)) finish_generation(rule, p, step);
  }

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  Trace trace = layout.read_head(head.get(), p, step, elapsed.count() / sharing, [&](void* to) {
    std::memcpy(to, body.get(), layout.body_bytes());
  });
  if (job.keep_state && trace.finished) {
    const auto* last = reinterpret_cast<unsigned char*>(p.buffers[p.steps() % 2]);
    trace.state = State::on_host({last, last + layout.buffer_bytes()});
  }
  if (job.keep_members && trace.finished) {
    trace.members.resize(std::size_t{p.members} * p.shape.floats());
    for (int x = 0; x < p.shape.floats(); ++x) {
      std::copy_n(p.buffers[p.steps() % 2] + x * p.stride(), p.members,
                  &trace.members[std::size_t{p.members} * x]);
    }
  }
  return trace;
}

}  // namespace

std::vector<Trace> run_on_cpu(std::span<const Job* const> jobs, int threads, InstructionSet set,
                              const StopRequest& stop) {
  std::vector<Trace> traces(jobs.size());
  std::vector<std::size_t> small;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const bool idle_threads =
        2 * std::ssize(jobs) <= threads && jobs[i]->members >= chunks_per_piece * chunk_size;
    if (idle_threads || Layout(*jobs[i]).body_bytes() >= shared_bytes) {
      traces[i] = run_job(*jobs[i], threads, 1, set, stop);
    } else {
      small.push_back(i);
    }
  }

  // The longest go first, so that the threads finish together.
  std::ranges::stable_sort(small, std::greater{}, [&](std::size_t i) { return jobs[i]->work(); });
  const int team = static_cast<int>(std::clamp<std::size_t>(small.size(), 1, threads));
  std::exception_ptr failure;
#pragma omp parallel for num_threads(team) schedule(dynamic)
  for (const std::size_t i : small) {
    try {
      traces[i] = run_job(*jobs[i], 1, team, set, stop);
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return traces;
}

bool self_check(std::span<const Job* const> jobs, SelfCheck& check) {
  Job tiny = *jobs.front();
  if (!check.is_first_use(std::to_string(std::bit_cast<std::uintptr_t>(tiny.rule.compiled))))
    return true;
  tiny.members = 3 * chunk_size;
  tiny.schedule = {.warmup = 1, .blocks = 2, .settling = std::min(tiny.schedule.settling, 1U)};
  tiny.keep_members = true;
  tiny.resume = nullptr;
  tiny.start = nullptr;
  const std::array<const Job*, 1> one{&tiny};
  const Trace found = run_on_cuda(one, check.device, never_stop).front();
  const Trace expected = run_on_cpu(one, check.threads, check.set, never_stop).front();
  const auto differences = [](const auto& a, const auto& b, double tolerance) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < b.size(); ++i)
      count += i < a.size() && SelfCheck::close(a[i], b[i], tolerance) ? 0 : 1;
    return count;
  };
  // A last bit may tip a draw and so change a few members outright.
  return differences(found.records, expected.records, 1e-2) == 0 &&
         differences(found.members, expected.members, 1e-4) <= expected.members.size() / 50;
}

}  // namespace cavity::kernels
