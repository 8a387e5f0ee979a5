// Peeling on CPU threads, which take a sample each.
#include <atomic>
#include <utility>

#include "kernels/cpu/team.hpp"
#include "kernels/peel/job.hpp"

namespace cavity::kernels::peel {
namespace {

class Alone {
 public:
  Alone(const Shape& shape, const Work& work) : work_(work), spare_(shape.drawn()) {
    work.removed[spare_] = 1;
  }

  template <class Visit>
  static void each(std::uint32_t begin, std::uint32_t end, const Visit& visit) {
    for (std::uint32_t i = begin; i < end; ++i) visit(i);
  }
  template <class Test>
  static std::uint32_t count(std::uint32_t end, const Test& test) {
    std::uint32_t sum = 0;
    for (std::uint32_t i = 0; i < end; ++i) sum += test(i) ? 1 : 0;
    return sum;
  }
  static std::uint64_t add(std::uint64_t& cell, std::uint64_t step) { return cell += step; }

  /// Without a branch, which no processor could predict.
  void queue_if(bool wanted, std::uint32_t equation) {
    const std::uint32_t index = spare_ ^ ((spare_ ^ equation) & -std::uint32_t{wanted});
    work_.queue[queued_] = equation;
    queued_ += 1 - std::exchange(work_.removed[index], 1);
  }
  [[nodiscard]] std::uint32_t queued() const { return queued_; }

 private:
  Work work_;
  std::uint32_t spare_;  ///< no equation's number, and marked as removed
  std::uint32_t queued_ = 0;
};

}  // namespace

std::vector<Outcome> run_on_cpu(const Job& job, int threads, InstructionSet set) {
  const CpuKernels& kernels = *cpu::for_set(set, [](auto own) { return cpu_kernels<own()>(); });
  const auto team = std::min({static_cast<std::uint32_t>(threads), job.at_once, job.samples});
  cpu::HostMemory memory;
  std::vector<Work> works(team);
  for (Work& work : works)
    work = work_at(job.shape, memory.zeros<std::uint64_t>(work_size(job.shape)));
  std::vector<Outcome> outcomes(job.samples);
  std::atomic<std::uint32_t> next = 0;
  cpu::for_each(0, team, static_cast<int>(team), [&](std::size_t thread) {
    for (std::uint32_t i = next++; i < job.samples; i = next++) {
      kernels.draw(job.shape, job.first_sample + i, works[thread].sockets);
      Alone alone(job.shape, works[thread]);
      outcomes[i] = Peeler(job.shape, works[thread], alone).run();
    }
  });
  return outcomes;
}

bool self_check(const Job& job, SelfCheck& check) {
  const Job tiny{{job.shape.key, job.shape.arity, 600, 700, true}, 0, 3, 3};
  return !check.is_first_use("peel") ||
         run_on_cuda(tiny, check.device) == run_on_cpu(tiny, check.threads, check.set);
}

}  // namespace cavity::kernels::peel
