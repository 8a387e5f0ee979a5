// What the drivers of every kind of work have in common. Each kind has these, in its job.hpp:
//   run_on_cpu(jobs, threads, set, stop) and run_on_cuda(jobs, device, stop), which give the same
//   bits, and self_check(jobs, check), which tests that on a small version of the jobs.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <set>
#include <string>

// A build with sanitizers has one instruction set, the machine's own, as its baseline.
#if defined(__x86_64__) && !defined(CAVITY_SANITIZE)
#define CAVITY_AVX
#endif

namespace cavity::kernels {

/// `baseline` is SSSE3 on x86-64 and NEON on Arm.
enum class InstructionSet : std::uint8_t { baseline, avx2, avx512 };

/// Drivers call this between generations, from any thread, and give up if it returns true.
using StopRequest = std::function<bool()>;
inline bool never_stop() { return false; }

/// A miscompiled kernel or a failing card must not give a plausible wrong answer. So each kernel
/// is first run in small on this card and on the CPU.
struct SelfCheck {
  int device;
  int threads;
  InstructionSet set;
  std::set<std::string> done{};

  bool is_first_use(const std::string& kernel) { return done.insert(kernel).second; }
  static bool close(double found, double expected, double tolerance) {
    return std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
  }
};

}  // namespace cavity::kernels
