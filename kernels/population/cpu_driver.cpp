// Runs population jobs on CPU threads.
#include <omp.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <exception>

#include "kernels/cpu/flush_denormals.hpp"
#include "kernels/cpu/machine.hpp"
#include "kernels/population/layout.hpp"

namespace cavity::kernels {
namespace {

using cpu::allocate;
using cpu::FlushDenormals;
using cpu::Memory;

/// Threads share a population from this size on; two would no longer fit in cache together.
constexpr std::size_t shared_bytes = std::size_t{16} << 20;
/// Idle threads join in from this many members on.
constexpr std::uint32_t shared_members = 8192;
/// Chunks that a thread takes at a time.
constexpr std::uint32_t chunks_per_piece = 16;

/// The order in which a CUDA warp adds: each lane every 32nd term, and then a tree.
double sum_like_a_warp(const double* terms, std::uint32_t count) {
  std::array<double, tile_size> lanes;
  const std::uint32_t used = std::min(tile_size, std::bit_ceil(count));
  std::fill_n(lanes.begin(), used, 0.0);
  for (std::uint32_t i = 0; i < count; ++i) lanes[i % tile_size] += terms[i];
  for (std::uint32_t half = used / 2; half > 0; half /= 2) {
    for (std::uint32_t i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

/// Of an observable or a moment, over the whole population.
double mean_of(const Population& p, int index) {
  const std::uint32_t chunks = p.geometry.chunks;
  double* sums = p.sums_of(index);
  for (std::uint32_t first = 0; first < chunks; first += group_chunks) {
    sums[chunks + first / group_chunks] =
        sum_like_a_warp(sums + first, std::min(group_chunks, chunks - first));
  }
  return sum_like_a_warp(sums + chunks, p.geometry.groups()) / p.members;
}

void finish_step(const CpuKernels& kernels, Population& p, std::uint32_t step) {
  std::array<double, max_observables> means{};
  if (p.ends_generation(step)) {
    for (int i = 0; i < p.plan.summed; ++i) means[i] = mean_of(p, i);
    for (int i = 0; i < p.shape.moments(); ++i)
      p.moments[i] = mean_of(p, p.observables + i) / p.shape.parts;
  }
  kernels.advance(p, step + 1, p.ends_generation(step) ? means.data() : nullptr);
}

/// The threads that work on one population.
class Team {
 public:
  Team(const Job& job, const Layout& layout, int threads) {
    const std::size_t tiles = layout.windows() * layout.geometry().tiles;
    const std::size_t chunk = std::size_t{layout.geometry().chunk_size()} * job.rule.floats();
    // A message may have one more row than a member.
    const std::size_t floats =
        chunk + (job.rule.compiled->sends ? tiles * tile_size * (job.rule.width + 1) : 0);
    for (int thread = 0; thread < threads; ++thread) {
      memory_.push_back(allocate(floats * sizeof(float) + tiles * sizeof(float*)));
      auto* output = reinterpret_cast<float*>(memory_.back().get());
      scratch_.push_back(
          {reinterpret_cast<const float**>(output + floats), output + chunk, output});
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
  const CpuKernels& kernels = *job.rule.compiled->cpu.at(static_cast<std::size_t>(set));
  const Layout layout(job);
  const Memory head = allocate(layout.head_bytes());
  const Memory body = allocate(layout.body_bytes());
  std::fill_n(head.get(), layout.head_bytes(), std::byte{0});
  layout.write_head(head.get());
  Population p = layout.place(head.get(), body.get());
  const Team team(job, layout, threads);

  kernels.advance(p, p.first_step, nullptr);
  if (job.resume) {
    std::memcpy(body.get(), &job.resume->memory[layout.head_bytes()], layout.body_bytes());
  } else if (job.start) {
    for (float* buffer : p.buffers) job.start->copy_to_host(buffer);
  } else {
    team.sweep(p.geometry.chunks, [&](std::uint32_t first, std::uint32_t last, Scratch) {
      kernels.start(p, first, last);
    });
  }
  const auto begin = std::chrono::steady_clock::now();
  std::uint32_t step = p.first_step;
  for (; step < p.steps() && (step == p.first_step || !stop()); ++step) {
    team.sweep(p.geometry.chunks, [&](std::uint32_t first, std::uint32_t last, Scratch scratch) {
      kernels.update(p, step, first, last, scratch);
    });
    finish_step(kernels, p, step);
  }

  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - begin;
  Trace trace = layout.read_head(head.get(), p, step, elapsed.count() / sharing, [&](void* to) {
    std::memcpy(to, body.get(), layout.body_bytes());
  });
  if (job.keep_state && trace.finished) {
    const auto* last = reinterpret_cast<unsigned char*>(p.buffers[p.steps() % 2]);
    trace.state = State::on_host({last, last + layout.buffer_bytes()});
  }
  if (job.keep_members && trace.finished)
    trace.members = layout.by_component(p.buffers[p.steps() % 2]);
  return trace;
}

}  // namespace

std::vector<Trace> run_on_cpu(std::span<const Job* const> jobs, int threads, InstructionSet set,
                              const StopRequest& stop) {
  std::vector<Trace> traces(jobs.size());
  std::vector<std::size_t> small;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const bool idle_threads = 2 * std::ssize(jobs) <= threads && jobs[i]->members >= shared_members;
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

namespace {

/// A few steps of the job, in small.
bool agrees_with_cpu(Job tiny, std::uint32_t members, const SelfCheck& check) {
  tiny.members = members;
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

}  // namespace

bool self_check(std::span<const Job* const> jobs, SelfCheck& check) {
  return std::ranges::all_of(jobs, [&](const Job* job) {
    const CompiledRule& rule = *job->rule.compiled;
    if (!check.is_first_use(std::to_string(std::bit_cast<std::uintptr_t>(&rule)))) return true;
    // Three chunks of the full size, if the job itself has as many members.
    const std::uint32_t chunk = std::max(member_multiple, rule.bands * rule.band_tiles * tile_size);
    return agrees_with_cpu(*job, std::min(job->members, 3 * chunk), check);
  });
}

}  // namespace cavity::kernels
