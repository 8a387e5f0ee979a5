// One node and one message set, or a SIMD vector of them: all that an update rule may touch.
#pragma once

#include <array>

#include "kernels/bp/math.hpp"

namespace cavity::kernels::bp {

/// An item is node × sets + set, within a tile. `cpu/bp_lanes.hpp` has the same for vectors.
template <class Number>
struct OneLane {
  using Real = Number;
  using Value = Number;
  using Index = std::uint32_t;
  /// Whether gathering twice costs more than keeping a copy.
  static constexpr bool keeps_inputs = false;

  std::uint32_t item;
  int set_bits;

  [[nodiscard]] CAVITY_INLINE Value node() const { return static_cast<Real>(item >> set_bits); }
  CAVITY_INLINE Value load(const Real* row) const { return row[item]; }
  CAVITY_INLINE void store(Real* row, Value value) const { row[item] = value; }
  CAVITY_INLINE Value of_set(const Real* row) const { return row[item % tile_nodes]; }
  CAVITY_INLINE Value of_node(const Real* row) const { return row[item >> set_bits]; }
  CAVITY_INLINE Index index(const std::uint32_t* row) const { return row[item >> set_bits]; }
  /// From an array with a value per set, and from one without.
  CAVITY_INLINE Value gather(const Real* from, Index at) const {
    return from[(std::size_t{at} << set_bits) + (item & ((1U << set_bits) - 1))];
  }
  CAVITY_INLINE Value look_up(const Real* from, Index at) const { return from[at]; }
};

/// A `Tally` by lane. The two sums are whole numbers that stay exact.
template <class Value>
struct LaneTally {
  Value change;
  Value visible;
  Value agreement;
  Value last_squares;
};

template <class Lanes>
class Cursor : public Math<typename Lanes::Real, typename Lanes::Value> {
 public:
  using Real = typename Lanes::Real;
  using Value = typename Lanes::Value;
  using Index = typename Lanes::Index;
  using M = Math<Real, Value>;
  using M::of;
  static constexpr bool keeps_inputs = Lanes::keeps_inputs;

  const View<Real>& view;
  const Group& group;

  CAVITY_INLINE Cursor(const View<Real>& network, const Group& nodes, std::size_t tile, Lanes lanes)
      : view(network),
        group(nodes),
        lanes_(lanes),
        tile_(tile),
        row_size_(std::size_t{tile_nodes} << network.set_bits),
        // Factors read what the variables have just written.
        from_(network.buffers[(network.sweeps + (nodes.is_factor() ? 1 : 0)) % 2]),
        old_(network.buffers[network.sweeps % 2] + rows_at(nodes.messages, nodes.rows())),
        new_(network.buffers[(network.sweeps + 1) % 2] + rows_at(nodes.messages, nodes.rows())),
        work_(network.work + rows_at(nodes.work, nodes.work_rows())) {}

  [[nodiscard]] CAVITY_INLINE Value setting(int row) const {
    return lanes_.of_set(view.settings + std::size_t{tile_nodes} * row);
  }
  [[nodiscard]] CAVITY_INLINE Index source(int slot) const {
    return lanes_.index(view.sources + slot_at(slot));
  }
  [[nodiscard]] CAVITY_INLINE Value incoming(Index source, int x) const {
    return lanes_.gather(from_ + x * row_size_, source);
  }
  [[nodiscard]] CAVITY_INLINE Value weight(int slot) const {
    return view.weights == nullptr ? of(1) : lanes_.of_node(view.weights + slot_at(slot));
  }
  [[nodiscard]] CAVITY_INLINE Index link() const {
    return lanes_.index(view.links + group.links + tile_ * tile_nodes);
  }
  [[nodiscard]] CAVITY_INLINE Value hub_total(Index hub, int row) const {
    return lanes_.gather(view.work + row * row_size_, hub);
  }
  [[nodiscard]] CAVITY_INLINE Value table_entry(Index table, std::size_t entry) const {
    return lanes_.look_up(view.tables + entry, table);
  }

  /// The log weight that the vertex has without its edges.
  [[nodiscard]] CAVITY_INLINE Value own(int x) const {
    Value sum = view.states > 0 ? setting(view.prior_row(x)) : of(0);
    if (view.shares != nullptr) sum = sum + setting(view.field_row(x));
    if (group.own == absent) return sum;
    return sum + lanes_.of_node(view.own + group.own + (tile_ * group.width + x) * tile_nodes);
  }

  [[nodiscard]] CAVITY_INLINE Value work(std::size_t row) const {
    return lanes_.load(work_ + row * row_size_);
  }
  CAVITY_INLINE void put_work(std::size_t row, Value value) const {
    lanes_.store(work_ + row * row_size_, value);
  }

  CAVITY_INLINE void put_marginal(int x, Value probability) const {
    const std::size_t first = group.first_node + tile_ * tile_nodes;
    lanes_.store(view.marginals + (first / tile_nodes * view.states + x) * row_size_,
                 probability * lanes_.of_node(view.shares + first));
  }

  CAVITY_INLINE void put(std::size_t row, Value value) const {
    lanes_.store(new_ + row * row_size_, value);
  }

  /// Moves one component of a message towards `fresh`. The place still holds the one before last.
  template <bool MayBeZero = true>
  CAVITY_INLINE void emit(std::size_t row, Value fresh) {
    const Value old = lanes_.load(old_ + row * row_size_);
    const Value step = setting(setting::step);
    const Value size = M::magnitude(fresh);
    Value change = fresh - old;
    Value last = old - lanes_.load(new_ + row * row_size_);
    Value next = old + change * step;
    // Old and new may differ too much in size for a full step to be exact.
    next = select(step < of(1), next, fresh);
    if constexpr (MayBeZero) next = select(both(M::is_zero(fresh), of(0) < step), fresh, next);
    put(row, next);

    const Value scale = of(1) / (of(1) + size);
    change = change * scale;
    const Value moved = M::magnitude(change);
    change_ = greater(change_, moved);
    if constexpr (MayBeZero) {
      visible_ = greater(visible_, select(both(old < of(-40), fresh < old), of(0), moved));
    }
    const Value unit = setting(setting::inverse_change);
    last = bounded(last * scale * setting(setting::inverse_step) * unit, of(-2), of(2));
    agreement_ = agreement_ + bounded(change * unit, of(-2), of(2)) * last;
    last_squares_ = last_squares_ + last * last;
  }

  template <class Mask>
  CAVITY_INLINE void contradict(Mask where) {
    change_ = select(where, of(contradicted), change_);
  }

  /// The padding of a tile does not count.
  CAVITY_INLINE void finish(LaneTally<Value>& tally) const {
    const auto left = static_cast<std::uint32_t>(
        lesser<std::size_t>(group.count - tile_ * tile_nodes, tile_nodes));
    const auto real = lanes_.node() < of(left);
    const auto counted = [&](Value sum) {
      return select(real, M::nearest_integer(bounded(sum, of(-255), of(255)) * of(1024)), of(0));
    };
    tally = {greater(tally.change, select(real, change_, of(0))),
             greater(tally.visible, select(real, visible_, of(0))),
             tally.agreement + counted(agreement_), tally.last_squares + counted(last_squares_)};
  }

 private:
  [[nodiscard]] CAVITY_INLINE std::size_t rows_at(std::size_t first, std::size_t rows) const {
    return (first << view.set_bits) + tile_ * rows * row_size_;
  }
  [[nodiscard]] CAVITY_INLINE std::size_t slot_at(int slot) const {
    return group.slots + (tile_ * group.degree + slot) * tile_nodes;
  }

  Lanes lanes_;
  std::size_t tile_;
  std::size_t row_size_;
  const Real* from_;
  const Real* old_;
  Real* new_;
  Real* work_;
  Value change_ = of(0);
  Value visible_ = of(0);
  Value agreement_ = of(0);
  Value last_squares_ = of(0);
};

/// A value per state: in registers if their number is `Extent`, and in rows of `work` if that is 0.
template <int Extent, class At>
class States {
 public:
  using Value = typename At::Value;

  CAVITY_INLINE States(const At& at, std::size_t first_row) : at_(at), first_row_(first_row) {}

  CAVITY_INLINE Value operator[](int x) const {
    if constexpr (Extent > 0)
      return values_[x];
    else
      return at_.work(first_row_ + x);
  }
  CAVITY_INLINE void set(int x, Value value) {
    if constexpr (Extent > 0)
      values_[x] = value;
    else
      at_.put_work(first_row_ + x, value);
  }

  /// Makes the largest of the first q values 0, and returns what it was.
  CAVITY_INLINE Value normalize(int q) {
    Value top = (*this)[0];
    CAVITY_UNROLL
    for (int x = 1; x < q; ++x) top = greater(top, (*this)[x]);
    CAVITY_UNROLL
    for (int x = 0; x < q; ++x) set(x, At::normalized((*this)[x], top));
    return top;
  }

 private:
  const At& at_;
  std::size_t first_row_;
  std::array<Value, (Extent > 0 ? Extent : 1)> values_;
};

}  // namespace cavity::kernels::bp
