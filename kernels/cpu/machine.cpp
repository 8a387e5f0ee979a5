#include "kernels/cpu/machine.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>

namespace cavity::kernels::cpu {
namespace {

namespace fs = std::filesystem;

/// The folders of this process's control groups for one resource, and of all above them, in either
/// version of the interface. Slurm and Docker put their limits there.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& resource) {
  std::vector<fs::path> folders;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, resources, path; std::getline(groups, number, ':') &&
                                            std::getline(groups, resources, ':') &&
                                            std::getline(groups, path);) {
    if (!resources.empty() &&
        (',' + resources + ',').find(',' + resource + ',') == std::string::npos)
      continue;
    folders.push_back(root / "sys/fs/cgroup" / (resources.empty() ? "" : resource));
    for (const fs::path& part : fs::path(path).relative_path())
      folders.push_back(folders.back() / part);
  }
  return folders;
}

/// The number at this place in the file. No limit is infinite, as is `max` or −1.
double limit_in(const fs::path& file, int place = 0) {
  std::ifstream in(file);
  double value = 0;
  for (int i = 0; i <= place; ++i) in >> value;
  return in && value > 0 ? value : INFINITY;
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

int default_threads() {
  static const double cores =
      std::getenv("OMP_NUM_THREADS") != nullptr ? INFINITY : std::ceil(quota());
  return static_cast<int>(std::min<double>(omp_get_max_threads(), cores));
}

std::string allowed_cores() {
  cpu_set_t set{};
  // This fails only on a machine with more cores than the set holds.
  const bool known = sched_getaffinity(0, sizeof set, &set) == 0;
  std::string cores(CPU_SETSIZE, '0');
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!known || CPU_ISSET(core, &set)) cores[core] = '1';
  }
  return cores;
}

double quota(const fs::path& root) {
  double cores = INFINITY;
  for (const fs::path& group : control_groups(root, "cpu")) {
    // Where neither is there, these are NaN, which fmin passes over.
    cores = std::fmin(cores, limit_in(group / "cpu.max") / limit_in(group / "cpu.max", 1));
    cores = std::fmin(cores,
                      limit_in(group / "cpu.cfs_quota_us") / limit_in(group / "cpu.cfs_period_us"));
  }
  return cores;
}

bool has_nvidia_card(const fs::path& root) {
  std::error_code ignored;
  const auto starts = [](const fs::path& file, std::string_view start) {
    std::string text;
    return std::ifstream(file) >> text && text.starts_with(start);
  };
  // By PCI's numbers for NVIDIA, and for a display controller.
  return fs::exists(root / "dev/nvidiactl", ignored) ||
         std::ranges::any_of(fs::directory_iterator(root / "sys/bus/pci/devices", ignored),
                             [&](const fs::path& device) {
                               return starts(device / "vendor", "0x10de") &&
                                      starts(device / "class", "0x03");
                             });
}

std::size_t memory_bytes() {
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  auto bytes = static_cast<double>(std::min(physical, std::size_t{address_space.rlim_cur}));
  for (const fs::path& group : control_groups("/", "memory"))
    bytes = std::min(
        {bytes, limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes")});
  return static_cast<std::size_t>(bytes);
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
