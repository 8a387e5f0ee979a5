// The sums of a measured sweep: each field over a piece of the vertices, and then over the pieces.
#pragma once

#include "kernels/glauber/update.hpp"

namespace cavity::kernels::glauber {

/// Counts each of the 32 bits of many words. Byte i of `bytes_[j]` counts bit 8 i + j.
template <class At>
class BitCounter {
 public:
  using Int = typename At::Int;

  CAVITY_INLINE BitCounter(const View& view, const At& at, float* counts)
      : view_(view), at_(at), counts_(counts) {}

  CAVITY_INLINE void add(Int word) {
    CAVITY_UNROLL
    for (int j = 0; j < 8; ++j) bytes_[j] = bytes_[j] + ((word >> j) & 0x01010101);
    if (++added_ == 127) flush();
  }

  CAVITY_INLINE void flush() {
    CAVITY_UNROLL
    for (int j = 0; j < 8; ++j) {
      for (int i = 0; i < 4; ++i) {
        float* count = counts_ + view_.row(8 * i + j);
        const auto more = to_float((bytes_[j] >> (8 * i)) & 0xff);
        at_.store(count, flushed_ ? at_.load(count) + more : more);
      }
      bytes_[j] = 0;
    }
    added_ = 0;
    flushed_ = true;
  }

 private:
  const View& view_;
  const At& at_;
  float* counts_;
  std::array<Int, 8> bytes_{0, 0, 0, 0, 0, 0, 0, 0};
  int added_ = 0;
  bool flushed_ = false;
};

template <class At>
class PieceTally {
 public:
  using Int = typename At::Int;
  using Float = typename At::Float;

  CAVITY_INLINE PieceTally(const View& view, const At& at, std::uint32_t sweep, std::uint32_t piece)
      : view_(view),
        at_(at),
        begin_(piece * view.piece_length),
        end_(lesser(begin_ + view.piece_length, view.vertices)),
        sums_(view.tallies + piece * view.record_size()),
        shift_(at.load(view.shifts + view.row(sweep))),
        partner_shift_(at.load_partner(view.shifts + view.row(sweep))) {}

  CAVITY_INLINE void sum(int which) const {
    if (view_.model.packed) {
      sum_bits(which);
    } else {
      at_.store(sums_of(which), which == tallied::bonds ? sum_bonds() : count(which));
    }
  }

 private:
  [[nodiscard]] CAVITY_INLINE const std::int32_t* row(std::uint32_t vertex) const {
    return view_.states + view_.row(vertex);
  }

  [[nodiscard]] CAVITY_INLINE float* sums_of(int which) const {
    return sums_ + std::size_t{view_.model.replicas(view_.columns)} * which;
  }

  /// Each edge once. A vertex's neighbors are in rising order.
  template <class Visit>
  CAVITY_INLINE void for_each_edge(const Visit& visit) const {
    for (std::uint32_t vertex = begin_; vertex < end_; ++vertex) {
      const Int own = at_.load(row(vertex));
      for (std::uint32_t socket = view_.first[vertex]; socket < view_.first[vertex + 1]; ++socket) {
        const std::uint32_t neighbor = view_.neighbors[socket] & ~negative_bit;
        if (neighbor > vertex) break;
        visit(socket, own, at_.load(row(neighbor)));
      }
    }
  }

  CAVITY_INLINE void sum_bits(int which) const {
    BitCounter<At> counter(view_, at_, sums_of(which));
    if (which == tallied::bonds) {
      for_each_edge([&](std::uint32_t socket, Int own, Int other) {
        counter.add(own ^ other ^ Int(static_cast<std::int32_t>(view_.neighbors[socket]) >> 31));
      });
    }
    for (std::uint32_t vertex = begin_; vertex < end_ && which != tallied::bonds; ++vertex) {
      Int word = at_.load(row(vertex)) ^ shift_;
      const Int other = at_.load_partner(row(vertex)) ^ partner_shift_;
      if (which == tallied::moves) word = at_.load(view_.moves + view_.row(vertex));
      if (which == tallied::agreements) word = ~(word ^ other);
      counter.add(which == tallied::shared(1) ? word & other : word);
    }
    counter.flush();
  }

  [[nodiscard]] CAVITY_INLINE Float sum_bonds() const {
    Float sum = 0.0F;
    for_each_edge([&](std::uint32_t socket, Int own, Int other) {
      const Float coupling = view_.couplings == nullptr ? 1.0F : view_.couplings[socket];
      sum = select(own == other, sum + coupling, sum);
    });
    return sum;
  }

  [[nodiscard]] CAVITY_INLINE Float count(int which) const {
    const int x = (which - 1) / 2;
    Int sum = 0;
    for (std::uint32_t vertex = begin_; vertex < end_; ++vertex) {
      // The vertex counts where this is 0.
      Int differs = 0;
      if (which == tallied::moves) {
        differs = select(at_.load(view_.moves + view_.row(vertex)) == Int(0), Int(1), Int(0));
      } else {
        const Int own = shifted(at_.load(row(vertex)), shift_, view_.model.q);
        if (which != tallied::agreements) differs = own ^ x;
        if (which != tallied::count(x)) {
          differs = differs |
                    (own ^ shifted(at_.load_partner(row(vertex)), partner_shift_, view_.model.q));
        }
      }
      sum = select(differs == Int(0), sum + 1, sum);
    }
    return to_float(sum);
  }

  const View& view_;
  const At& at_;
  std::uint32_t begin_;
  std::uint32_t end_;
  float* sums_;
  Int shift_;
  Int partner_shift_;
};

/// Entries [begin, end) of a sweep's record, which starts at 0.
CAVITY_INLINE void add_pieces(const View& view, std::uint32_t sweep, std::size_t begin,
                              std::size_t end) {
  const std::size_t size = view.record_size();
  double* record = view.records + sweep * size;
  for (std::uint32_t piece = 0; piece < view.pieces; ++piece) {
    for (std::size_t i = begin; i < end; ++i) record[i] += view.tallies[piece * size + i];
  }
}

}  // namespace cavity::kernels::glauber
