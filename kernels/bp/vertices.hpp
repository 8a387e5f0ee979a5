// The update of a vertex (Dembo–Montanari (3.7)), in logarithms:
//
//     ν_{i→j}(x) = ψ_i(x) Π_{l≠j} m_{l→i}(x),      m_{i→j}(x) = Σ_y ψ_ij(x, y) ν_{i→j}(y)
//
// Each ν is the sum over all edges less one term, so the cost is linear in the degree. Zeros are
// counted and not summed, so that they can be taken out again.
#pragma once

#include "kernels/bp/cursor.hpp"

namespace cavity::kernels::bp {

/// With h = log ν(+)/ν(−) and K = 2βJ, log m(+)/m(−) = log cosh((h + K)/2) − log cosh((h − K)/2).
template <class At>
CAVITY_INLINE void update_ising(At& at) {
  using Value = typename At::Value;
  const int degree = at.group.degree;
  std::array<Value, At::keeps_inputs ? hub_degree : 1> kept;
  Value total = at.group.spokes ? at.hub_total(at.link(), 0) : at.own(0);
  for (int slot = 0; slot < degree; ++slot) {
    const Value message = at.incoming(at.source(slot), 0);
    if constexpr (At::keeps_inputs) kept[slot] = message;
    if (!at.group.spokes) total = total + message;
  }
  for (int slot = 0; slot < degree; ++slot) {
    const Value h = total - (At::keeps_inputs ? kept[slot] : at.incoming(at.source(slot), 0));
    const Value coupling = at.setting(setting::same) * at.weight(slot);
    const Value size = At::magnitude(coupling);
    const Value zero = At::of(0);
    const Value message =
        bounded(h, zero - size, size) + At::log_ratio(At::exp(zero - At::magnitude(h + size)),
                                                      At::exp(zero - At::magnitude(h - size)));
    at.template emit<false>(slot, select(coupling < zero, zero - message, message));
  }
}

/// m(x) = e^same ν(x) + e^other Σ_{y≠x} ν(y), for a normalized ν. The sum that leaves out the
/// likeliest state is scaled by the runner-up, so it neither cancels nor underflows.
template <class At, class Vector>
CAVITY_INLINE void apply_potts(const At& at, int q, int slot, const Vector& cavity,
                               Vector& message) {
  using Value = typename At::Value;
  const Value zero = At::of(0);
  const Value one = At::of(1);
  Value top = cavity[0];
  Value second = At::of(log_zero);
  CAVITY_UNROLL
  for (int x = 1; x < q; ++x) {
    second = greater(second, lesser(top, cavity[x]));
    top = greater(top, cavity[x]);
  }
  // A likeliest state counts as 1 here too, and is taken out again.
  Value rest = At::of(-1);
  CAVITY_UNROLL
  for (int x = 0; x < q; ++x) {
    message.set(x, At::exp(lesser(cavity[x] - second, zero)));
    rest = rest + message[x];
  }
  const Value scale = At::exp(second);
  const Value same = at.setting(setting::same) * at.weight(slot);
  const Value other = at.setting(setting::other);
  CAVITY_UNROLL
  for (int x = 0; x < q; ++x) {
    const auto lower = cavity[x] < zero;
    const Value own = same + cavity[x];
    const Value base = other + select(lower, zero, second);
    const Value others = select(lower, one + scale * (rest - message[x]), rest);
    const Value ratio = At::exp(lesser(own, base) - greater(own, base));
    message.set(
        x, greater(own, base) + At::log(select(base < own, one + others * ratio, ratio + others)));
  }
}

template <class At, class Vector>
CAVITY_INLINE void apply_matrix(const At& at, int q, const Vector& cavity, Vector& message) {
  CAVITY_UNROLL
  for (int x = 0; x < q; ++x) {
    typename At::LogSum sum;
    CAVITY_UNROLL
    for (int y = 0; y < q; ++y) sum.add(at.setting(at.view.matrix_row(x, y)) + cavity[y]);
    message.set(x, sum.result());
  }
}

template <Node Kind, int Extent, class At>
class VertexUpdate {
 public:
  using Value = typename At::Value;

  CAVITY_INLINE explicit VertexUpdate(At& at)
      : at_(at), sum_(at, 0), zeros_(at, q()), cavity_(at, 2 * q()), message_(at, 3 * q()) {}

  CAVITY_INLINE void run() {
    add_up();
    CAVITY_UNROLL
    for (int x = 0; x < q(); ++x)
      cavity_.set(x, select(At::of(0) < zeros_[x], At::of(log_zero), sum_[x]));
    at_.contradict(At::is_zero(cavity_.normalize(q())));
    if (at_.view.shares != nullptr) write_marginal();
    for (int slot = 0; slot < at_.group.degree; ++slot) send(slot);
  }

 private:
  static constexpr bool keeps = At::keeps_inputs && Extent > 0;

  [[nodiscard]] CAVITY_INLINE int q() const { return Extent > 0 ? Extent : at_.group.width; }

  CAVITY_INLINE void add(int x, Value term) {
    const auto zero = At::is_zero(term);
    sum_.set(x, sum_[x] + select(zero, At::of(0), term));
    zeros_.set(x, zeros_[x] + select(zero, At::of(1), At::of(0)));
  }

  CAVITY_INLINE void add_up() {
    const bool spoke = at_.group.spokes;
    CAVITY_UNROLL
    for (int x = 0; x < q(); ++x) {
      sum_.set(x, spoke ? at_.hub_total(at_.link(), x) : At::of(0));
      zeros_.set(x, spoke ? at_.hub_total(at_.link(), q() + x) : At::of(0));
      if (!spoke) add(x, at_.own(x));
    }
    for (int slot = 0; slot < at_.group.degree; ++slot) {
      const auto source = at_.source(slot);
      CAVITY_UNROLL
      for (int x = 0; x < q(); ++x) {
        const Value message = at_.incoming(source, x);
        if constexpr (keeps) kept_[slot * Extent + x] = message;
        if (!spoke) add(x, message);
      }
    }
  }

  CAVITY_INLINE void write_marginal() {
    Value total = At::of(0);
    CAVITY_UNROLL
    for (int x = 0; x < q(); ++x) {
      message_.set(x, At::exp(cavity_[x]));
      total = total + message_[x];
    }
    CAVITY_UNROLL
    for (int x = 0; x < q(); ++x) at_.put_marginal(x, message_[x] / total);
  }

  CAVITY_INLINE void send(int slot) {
    const auto source = at_.source(slot);
    CAVITY_UNROLL
    for (int x = 0; x < q(); ++x) {
      const Value back = keeps ? kept_[slot * Extent + x] : at_.incoming(source, x);
      const auto zero = At::is_zero(back);
      cavity_.set(x, select(select(zero, At::of(1), At::of(0)) < zeros_[x], At::of(log_zero),
                            sum_[x] - select(zero, At::of(0), back)));
    }
    cavity_.normalize(q());
    const std::size_t first_row = std::size_t{1} * slot * q();
    if constexpr (Kind == Node::variable) {
      CAVITY_UNROLL
      for (int x = 0; x < q(); ++x) at_.put(first_row + x, cavity_[x]);
    } else {
      if constexpr (Kind == Node::potts) apply_potts(at_, q(), slot, cavity_, message_);
      if constexpr (Kind == Node::matrix) apply_matrix(at_, q(), cavity_, message_);
      at_.contradict(At::is_zero(message_.normalize(q())));
      CAVITY_UNROLL
      for (int x = 0; x < q(); ++x) at_.emit(first_row + x, message_[x]);
    }
  }

  At& at_;
  States<Extent, At> sum_;
  States<Extent, At> zeros_;
  States<Extent, At> cavity_;
  States<Extent, At> message_;
  std::array<Value, keeps ? hub_degree * Extent : 1> kept_;
};

struct HubSum {
  double sum = 0;
  double zeros = 0;

  CAVITY_INLINE void add(const HubSum& more) {
    sum += more.sum;
    zeros += more.zeros;
  }
  CAVITY_INLINE void add(double term) {
    sum += term < zero_below ? 0 : term;
    zeros += term < zero_below ? 1 : 0;
  }
};

/// A hub's edges are dealt out to this many strands, whose sums are then added as a tree.
inline constexpr std::uint32_t hub_strands = 256;

/// The subtree of the strands `first`, `first` + `stride`, …, which are at most `Most`. So the sum
/// has one order, however many threads share it. It is walked depth first, with one open sum for
/// each level, which fits in registers.
template <unsigned Most, class Real>
CAVITY_INLINE HubSum sum_hub(const View<Real>& view, const Hub& hub, int x, int set,
                             std::uint32_t first, std::uint32_t stride) {
  const Real* row =
      view.buffers[view.sweeps % 2] + (std::size_t{tile_nodes} * x << view.set_bits) + set;
  constexpr int levels = std::bit_width(Most) - 1;
  std::array<HubSum, levels> open;
  for (std::uint32_t strand = first, leaf = 0;; ++leaf) {
    HubSum sum;
    for (std::uint32_t edge = strand; edge < hub.degree; edge += hub_strands)
      sum.add(row[std::size_t{view.sources[hub.first_slot + edge]} << view.set_bits]);
    bool carry = true;
    CAVITY_UNROLL
    for (int level = 0; level < levels && carry; ++level) {
      carry = (leaf >> level & 1U) != 0;
      if (carry) sum.add(open[level]);
      open[level] = sum;
      strand ^= hub_strands >> (level + 1);
    }
    if ((leaf + 1) * stride == hub_strands) return sum;
  }
}

template <class Real>
CAVITY_INLINE void finish_hub(const View<Real>& view, const Hub& hub, int x, int set,
                              HubSum total) {
  if (view.states > 0) total.add(view.get(view.prior_row(x), set));
  if (view.shares != nullptr) total.add(view.get(view.field_row(x), set));
  if (hub.own != absent) total.add(view.own[hub.own + x]);
  const auto at = [&](int row) {
    return ((hub.totals + std::size_t{tile_nodes} * row) << view.set_bits) + set;
  };
  view.work[at(x)] = static_cast<Real>(total.sum);
  view.work[at(hub.width + x)] = static_cast<Real>(total.zeros);
}

}  // namespace cavity::kernels::bp
