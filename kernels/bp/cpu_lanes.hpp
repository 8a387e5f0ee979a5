// `bp::OneLane` on Highway vectors of floats or doubles, for the instruction set of this object.
#pragma once

#include <hwy/highway.h>

#include "kernels/bp/math.hpp"

namespace cavity::kernels::bp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Real>
struct Vector {
  using Tag = hn::ScalableTag<Real>;
  using BitsTag = hn::RebindToUnsigned<Tag>;
  using F = Format<Real>;
  struct Mask {
    hn::Mask<Tag> raw;
    CAVITY_INLINE friend Mask both(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
  };
  hn::Vec<Tag> raw;

  Vector() = default;
  CAVITY_INLINE Vector(hn::Vec<Tag> lanes) : raw(lanes) {}
  CAVITY_INLINE explicit Vector(Real value) : raw(hn::Set(Tag(), value)) {}

  CAVITY_INLINE friend Vector operator+(Vector a, Vector b) { return hn::Add(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator-(Vector a, Vector b) { return hn::Sub(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator*(Vector a, Vector b) { return hn::Mul(a.raw, b.raw); }
  CAVITY_INLINE friend Vector operator/(Vector a, Vector b) { return hn::Div(a.raw, b.raw); }
  CAVITY_INLINE friend Mask operator<(Vector a, Vector b) { return {hn::Lt(a.raw, b.raw)}; }
  CAVITY_INLINE friend Vector lesser(Vector a, Vector b) { return hn::Min(a.raw, b.raw); }
  CAVITY_INLINE friend Vector greater(Vector a, Vector b) { return hn::Max(a.raw, b.raw); }
  CAVITY_INLINE friend Vector select(Mask mask, Vector yes, Vector no) {
    return hn::IfThenElse(mask.raw, yes.raw, no.raw);
  }
  CAVITY_INLINE friend Vector two_to(Vector k) {
    const Vector biased = k + Vector(F::shifter + F::bias);
    return hn::BitCast(Tag(), hn::ShiftLeft<F::fraction_bits>(hn::BitCast(BitsTag(), biased.raw)));
  }
  CAVITY_INLINE friend Vector floor_log2(Vector x) {
    const auto field = hn::ShiftRight<F::fraction_bits>(hn::BitCast(BitsTag(), x.raw));
    return Vector(hn::Or(hn::BitCast(Tag(), field), Vector(F::shifter).raw)) -
           Vector(F::shifter + F::bias);
  }
};

/// With one set the lanes are nodes, with many they are sets, and in between they are both.
template <class Number>
struct Lanes {
  using Real = Number;
  using Value = Vector<Real>;
  using Tag = typename Value::Tag;
  using WordTag = hn::Rebind<std::int32_t, Tag>;
  using Words = hn::Vec<WordTag>;
  struct Index {
    Words by_lane;
    std::uint32_t first;
  };
  static constexpr bool keeps_inputs = true;
  static constexpr std::uint32_t count = hn::MaxLanes(Tag());

  std::uint32_t item;  ///< of the first lane
  int set_bits;

  [[nodiscard]] CAVITY_INLINE bool one_node() const { return count <= 1U << set_bits; }
  [[nodiscard]] CAVITY_INLINE Words items() const {
    return hn::Iota(WordTag(), 0) + hn::Set(WordTag(), item);
  }
  [[nodiscard]] CAVITY_INLINE Words nodes() const { return hn::ShiftRightSame(items(), set_bits); }

  [[nodiscard]] CAVITY_INLINE Value node() const {
    if constexpr (Format<Real>::single)
      return hn::ConvertTo(Tag(), nodes());
    else
      return hn::PromoteTo(Tag(), nodes());
  }
  CAVITY_INLINE Value load(const Real* row) const { return hn::LoadU(Tag(), row + item); }
  CAVITY_INLINE void store(Real* row, Value value) const {
    hn::StoreU(value.raw, Tag(), row + item);
  }
  CAVITY_INLINE Value of_set(const Real* row) const {
    return hn::LoadU(Tag(), row + item % tile_nodes);
  }

  CAVITY_INLINE Value of_node(const Real* row) const {
    if (set_bits == 0) return load(row);
    return one_node() ? Value(row[item >> set_bits]) : pick(row, nodes());
  }

  CAVITY_INLINE Index index(const std::uint32_t* row) const {
    const auto* words = reinterpret_cast<const std::int32_t*>(row);
    const std::uint32_t first = row[item >> set_bits];
    if (set_bits == 0) return {hn::LoadU(WordTag(), words + item), first};
    return {one_node() ? hn::Set(WordTag(), first) : hn::GatherIndex(WordTag(), words, nodes()),
            first};
  }

  CAVITY_INLINE Value gather(const Real* from, const Index& at) const {
    const std::uint32_t mask = (1U << set_bits) - 1;
    if (set_bits == 0) return pick(from, at.by_lane);
    if (one_node())
      return hn::LoadU(Tag(), from + (std::size_t{at.first} << set_bits) + (item & mask));
    return pick(from,
                hn::ShiftLeftSame(at.by_lane, set_bits) + (items() & hn::Set(WordTag(), mask)));
  }

  CAVITY_INLINE Value look_up(const Real* from, const Index& at) const {
    return one_node() ? Value(from[at.first]) : pick(from, at.by_lane);
  }

  CAVITY_INLINE static Value pick(const Real* from, Words at) {
    if constexpr (Format<Real>::single)
      return hn::GatherIndex(Tag(), from, at);
    else
      return hn::GatherIndex(Tag(), from, hn::PromoteTo(hn::RebindToSigned<Tag>(), at));
  }
};

/// Two vectors side by side. An update is one long chain of dependent operations, and a processor
/// overlaps two such chains only if their instructions alternate.
template <class Real>
struct Twin {
  struct Mask {
    typename Vector<Real>::Mask a, b;
    CAVITY_INLINE friend Mask both(Mask x, Mask y) { return {both(x.a, y.a), both(x.b, y.b)}; }
  };
  Vector<Real> a, b;

  Twin() = default;
  CAVITY_INLINE Twin(Vector<Real> first, Vector<Real> second) : a(first), b(second) {}
  CAVITY_INLINE explicit Twin(Real value) : a(value), b(value) {}

  CAVITY_INLINE friend Twin operator+(Twin x, Twin y) { return {x.a + y.a, x.b + y.b}; }
  CAVITY_INLINE friend Twin operator-(Twin x, Twin y) { return {x.a - y.a, x.b - y.b}; }
  CAVITY_INLINE friend Twin operator*(Twin x, Twin y) { return {x.a * y.a, x.b * y.b}; }
  CAVITY_INLINE friend Twin operator/(Twin x, Twin y) { return {x.a / y.a, x.b / y.b}; }
  CAVITY_INLINE friend Mask operator<(Twin x, Twin y) { return {x.a < y.a, x.b < y.b}; }
  CAVITY_INLINE friend Twin lesser(Twin x, Twin y) { return {lesser(x.a, y.a), lesser(x.b, y.b)}; }
  CAVITY_INLINE friend Twin greater(Twin x, Twin y) {
    return {greater(x.a, y.a), greater(x.b, y.b)};
  }
  CAVITY_INLINE friend Twin select(Mask mask, Twin yes, Twin no) {
    return {select(mask.a, yes.a, no.a), select(mask.b, yes.b, no.b)};
  }
  CAVITY_INLINE friend Twin two_to(Twin k) { return {two_to(k.a), two_to(k.b)}; }
  CAVITY_INLINE friend Twin floor_log2(Twin x) { return {floor_log2(x.a), floor_log2(x.b)}; }
};

template <class Number>
struct TwinLanes {
  using Real = Number;
  using Value = Twin<Real>;
  struct Index {
    typename Lanes<Real>::Index a, b;
  };
  static constexpr bool keeps_inputs = true;
  static constexpr std::uint32_t count = 2 * Lanes<Real>::count;

  Lanes<Real> a, b;

  CAVITY_INLINE TwinLanes(std::uint32_t item, int set_bits)
      : a{item, set_bits}, b{item + count / 2, set_bits} {}

  [[nodiscard]] CAVITY_INLINE Value node() const { return {a.node(), b.node()}; }
  CAVITY_INLINE Value load(const Real* row) const { return {a.load(row), b.load(row)}; }
  CAVITY_INLINE void store(Real* row, Value value) const {
    a.store(row, value.a);
    b.store(row, value.b);
  }
  CAVITY_INLINE Value of_set(const Real* row) const { return {a.of_set(row), b.of_set(row)}; }
  CAVITY_INLINE Value of_node(const Real* row) const { return {a.of_node(row), b.of_node(row)}; }
  CAVITY_INLINE Index index(const std::uint32_t* row) const { return {a.index(row), b.index(row)}; }
  CAVITY_INLINE Value gather(const Real* from, const Index& at) const {
    return {a.gather(from, at.a), b.gather(from, at.b)};
  }
};

}  // namespace cavity::kernels::bp::HWY_NAMESPACE
