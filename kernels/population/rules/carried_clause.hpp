// Reconstruction for k-SAT, on the triples of carried.hpp. State 0 violates the next clause, which
// sends the weight m = P(some child satisfies it) + w P(none does) for that state, and 1 for the
// other. The control is √w = exp(−β/2), in which the signal falls off evenly, as it does not in w.
#pragma once

#include "kernels/population/compiled_rule.hpp"
#include "kernels/population/parts/carried.hpp"

namespace cavity::kernels {

struct CarriedClauseParameters {
  int arity;
  bool hard;
  View view;
};

struct CarriedClauseRule {
  using Parameters = CarriedClauseParameters;

  struct Constants {
    Parameters given;
    float violated;
  };

  static constexpr int capacity = 6;
  static constexpr int footprint = 2 * capacity;
  static constexpr bool staged = true;
  static constexpr int stages = 2;
  static constexpr auto names = with_priors::names;
  static constexpr int observables = with_priors::count;
  static constexpr int cheap_observables = observable::cheap_count;
  static constexpr int member_draws = 1;
  static constexpr int input_draws = 1;
  static constexpr int measure_draws = 0;

  /// A variable's triple. A clause has m alone: its mean, then given that the parent violates the
  /// clause, and given that it does not.
  template <class Float>
  using Member = std::array<Float, capacity>;
  template <class Float>
  using Sums = std::array<Float, observables>;

  static int accepted_width(const Parameters& /*given*/) { return capacity; }
  CAVITY_INLINE static int width(const Constants& /*c*/) { return capacity; }

  CAVITY_INLINE static void prepare(const Parameters& given, double root, Constants& c) {
    const double w = root * root;
    c = {given, given.hard && w == 0 ? 0 : greater(static_cast<float>(w), smallest_weight)};
  }

  CAVITY_INLINE static float neutral(const Constants& /*c*/, int /*stage*/, int /*component*/) {
    return 1;
  }

  template <class Float, class Mask>
  CAVITY_INLINE static void start(const Constants& /*c*/, Mask informed, Member<Float>& member) {
    Triple<Float, 2> leaf{{0.5F, 0.5F}};
    leaf.make_leaf(2, informed);
    leaf.pack(2, member);
  }

  template <class Float>
  CAVITY_INLINE static Float order(const Constants& /*c*/, const Member<Float>& member) {
    return member[2] - member[4];
  }

  /// Under a parent that satisfies the clause, the children follow their priors. Under one that
  /// does not they are the same, unless all violate it: then one is drawn to be the first that
  /// satisfies it. Sharing the draws keeps the noise out of the difference of the two posteriors.
  template <class Source, class Float>
  CAVITY_INLINE static void first_stage(const Constants& c, Source& source, Member<Float>& message,
                                        Sums<Float>& /*sums*/) {
    Weight<Float> usual;
    Weight<Float> free;
    Float satisfied = 0.0F;
    source.each_input([&](const auto& input) {
      Member<Float> child;
      input.read(child);
      const auto satisfies = uniform(source.linear_word(1 + input.index)) < child[1];
      satisfied = select(satisfies, Float(1.0F), satisfied);
      usual.add(child[0], child[1]);
      free.add(satisfies, child);
    });
    const Float mean = greater(usual.with(c.violated), Float(smallest_weight));

    // The first to satisfy is j with the chance (1 − w) P(j is first)/mean.
    const Float point =
        uniform(source.linear_word(0)) * mean / greater(1 - c.violated, smallest_weight);
    Weight<Float> before;
    Weight<Float> bound;
    source.each_input([&](const auto& input) {
      Member<Float> child;
      input.read(child);
      // Where this draw matters, the child's word was above its prior, so it is stretched.
      const Float again = (uniform(source.linear_word(1 + input.index)) - child[1]) /
                          greater(child[0], Float(smallest_weight));
      const Float forced =
          select(point < before.some + before.all * child[1], Float(-1.0F), Float(2.0F));
      bound.add(select(point < before.some, again, forced) < child[1], child);
      before.add(child[0], child[1]);
    });
    const Float unbound = free.with(c.violated);
    const Float needed = select(satisfied > Float(0.0F), unbound, bound.with(c.violated));
    message = {
        mean, greater(needed, Float(smallest_weight)), keep_positive(unbound, unbound), 0.0F, 0.0F,
        0.0F};
  }

  template <class Source, class Float>
  CAVITY_INLINE static void update(const Constants& c, Source& source, Member<Float>& member,
                                   Sums<Float>& sums) {
    constexpr int rescale_every = 16;
    const Float one = 1.0F;
    Triple<Float, 2> own{{one, one}, {{{one, one}, {one, one}}}};
    // The false state of each posterior is ruled out only by a message of 0.
    std::array<Float, 2> floors{smallest_weight, smallest_weight};
    source.template each_input<rescale_every>(
        [&](const auto& input) {
          Member<Float> m;
          input.read(m);
          const auto first = heads(source.linear_word(1 + input.index));
          const auto weigh = [&](std::array<Float, 2>& eta, Float on_first, Float on_second) {
            eta = {select(first, eta[0] * on_first, eta[0]),
                   select(first, eta[1], eta[1] * on_second)};
          };
          weigh(own.prior, m[0], m[0]);
          weigh(own.given[0], m[1], m[2]);
          weigh(own.given[1], m[2], m[1]);
          floors = {select(first, floors[0], lesser(floors[0], m[2])),
                    select(first, lesser(floors[1], m[2]), floors[1])};
        },
        [&] { rescale(own); });
    rescale(own);
    own.given[0][1] = greater(own.given[0][1], floors[0]);
    own.given[1][0] = greater(own.given[1][0], floors[1]);
    if (source.settling()) {
      own.make_leaf(2, source.informed(source.linear_word(0)));
    } else if (c.given.view.reveal_chance > 0) {
      own.reveal(2, happens(source.linear_word(0), c.given.view.reveal_chance));
    }
    own.pack(2, member);
    sum_order(2, own, sums);
    if (source.measuring()) measure(c, source, own, sums);
  }

 private:
  /// The chances that all children so far violate the clause, and that some does not.
  template <class Float>
  struct Weight {
    Float all = 1.0F;
    Float some = 0.0F;

    CAVITY_INLINE void add(Float violates, Float satisfies) {
      some = some + all * satisfies;
      all = all * violates;
    }
    template <class Mask>
    CAVITY_INLINE void add(Mask satisfies, const Member<Float>& child) {
      add(select(satisfies, child[4], child[2]), select(satisfies, child[5], child[3]));
    }
    [[nodiscard]] CAVITY_INLINE Float with(float violated) const { return some + all * violated; }
  };

  template <class Float>
  CAVITY_INLINE static void rescale(Triple<Float, 2>& own) {
    const Float least = smallest_weight;
    own.prior = {greater(own.prior[0], least * least), greater(own.prior[1], least * least)};
    normalize(2, own.prior);
    own.prior = {greater(own.prior[0], least), greater(own.prior[1], least)};
    CAVITY_UNROLL
    for (int x = 0; x < 2; ++x) {
      own.given[x][x] = greater(own.given[x][x], least * least);
      normalize(2, own.given[x]);
      own.given[x][x] = greater(own.given[x][x], least);
    }
  }

  template <class Source, class Float>
  CAVITY_INLINE static void measure(const Constants& c, Source& source, const Triple<Float, 2>& own,
                                    Sums<Float>& sums) {
    Member<Float> m;
    source.read_neighbor(0, m);
    const Float one = 1.0F;
    const Float half = 0.5F;
    const Float weight = source.vertex_weight();
    CarriedMeasure measure(2, c.given.view, own, sums);
    measure.add_isolated({half, half}, one - weight,
                         to_float(c.given.view.reveal_chance) / static_cast<float>(chance_scale));
    measure.add_factor({m[0], one}, {m[2], one}, half, weight, source.graph_degree(),
                       c.given.arity);
    measure.add_factor({one, m[0]}, {one, m[2]}, half, weight, source.graph_degree(),
                       c.given.arity);
  }
};

}  // namespace cavity::kernels

namespace cavity::rules {
using carried_clause = kernels::Variants<kernels::CarriedClauseRule>;
}
