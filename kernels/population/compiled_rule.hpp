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
  const float** tiles;  ///< [window][tile]: where the current chunk reads
  float* messages;      ///< the windows of a rule that sends, as [window][tile][component][lane]
  float* output;        ///< a chunk whose bands are still to be mixed
};

/// `start` and `update` cover the chunks [first, last) of one population.
struct CpuKernels {
  void (*start)(const Population& p, std::uint32_t first, std::uint32_t last);
  void (*update)(const Population& p, std::uint32_t step, std::uint32_t first, std::uint32_t last,
                 Scratch scratch);
  /// See `advance_to`.
  void (*advance)(Population& p, std::uint32_t next, const double* means);
};

struct DeviceBatch;

/// Each function launches kernels over a batch, and does not wait for them.
struct CudaKernels {
  /// Plans the first step, and writes the starting members unless a run goes on from a snapshot.
  void (*start)(const DeviceBatch& batch);
  /// `count` steps, after `done` earlier ones. More than one needs a block for each population.
  void (*update)(const DeviceBatch& batch, std::uint32_t done, std::uint32_t count);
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
  int band_tiles;
  int bands;  ///< in a chunk, at most
  bool sends;
  std::size_t constants_size;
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
