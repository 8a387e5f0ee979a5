// One single-site move, on the columns that `at` stands for.
//
// `at` has the lane types, `load(row)`, `load_partner(row)`, `store(row, value)`, and
// `words(vertex, block)`, which are four random words for each column.
#pragma once

#include <array>

#include "kernels/glauber/view.hpp"
#include "kernels/lanes/math.hpp"

namespace cavity::kernels::glauber {

/// The number of neighbors that pull towards state 1, as binary digits, for all 32 bits at once.
template <int Planes, class At>
CAVITY_INLINE auto count_pulls(const View& view, const At& at, std::uint32_t vertex, int planes) {
  using Int = typename At::Int;
  std::array<Int, Planes> digits;
  CAVITY_UNROLL
  for (int plane = 0; plane < Planes; ++plane) digits[plane] = 0;
  const auto pull = [&](std::uint32_t socket) {
    const std::uint32_t neighbor = view.neighbors[socket];
    return at.load(view.states + view.row(neighbor & ~negative_bit)) ^
           Int(static_cast<std::int32_t>(neighbor) >> 31);
  };
  const std::uint32_t end = view.first[vertex + 1];
  for (std::uint32_t socket = view.first[vertex]; socket < end; socket += 2) {
    const Int a = pull(socket);
    const Int b = socket + 1 < end ? pull(socket + 1) : Int(0);
    Int carry = (a & b) | ((a ^ b) & digits[0]);
    digits[0] = digits[0] ^ a ^ b;
    CAVITY_UNROLL
    for (int plane = 1; plane < Planes; ++plane) {
      if (plane >= planes) break;
      const Int next = digits[plane] & carry;
      digits[plane] = digits[plane] ^ carry;
      carry = next;
    }
  }
  return digits;
}

/// Each replica compares its own uniform number with its own chance, digit by digit from the top,
/// so replicas share no randomness. Every digit decides half of those that are left.
template <int Planes, class At, class Int = typename At::Int>
CAVITY_INLINE Int draw_by_digits(const View& view, const At& at, std::uint32_t vertex, int degree,
                                 Int old) {
  const std::array<Int, Planes> digits = count_pulls<Planes>(view, at, vertex, Planes);
  const std::int32_t* chances = view.chances + view.tables[vertex];
  Int ones = 0;
  Int open = -1;
  for (int block = 0; block < word_bits / 4 && any_bit(open); ++block) {
    std::array<Int, 4> bounds{0, 0, 0, 0};
    const auto add = [&](Int replicas, std::int32_t chance) {
      CAVITY_UNROLL
      for (int i = 0; i < 4; ++i)
        bounds[i] = bounds[i] | (replicas & Int(chance << (4 * block + i) >> 31));
    };
    CAVITY_UNROLL
    for (int k = 0; k < 1 << Planes; ++k) {
      if (k > degree) break;
      Int with_k = -1;
      CAVITY_UNROLL
      for (int plane = 0; plane < Planes; ++plane)
        with_k = with_k & ((k >> plane & 1) != 0 ? digits[plane] : ~digits[plane]);
      if (view.model.metropolis) {
        add(with_k & old, chances[2 * k + 1]);
        with_k = with_k & ~old;
      }
      add(with_k, chances[2 * k]);
    }
    const std::array<Int, 4> words = at.words(vertex, block);
    CAVITY_UNROLL
    for (int i = 0; i < 4; ++i) {
      ones = ones | (open & bounds[i] & ~words[i]);
      open = open & ~(bounds[i] ^ words[i]);
    }
  }
  return ones;
}

/// At a high degree there are more chances than replicas, so each replica looks its own up.
template <class At, class Int = typename At::Int>
CAVITY_INLINE Int draw_by_replicas(const View& view, const At& at, std::uint32_t vertex, int degree,
                                   Int old) {
  constexpr int most_planes = 30;
  int planes = 1;
  while (degree >> planes > 0) ++planes;
  const std::array<Int, most_planes> digits = count_pulls<most_planes>(view, at, vertex, planes);
  Int ones = 0;
  for (int block = 0; block < word_bits / 4; ++block) {
    const std::array<Int, 4> words = at.words(vertex, block);
    CAVITY_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int bit = 4 * block + i;
      Int entry = (old >> bit) & 1;
      CAVITY_UNROLL
      for (int plane = 0; plane < most_planes; ++plane) {
        if (plane >= planes) break;
        entry = entry | (((digits[plane] >> bit) & 1) << (plane + 1));
      }
      const Int chance = look_up(view.chances + view.tables[vertex], entry);
      ones = ones | select(top_bits<31>(words[i]) < top_bits<31>(chance), Int(1 << bit), Int(0));
    }
  }
  return ones;
}

template <class At, class Int = typename At::Int>
CAVITY_INLINE Int draw_packed(const View& view, const At& at, std::uint32_t vertex, Int old) {
  const auto degree = static_cast<int>(view.first[vertex + 1] - view.first[vertex]);
  if (degree < 4) return draw_by_digits<2>(view, at, vertex, degree, old);
  if (degree < 16) return draw_by_digits<4>(view, at, vertex, degree, old);
  return draw_by_replicas(view, at, vertex, degree, old);
}

/// The log of a state's weight over that of the present one. A tie is exactly 0 at any strength.
template <class At>
class Odds {
 public:
  using Int = typename At::Int;
  using Float = typename At::Float;

  CAVITY_INLINE Odds(const View& view, const At& at, std::uint32_t vertex, Int old)
      : view_(view), at_(at), vertex_(vertex), pull_(pull(old)), field_(field(old)) {}

  CAVITY_INLINE Float operator()(Int state) const {
    return (pull(state) - pull_) * view_.model.strength + (field(state) - field_);
  }

 private:
  [[nodiscard]] CAVITY_INLINE Float pull(Int state) const {
    Float sum = 0.0F;
    for (std::uint32_t socket = view_.first[vertex_]; socket < view_.first[vertex_ + 1]; ++socket) {
      const Float coupling = view_.couplings == nullptr ? 1.0F : view_.couplings[socket];
      const Int neighbor = at_.load(view_.states + view_.row(view_.neighbors[socket]));
      sum = select(neighbor == state, sum + coupling, sum);
    }
    return sum;
  }
  [[nodiscard]] CAVITY_INLINE Float field(Int state) const {
    return select(state == Int(0), Float(view_.fields[vertex_]), Float(0.0F));
  }

  const View& view_;
  const At& at_;
  std::uint32_t vertex_;
  Float pull_;
  Float field_;
};

/// e^x for x ≤ 0, and exactly 0 for a state that a constraint forbids.
template <class Float>
CAVITY_INLINE Float weight_of(Float log) {
  return select(log < Float(-80.0F), Float(0.0F), exponential(log));
}

template <class At, class Int = typename At::Int>
CAVITY_INLINE Int draw_heat_bath(const View& view, const At& at, std::uint32_t vertex, Int old) {
  using Float = typename At::Float;
  // The first states' weights stay in registers. Any others are computed again in each pass.
  constexpr int kept = 8;
  const int q = view.model.q;
  const Odds<At> odds(view, at, vertex, old);
  std::array<Float, kept> weights;
  Float top = 0.0F;
  CAVITY_UNROLL
  for (int x = 0; x < kept; ++x) {
    weights[x] = x < q ? odds(x) : Float(0.0F);
    top = greater(top, weights[x]);
  }
  for (int x = kept; x < q; ++x) top = greater(top, odds(x));
  Float total = 0.0F;
  CAVITY_UNROLL
  for (int x = 0; x < kept; ++x) {
    if (x >= q) break;
    weights[x] = weight_of(weights[x] - top);
    total = total + weights[x];
  }
  for (int x = kept; x < q; ++x) total = total + weight_of(odds(x) - top);

  Float left = uniform(at.words(vertex, 0)[0]) * total;
  Int drawn = old;
  const auto pass = [&](int x, Float weight) {
    drawn = select(lesser(left, weight) > Float(0.0F), Int(x), drawn);
    left = left - weight;
  };
  CAVITY_UNROLL
  for (int x = 0; x < kept; ++x) {
    if (x >= q) break;
    pass(x, weights[x]);
  }
  for (int x = kept; x < q; ++x) pass(x, weight_of(odds(x) - top));
  return drawn;
}

/// x + step, modulo q, for both below q.
template <class Int>
CAVITY_INLINE Int shifted(Int x, Int step, int q) {
  return select(x + step < Int(q), x + step, x + step - q);
}

template <class At, class Int = typename At::Int>
CAVITY_INLINE Int draw_metropolis(const View& view, const At& at, std::uint32_t vertex, Int old) {
  const int q = view.model.q;
  const std::array<Int, 4> words = at.words(vertex, 0);
  // A fair direction keeps the proposal symmetric, however the step is rounded.
  const Int step = top_bits<9>(top_bits<23>(words[0]) * Int(q - 1)) + 1;
  const Int proposed = shifted(old, select(words[1] < Int(0), step, Int(q) - step), q);
  const auto log = lesser(Odds<At>(view, at, vertex, old)(proposed), typename At::Float(0.0F));
  return select(uniform(words[2]) < weight_of(log) * metropolis_share, proposed, old);
}

enum class Move : std::uint8_t { packed, heat_bath, metropolis };

CAVITY_INLINE Move move_of(const Model& model) {
  if (model.packed) return Move::packed;
  return model.metropolis ? Move::metropolis : Move::heat_bath;
}

template <Move Kind, class At>
CAVITY_INLINE void update_vertex(const View& view, const At& at, std::uint32_t vertex) {
  const auto old = at.load(view.states + view.row(vertex));
  typename At::Int drawn;
  if constexpr (Kind == Move::packed) drawn = draw_packed(view, at, vertex, old);
  if constexpr (Kind == Move::heat_bath) drawn = draw_heat_bath(view, at, vertex, old);
  if constexpr (Kind == Move::metropolis) drawn = draw_metropolis(view, at, vertex, old);
  at.store(view.states + view.row(vertex), drawn);
  if (view.measuring) at.store(view.moves + view.row(vertex), drawn ^ old);
}

}  // namespace cavity::kernels::glauber
