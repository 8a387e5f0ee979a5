// The update of a factor, in logarithms: m_{a→i}(x_i) = Σ ψ_a(x) Π_{j≠i} ν_{j→a}(x_j).
#pragma once

#include "kernels/bp/cursor.hpp"

namespace cavity::kernels::bp {

/// The sum over the table's entries that have state `x` in `slot`. The inputs are in `work`.
template <class At>
CAVITY_INLINE auto sum_table(const At& at, int slot, int x) {
  const int arity = at.group.degree;
  const std::uint32_t* shape = at.view.links + at.group.shape;
  const auto table = at.link();
  std::array<std::uint32_t, max_table_arity> states;
  for (int j = 0; j < arity; ++j) states[j] = j == slot ? x : 0;
  typename At::LogSum sum;
  for (int turned = 0; turned >= 0;) {
    std::size_t entry = 0;
    std::size_t row = 0;
    typename At::Value term = At::of(0);
    for (int j = 0; j < arity; row += shape[j++]) {
      entry = entry * shape[j] + states[j];
      if (j != slot) term = term + at.work(row + states[j]);
    }
    sum.add(term + at.table_entry(table, entry));
    for (turned = arity - 1; turned >= 0; --turned) {
      if (turned == slot) continue;
      if (++states[turned] < shape[turned]) break;
      states[turned] = 0;
    }
  }
  return sum.result();
}

template <class At>
CAVITY_INLINE void update_table(At& at) {
  const std::uint32_t* shape = at.view.links + at.group.shape;
  std::size_t row = 0;
  for (int slot = 0; slot < at.group.degree; ++slot) {
    const auto source = at.source(slot);
    for (int x = 0; x < static_cast<int>(shape[slot]); ++x)
      at.put_work(row++, at.incoming(source, x));
  }
  States<0, At> message(at, at.group.width);
  row = 0;
  for (int slot = 0; slot < at.group.degree; ++slot) {
    const auto states = static_cast<int>(shape[slot]);
    for (int x = 0; x < states; ++x) message.set(x, sum_table(at, slot, x));
    at.contradict(At::is_zero(message.normalize(states)));
    for (int x = 0; x < states; ++x) at.emit(row++, message[x]);
  }
}

/// What a constraint needs to know of a set of literals, as log probabilities:
///
///     clause   all are false, some is true
///     nae      the same, then all are true, some is false
///     parity   an even number is true, an odd number is
template <Node Kind, class At>
struct Literals {
  using Value = typename At::Value;
  static constexpr int size = Kind == Node::nae ? 4 : 2;
  std::array<Value, size> logs;

  CAVITY_INLINE static Literals one(Value is_false, Value is_true) {
    if constexpr (Kind == Node::nae)
      return {{is_false, is_true, is_true, is_false}};
    else
      return {{is_false, is_true}};
  }
  CAVITY_INLINE static Literals none() {
    Literals empty;
    CAVITY_UNROLL
    for (int i = 0; i < size; ++i) empty.logs[i] = At::of(i % 2 == 0 ? 0 : log_zero);
    return empty;
  }

  [[nodiscard]] CAVITY_INLINE Literals with(const Literals& more) const {
    const auto& a = logs;
    const auto& b = more.logs;
    Literals all;
    if constexpr (Kind == Node::parity) {
      all.logs = {At::log_add(a[0] + b[0], a[1] + b[1]), At::log_add(a[0] + b[1], a[1] + b[0])};
    } else {
      CAVITY_UNROLL
      for (int i = 0; i < size; i += 2) {
        all.logs[i] = greater(a[i] + b[i], At::of(log_zero));
        all.logs[i + 1] = At::log_add(a[i + 1], a[i] + b[i + 1]);
      }
    }
    return all;
  }

  /// The weight if one more literal has this value. A parity holds if an odd number is true.
  [[nodiscard]] CAVITY_INLINE Value weight_if(bool is_true, Value violated) const {
    if (!is_true) return At::log_add(logs[1], logs[0] + violated);
    if constexpr (Kind == Node::parity) return At::log_add(logs[0], logs[1] + violated);
    if constexpr (Kind == Node::nae) return At::log_add(logs[3], logs[2] + violated);
    return At::of(0);
  }
};

/// One pass keeps what comes before each literal, and one back adds what comes after it.
template <Node Kind, class At>
CAVITY_INLINE void update_constraint(At& at) {
  using Value = typename At::Value;
  using Set = Literals<Kind, At>;
  const auto negated = [&](int slot) { return at.weight(slot) < At::of(0); };
  const auto literal = [&](int slot) {
    const auto source = at.source(slot);
    const Value off = at.incoming(source, 0);
    const Value on = at.incoming(source, 1);
    const Value total = At::log_add(off, on);
    return Set::one(select(negated(slot), on, off) - total, select(negated(slot), off, on) - total);
  };
  Set before = Set::none();
  for (int slot = 0; slot < at.group.degree; ++slot) {
    CAVITY_UNROLL
    for (int i = 0; i < Set::size; ++i)
      at.put_work(std::size_t{Set::size} * slot + i, before.logs[i]);
    if (slot + 1 < at.group.degree) before = before.with(literal(slot));
  }
  Set after = Set::none();
  for (int slot = at.group.degree - 1; slot >= 0; --slot) {
    CAVITY_UNROLL
    for (int i = 0; i < Set::size; ++i) before.logs[i] = at.work(std::size_t{Set::size} * slot + i);
    const Set others = before.with(after);
    const Value if_false = others.weight_if(false, at.setting(setting::same));
    const Value if_true = others.weight_if(true, at.setting(setting::same));
    const Value top = greater(if_false, if_true);
    at.contradict(At::is_zero(top));
    at.emit(std::size_t{2} * slot, At::normalized(select(negated(slot), if_true, if_false), top));
    at.emit(std::size_t{2} * slot + 1,
            At::normalized(select(negated(slot), if_false, if_true), top));
    if (slot > 0) after = after.with(literal(slot));
  }
}

}  // namespace cavity::kernels::bp
