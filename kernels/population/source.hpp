// What a rule sees of its members' inputs, words and place in the run. docs/rules.md is the manual.
// Each backend supplies an `Access`, which has the lane types and moves the data.
#pragma once

#include "kernels/population/plan.hpp"

namespace cavity::kernels {

/// A `Plain` source is of a step that neither measures nor exports.
template <class Rule, class Access, bool Plain>
class Source {
 public:
  using Float = typename Access::Float;
  using Int = typename Access::Int;
  using Mask = typename Access::Mask;
  using Part = Member<Rule, Access>;

  CAVITY_INLINE Source(const Population& p, const typename Rule::Constants& constants,
                       std::uint32_t step, const Band& band, Access& access)
      : p_(p),
        constants_(constants),
        access_(access),
        band_(band),
        step_(step),
        label_(label_of(access.number())) {
    if (band.fewest == band.most) return;
    const Int number = access.number();
    rank_ = rank_in_band<Tiling<Rule>::band_tiles>(band, top_bits<27>(number),
                                                   number & Int(static_cast<int>(tile_size) - 1));
  }

  /// The most of any member of the band.
  [[nodiscard]] CAVITY_INLINE int inputs() const { return band_.most; }
  /// Whether some member of the band lacks this input, and which do.
  [[nodiscard]] CAVITY_INLINE bool padded(int input) const { return input >= band_.fewest; }
  [[nodiscard]] CAVITY_INLINE Mask lacks(int input) const {
    if (!padded(input)) return Int(0) < Int(0);
    const std::uint32_t first = in_main_memory(p_.plan.first_ranks)[input] - band_.first_rank;
    return rank_ < Int(static_cast<std::int32_t>(first));
  }

  [[nodiscard]] CAVITY_INLINE bool measuring() const { return !Plain && p_.plan.measures; }
  [[nodiscard]] CAVITY_INLINE bool exporting() const { return !Plain && p_.plan.exports; }
  [[nodiscard]] CAVITY_INLINE std::uint32_t generation() const { return step_ / Rule::stages; }
  [[nodiscard]] CAVITY_INLINE bool settling() const { return generation() < p_.schedule.settling; }
  [[nodiscard]] CAVITY_INLINE Mask informed(Int word) const {
    return happens(word, p_.informed_chance);
  }
  [[nodiscard]] CAVITY_INLINE float graph_degree() const { return p_.plan.graph_degree; }
  [[nodiscard]] CAVITY_INLINE Float vertex_weight() const {
    Int degree = band_.most + 1;
    CAVITY_KEEP_LOOP
    for (int input = band_.fewest; input < band_.most; ++input)
      degree = degree - select(lacks(input), Int(1), Int(0));
    return Float(graph_degree()) / to_float(degree);
  }

  /// Costs one multiplication, but only its leading bits are random. That is enough for `uniform`,
  /// `happens`, `heads`, `gaussian` and `top_bits`.
  [[nodiscard]] CAVITY_INLINE Int linear_word(int index) const {
    return in_main_memory(p_.plan.lines)[index].at(label_);
  }
  /// The same word, with all its bits made random.
  [[nodiscard]] CAVITY_INLINE Int word(int index) const { return scrambled(linear_word(index)); }
  [[nodiscard]] CAVITY_INLINE Int measure_word(int index) const {
    return scrambled(in_main_memory(p_.plan.other_lines)[1 + index].at(label_));
  }
  CAVITY_INLINE Int draw() { return word(draws_++); }
  CAVITY_INLINE Int measure_draw() { return measure_word(measure_draws_++); }

  CAVITY_INLINE void read(int input, Part& member) const {
    static_assert(!Sending<Rule>, "a rule that sends takes its inputs by each_input");
    access_.read(slot_of(input), member);
    if (padded(input)) pad(input, member);
  }

  CAVITY_INLINE void read_neighbor(int which, Part& member) const {
    access_.read(slot_of(which - neighbors), member);
  }

  /// With v[(x + r) mod width] moved to v[x], where r = ⌊amount/unit⌋.
  CAVITY_INLINE void read_neighbor(int which, Int amount, const Divisor& unit, Part& member) const {
    access_.read_rotated(slot_of(which - neighbors), amount, unit, member);
  }

  /// Reads part `first` + `row` of the member at one branch of an input, with `row` < `rows`.
  CAVITY_INLINE void pick(int input, int branch, int first, int rows, Int row, Part& part) const {
    access_.pick(slot_of(input) + branch, first, rows, row, part);
  }

  /// One input, as `each_input` hands it out.
  template <bool Padded>
  struct Input {
    static constexpr bool padded = Padded;
    const Source& source;
    int index;

    CAVITY_INLINE void read(Part& message) const {
      source.access_.read_staged(source.slot_of(index), message);
      if constexpr (Padded) source.pad(index, message);
    }
    /// Rotated, as for `read_neighbor`.
    CAVITY_INLINE void read(Int amount, const Divisor& unit, Part& message) const {
      source.access_.read_staged(source.slot_of(index), amount, unit, message);
      if constexpr (Padded) source.pad(index, message);
    }
  };

  /// Calls `body(input)` for each input in turn, and `pause()` between runs of `Every`, a power of
  /// two. All members of a chunk must call this together, since they fetch its windows together.
  template <int Every, class Body, class Pause>
  CAVITY_INLINE void each_input(const Body& body, const Pause& pause) const {
    const int stretch = lesser(Every, 1 << p_.geometry.window_bits);
    const int all = access_.chunk_inputs(band_);
    CAVITY_KEEP_LOOP
    for (int first = 0; first < all; first += stretch) {
      access_.stage(slot_of(first) >> p_.geometry.window_bits);
      if (first > 0 && first % Every == 0 && first < band_.most) pause();
      const int last = lesser(first + stretch, band_.most);
      const int full = lesser(last, band_.fewest);
      int input = first;
      CAVITY_KEEP_LOOP
      for (; input < full; ++input) body(Input<false>{*this, input});
      CAVITY_KEEP_LOOP
      for (; input < last; ++input) body(Input<true>{*this, input});
    }
  }

  template <class Body>
  CAVITY_INLINE void each_input(const Body& body) const {
    each_input<most_window_slots>(body, [] {});
  }

  CAVITY_INLINE void write(int index, Part& part) const {
    if (p_.plan.selects) {
      Part old;
      access_.read_overwritten(index, old);
      apply_selection<Rule, Access>(p_, constants_,
                                    in_main_memory(p_.plan.other_lines)[0].at(label_), old, part);
    }
    access_.write(index, part);
  }

 private:
  [[nodiscard]] CAVITY_INLINE int slot_of(int input) const {
    return p_.geometry.first_slot + input * fan_of<Rule>(p_);
  }

  CAVITY_INLINE void pad(int input, Part& member) const {
    const Mask absent = lacks(input);
    const auto stage = static_cast<int>(step_ % Rule::stages);
    each_entry<Rule::capacity>(Rule::width(constants_), [&](int x) {
      member[x] = select(absent, Float(Rule::neutral(constants_, stage, x)), member[x]);
    });
  }

  const Population& p_;
  const typename Rule::Constants& constants_;
  Access& access_;
  Band band_;
  std::uint32_t step_;
  Int label_;
  Int rank_ = 0;  ///< in the band, if that has more than one degree
  int draws_ = 0;
  int measure_draws_ = 0;
};

/// Turns an input into its message, and returns the places by which that is still to be rotated.
/// `number` is the staged member's: that of the new member at the same place in the chunk.
template <class Rule, class Lanes>
CAVITY_INLINE typename Lanes::Int send(const Population& p,
                                       const typename Rule::Constants& constants, int window,
                                       typename Lanes::Int number, Member<Rule, Lanes>& member) {
  return Rule::send(constants, in_main_memory(p.plan.window_lines)[window].at(label_of(number)),
                    member);
}

}  // namespace cavity::kernels
