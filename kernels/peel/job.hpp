// A batch of hypergraphs to peel, as the host describes it to a driver.
#pragma once

#include <span>
#include <vector>

#include "kernels/lanes/backend.hpp"
#include "kernels/peel/rule.hpp"

namespace cavity::kernels::peel {

struct Job {
  Shape shape;
  std::uint32_t first_sample = 0;
  std::uint32_t samples = 0;
  /// Samples that may be in memory at once.
  std::uint32_t at_once = 1;
};

/// In words of 8 bytes, for one sample.
CAVITY_INLINE std::size_t work_size(const Shape& shape) {
  return shape.variables + (std::size_t{shape.drawn()} + 1) * (shape.arity + 2) / 2 + 1;
}

CAVITY_INLINE Work work_at(const Shape& shape, std::uint64_t* memory) {
  auto* queue = reinterpret_cast<std::uint32_t*>(memory + shape.variables);
  const std::size_t room = std::size_t{shape.drawn()} + 1;
  return {.cells = memory, .sockets = queue + 2 * room, .queue = queue, .removed = queue + room};
}

/// The build defines this once for each instruction set.
struct CpuKernels {
  void (*draw)(const Shape& shape, std::uint32_t sample, std::uint32_t* sockets);
};
template <InstructionSet Set>
const CpuKernels* cpu_kernels();

// An outcome for each sample, whatever the backend, the batch, `threads` and `set`.
std::vector<Outcome> run_on_cpu(const Job& job, int threads, InstructionSet set);
std::vector<Outcome> run_on_cuda(const Job& job, int device);
bool self_check(const Job& job, SelfCheck& check);

}  // namespace cavity::kernels::peel
