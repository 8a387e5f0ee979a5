// The lane operations that rules may use, for one member at a time. cpu/lanes.hpp has the same
// operations on SIMD vectors, and several.hpp on several of either. Each is exact
// or correctly rounded, so every backend gets the same bits.
#pragma once

#include <bit>
#include <cstdint>

#ifdef __CUDACC__
#define CAVITY_INLINE __host__ __device__ __forceinline__
#define CAVITY_DEVICE __device__ __forceinline__  // for what calls a barrier or an atomic
#define CAVITY_UNROLL _Pragma("unroll")
#define CAVITY_UNROLL_WHOLE CAVITY_UNROLL  // for a fixed length above what g++ unrolls unasked
#define CAVITY_KEEP_LOOP _Pragma("unroll 1")
#else
#define CAVITY_INLINE __attribute__((always_inline)) inline
#define CAVITY_DEVICE CAVITY_INLINE
#define CAVITY_UNROLL
#define CAVITY_UNROLL_WHOLE _Pragma("GCC unroll 64")
#define CAVITY_KEEP_LOOP
#endif

namespace cavity::kernels {

struct ScalarLanes {
  using Float = float;
  using Int = std::int32_t;
  using Mask = bool;
};

template <class T>
CAVITY_INLINE T select(bool mask, T yes, T no) {
  return mask ? yes : no;
}

template <class T>
CAVITY_INLINE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
CAVITY_INLINE T greater(T a, T b) {
  return a > b ? a : b;
}

template <class T>
CAVITY_INLINE T bounded(T x, T low, T high) {
  return lesser(greater(x, low), high);
}

CAVITY_INLINE bool both(bool a, bool b) { return a && b; }
CAVITY_INLINE float square_root(float x) { return __builtin_sqrtf(x); }
CAVITY_INLINE float to_float(std::int32_t x) { return static_cast<float>(x); }
CAVITY_INLINE float from_bits(std::int32_t x) { return std::bit_cast<float>(x); }
CAVITY_INLINE std::int32_t to_bits(float x) { return std::bit_cast<std::int32_t>(x); }

/// Whether any lane has a bit set.
CAVITY_INLINE bool any_bit(std::int32_t word) { return word != 0; }
CAVITY_INLINE std::int32_t look_up(const std::int32_t* table, std::int32_t index) {
  return table[index];
}

CAVITY_INLINE std::int32_t wrapped_product(std::int32_t a, std::int32_t b) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(a) * static_cast<std::uint32_t>(b));
}

/// The leading `Count` bits of a word, as a non-negative integer.
template <int Count>
CAVITY_INLINE std::int32_t top_bits(std::int32_t word) {
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(word) >> (32 - Count));
}

/// The bits that it takes to write the numbers below `count`.
CAVITY_INLINE int bits_for(std::uint32_t count) {
#ifdef __CUDA_ARCH__
  return 32 - __clz(static_cast<int>(count - 1));
#else
  return static_cast<int>(std::bit_width(count - 1));
#endif
}

/// The high half of a product. For a uniform `word`, it is uniform on [0, count).
CAVITY_INLINE std::uint32_t scaled(std::uint32_t word, std::uint32_t count) {
#ifdef __CUDA_ARCH__
  return __umulhi(word, count);
#else
  return static_cast<std::uint32_t>(std::uint64_t{word} * count >> 32);
#endif
}

/// Tells nvcc that a pointer which it has read from memory is to the device's main memory. Without
/// that, each access would test whether it is to shared memory.
template <class T>
CAVITY_INLINE T* in_main_memory(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

}  // namespace cavity::kernels

// With sanitizers, every copy of a loop's body takes long to compile, and checks nothing more.
#ifdef CAVITY_SANITIZE
#undef CAVITY_UNROLL_WHOLE
#define CAVITY_UNROLL_WHOLE
#endif
