// What this host offers: instruction sets, threads and memory.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernels/lanes/backend.hpp"

namespace cavity::kernels::cpu {

/// Those that this processor runs, the best last.
std::vector<InstructionSet> instruction_sets();
std::string name(InstructionSet set);
/// The cores that this process may run on, or as many as its quota keeps busy. OMP_NUM_THREADS
/// overrules both.
int default_threads();
/// A '1' for each core that it may run on, and a '0' for the others.
std::string allowed_cores();
/// The cores' worth of time that its control group allows, as Docker's --cpus sets it. Infinite if
/// there is no limit. `root` is where /proc and /sys are.
double quota(const std::filesystem::path& root = "/");
/// Whether the machine has an NVIDIA card, even one that has no driver.
bool has_nvidia_card(const std::filesystem::path& root = "/");
/// Physical memory, or less under a control group or an address-space limit.
std::size_t memory_bytes();
/// Bytes read plus bytes written per second, copying arrays too large for the caches.
double copy_bandwidth(int threads);

/// Undefined bytes, on huge pages where the block is large.
using Memory = std::unique_ptr<std::byte, void (*)(void*)>;
Memory allocate(std::size_t bytes);

}  // namespace cavity::kernels::cpu
