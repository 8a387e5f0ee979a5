// Denormal products are slow on many CPUs, and the CUDA kernels are built to flush them too.
#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace cavity::kernels::cpu {

/// Flushes this thread's denormal results to zero for as long as it lives.
class FlushDenormals {
 public:
  FlushDenormals() { write(saved_ | flush); }
  ~FlushDenormals() { write(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#ifdef __x86_64__
  static constexpr std::uint64_t flush = _MM_FLUSH_ZERO_ON;
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t control) { _mm_setcsr(static_cast<unsigned>(control)); }
#else
  static constexpr std::uint64_t flush = 1U << 24;  // FPCR.FZ
  static std::uint64_t read() {
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control;
  }
  static void write(std::uint64_t control) { asm volatile("msr fpcr, %0" : : "r"(control)); }
#endif
  std::uint64_t saved_ = read();
};

}  // namespace cavity::kernels::cpu
