// The operations of lanes/scalar.hpp on Highway vectors, for the instruction set of this object.
#pragma once

#include <hwy/highway.h>

#include "kernels/lanes/scalar.hpp"

// Each instruction set has its own namespace, so the linker never mixes their code.
namespace cavity::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::ScalableTag<float>;
using IntTag = hn::ScalableTag<std::int32_t>;
using WordTag = hn::ScalableTag<std::uint32_t>;
inline constexpr std::uint32_t lane_count = hn::MaxLanes(FloatTag());

struct Mask {
  hn::Mask<FloatTag> raw;
};

template <class T>
struct Vector {
  using Tag = hn::ScalableTag<T>;
  hn::Vec<Tag> raw;

  Vector() = default;
  CAVITY_INLINE Vector(hn::Vec<Tag> lanes) : raw(lanes) {}
  CAVITY_INLINE Vector(T value) : raw(hn::Set(Tag(), value)) {}

  CAVITY_INLINE static Vector load(const T* from) { return hn::LoadU(Tag(), from); }
  CAVITY_INLINE void store(T* to) const { hn::StoreU(raw, Tag(), to); }
  /// To an aligned address, past the caches. `hwy::FlushStream` must follow.
  CAVITY_INLINE void stream(T* to) const { hn::Stream(raw, Tag(), to); }

  CAVITY_INLINE friend Vector operator+(Vector a, Vector b) { return hn::Add(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator-(Vector a, Vector b) { return hn::Sub(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator*(Vector a, Vector b) { return hn::Mul(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator/(Vector a, Vector b) { return hn::Div(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator&(Vector a, Vector b) { return hn::And(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator|(Vector a, Vector b) { return hn::Or(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator^(Vector a, Vector b) { return hn::Xor(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator~(Vector a) { return hn::Not(a.raw); }
  CAVITY_INLINE friend Vector operator<<(Vector a, int bits) {
    return hn::ShiftLeftSame(a.raw, bits);
  }
  CAVITY_INLINE friend Vector operator>>(Vector a, int bits) {
    return hn::ShiftRightSame(a.raw, bits);
  }
  CAVITY_INLINE friend Mask operator==(Vector a, Vector b) {
    return {hn::RebindMask(FloatTag(), hn::Eq(a.raw, b.raw))};
  }
  CAVITY_INLINE friend Mask operator<(Vector a, Vector b) {
    return {hn::RebindMask(FloatTag(), hn::Lt(a.raw, b.raw))};
  }
  CAVITY_INLINE friend Mask operator>(Vector a, Vector b) { return b < a; }
  CAVITY_INLINE friend Vector lesser(Vector a, Vector b) { return hn::Min(a.raw, b.raw); }
  CAVITY_INLINE friend Vector greater(Vector a, Vector b) { return hn::Max(a.raw, b.raw); }
  CAVITY_INLINE friend Vector select(Mask mask, Vector yes, Vector no) {
    // Before AVX-512, g++ would test each byte of the mask again for a blend of integers.
    if constexpr (std::is_integral_v<T> && HWY_TARGET > HWY_AVX3) {
      const Vector bits = hn::VecFromMask(Tag(), hn::RebindMask(Tag(), mask.raw));
      return (yes & bits) | hn::AndNot(bits.raw, no.raw);
    }
    return hn::IfThenElse(hn::RebindMask(Tag(), mask.raw), yes.raw, no.raw);
  }
};

struct SimdLanes {
  using Float = Vector<float>;
  using Int = Vector<std::int32_t>;
  using Mask = HWY_NAMESPACE::Mask;
};

CAVITY_INLINE Mask both(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
CAVITY_INLINE Vector<float> square_root(Vector<float> x) { return hn::Sqrt(x.raw); }
CAVITY_INLINE Vector<float> to_float(Vector<std::int32_t> x) {
  return hn::ConvertTo(FloatTag(), x.raw);
}
CAVITY_INLINE Vector<float> from_bits(Vector<std::int32_t> x) {
  return hn::BitCast(FloatTag(), x.raw);
}
CAVITY_INLINE Vector<std::int32_t> to_bits(Vector<float> x) { return hn::BitCast(IntTag(), x.raw); }

CAVITY_INLINE bool any_bit(Vector<std::int32_t> word) {
  return !hn::AllTrue(IntTag(), hn::Eq(word.raw, hn::Zero(IntTag())));
}
CAVITY_INLINE Vector<std::int32_t> look_up(const std::int32_t* table, Vector<std::int32_t> index) {
  return hn::GatherIndex(IntTag(), table, index.raw);
}

CAVITY_INLINE Vector<std::int32_t> counting_from(std::uint32_t first) {
  return hn::Add(hn::Iota(IntTag(), 0), hn::Set(IntTag(), static_cast<std::int32_t>(first)));
}

/// Gives lane i what lane i ^ flip has. Bits of `flip` beyond the vector are ignored.
class LaneSwap {
 public:
  CAVITY_INLINE explicit LaneSwap(std::uint32_t flip)
      : lanes_(hn::IndicesFromVec(
            FloatTag(),
            ((counting_from(0) ^ Vector<std::int32_t>(static_cast<std::int32_t>(flip))) &
             Vector<std::int32_t>(lane_count - 1))
                .raw)) {}

  CAVITY_INLINE Vector<float> operator()(Vector<float> v) const {
    return hn::TableLookupLanes(v.raw, lanes_);
  }
  CAVITY_INLINE Vector<std::int32_t> operator()(Vector<std::int32_t> v) const {
    return to_bits((*this)(from_bits(v)));
  }

 private:
  decltype(hn::IndicesFromVec(FloatTag(), hn::Zero(IntTag()))) lanes_;
};

/// For an integer k in the normal range.
CAVITY_INLINE Vector<float> two_to(Vector<float> k) {
  return from_bits(hn::ShiftLeft<23>(to_bits(k + (0x1p23F + 127)).raw));
}

CAVITY_INLINE Vector<std::int32_t> wrapped_product(Vector<std::int32_t> a, std::int32_t b) {
  return a * b;
}

template <int Count>
CAVITY_INLINE Vector<std::int32_t> top_bits(Vector<std::int32_t> word) {
  return hn::BitCast(IntTag(), hn::ShiftRight<32 - Count>(hn::BitCast(WordTag(), word.raw)));
}

}  // namespace cavity::kernels::HWY_NAMESPACE
