// A rule with its type erased: what `cavity_add_rule` compiled for each backend.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/lanes/backend.hpp"
#include "kernels/population/population.hpp"

namespace cavity::kernels {

/// The variants of one rule. The first whose `accepts` holds is used.
template <class... Rules>
struct Variants {};

/// Working memory of one CPU thread.
struct Scratch {
  std::int32_t* words;    ///< a tile's random words, [draw][lane]
  std::uint32_t* inputs;  ///< first input of each slot, for this tile and the next
};

/// Each function covers the chunks [first, last) of one population.
struct CpuKernels {
  void (*start)(const Population& p, std::uint32_t first, std::uint32_t last, Scratch scratch);
  void (*update)(const Population& p, std::uint32_t step, std::uint32_t first, std::uint32_t last,
                 Scratch scratch);
};

struct DeviceBatch;

/// Each function launches one kernel over a batch, and does not wait for it.
struct CudaKernels {
  void (*start)(const DeviceBatch& batch);
  void (*update)(const DeviceBatch& batch, std::uint32_t step);
  /// Finishes step `next` − 1, if there was one, and plans step `next`.
  void (*steer)(const DeviceBatch& batch, std::uint32_t next);
};

struct CompiledRule {
  const char* name;      ///< of its header
  std::size_t variant;   ///< in that header's list
  std::uint64_t digest;  ///< of a user's rule's source. The library's own have 0.
  /// Of its first observables. The rest are for its own use.
  std::span<const char* const> names;
  int stages;
  int observables;
  int cheap_observables;  ///< the feedback included
  int feedback;
  int member_draws;
  int input_draws;
  int measure_draws;
  std::size_t constants_size;
  void (*refresh)(Population& p, const double* means);
  std::array<const CpuKernels*, 3> cpu;  ///< by instruction set; null if not built
  const CudaKernels* cuda;               ///< null if not built
};

// `cavity_add_rule` defines these in one object file each. They return an entry per variant.
template <class List, InstructionSet Set>
const CpuKernels* cpu_kernels();
template <class List>
const CudaKernels* cuda_kernels();
template <class List>
std::span<const CompiledRule> compiled_rules();

}  // namespace cavity::kernels
