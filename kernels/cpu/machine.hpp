// What this host offers: instruction sets, threads and memory.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "kernels/driver/compiled_rule.hpp"

namespace cavity::kernels::cpu {

/// Those that this processor runs, the best last.
std::vector<InstructionSet> instruction_sets();
std::string name(InstructionSet set);
int default_threads();
/// Physical memory, or less under a control group or an address-space limit.
std::size_t memory_bytes();
/// Bytes read plus bytes written per second, copying arrays too large for the caches.
double copy_bandwidth(int threads);

/// Undefined bytes, on huge pages where the block is large.
using Memory = std::unique_ptr<std::byte, void (*)(void*)>;
Memory allocate(std::size_t bytes);

}  // namespace cavity::kernels::cpu
