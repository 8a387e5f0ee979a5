#include "kernels/cpu/machine.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <limits>
#include <new>

namespace cavity::kernels::cpu {
namespace {

/// The tightest limit on this process's control group or above it. Slurm and Docker set these.
std::size_t control_group_limit() {
  std::size_t limit = std::numeric_limits<std::size_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    auto group = std::filesystem::path(line.substr(line.rfind(':') + 1)).relative_path();
    for (;; group = group.parent_path()) {
      std::size_t bytes = 0;
      std::ifstream file(root / group / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (file >> bytes) limit = std::min(limit, bytes);
      if (group.empty()) break;
    }
  }
  return limit;
}

}  // namespace

std::vector<InstructionSet> instruction_sets() {
  std::vector sets{InstructionSet::baseline};
#ifdef CAVITY_AVX
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    sets.push_back(InstructionSet::avx2);
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd")) {
      sets.push_back(InstructionSet::avx512);
    }
  }
#endif
  return sets;
}

std::string name(InstructionSet set) {
#ifdef __x86_64__
  constexpr std::array names{"SSSE3", "AVX2", "AVX-512"};
#else
  constexpr std::array names{"NEON"};
#endif
  return names.at(static_cast<std::size_t>(set));
}

int default_threads() { return omp_get_max_threads(); }

std::size_t memory_bytes() {
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({physical, control_group_limit(), std::size_t{address_space.rlim_cur}});
}

Memory allocate(std::size_t bytes) {
  // Tiles are read from all over a buffer, so small pages would thrash the address cache.
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool huge = bytes >= 2 * huge_page;
  void* block = nullptr;
  if (posix_memalign(&block, huge ? huge_page : 256, bytes) != 0) throw std::bad_alloc();
  if (huge) madvise(block, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(block), std::free};
}

double copy_bandwidth(int threads) {
  constexpr std::size_t piece = std::size_t{8} << 20;
  constexpr std::size_t pieces = 32;
  const Memory from = allocate(piece * pieces);
  const Memory to = allocate(piece * pieces);
  std::memset(from.get(), 1, piece * pieces);
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int repeat = 0; repeat < 5; ++repeat) {
    const auto begin = std::chrono::steady_clock::now();
#pragma omp parallel for num_threads(threads) schedule(static)
    for (std::size_t i = 0; i < pieces; ++i) {
      std::memcpy(to.get() + i * piece, from.get() + i * piece, piece);
    }
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - begin);
  }
  return 2.0 * piece * pieces / best.count();
}

}  // namespace cavity::kernels::cpu
