// Peels one random hypergraph to its 2-core: an equation with a variable that is in no other is
// removed, again and again. The core does not depend on the order, so a team may do it in parallel.
//
// A team has `each(begin, end, work)`, which ends with a barrier; `add(cell, step)`, which returns
// the new value; `queue_if(wanted, equation)`, which queues it unless it has been; `queued()`; and
// `count(end, test)`.
#pragma once

#include "kernels/lanes/random.hpp"

namespace cavity::kernels::peel {

/// Every socket of an equation has an independent uniform variable.
struct Shape {
  std::uint64_t key = 0;
  std::uint32_t arity = 0;
  std::uint32_t equations = 0;
  std::uint32_t variables = 0;
  bool onset = false;  ///< whether it is wanted

  /// Each equation that is peeled uses up a variable, so one more than those always leave a core.
  [[nodiscard]] CAVITY_INLINE std::uint32_t drawn() const {
    return onset ? greater(equations, variables + 1) : equations;
  }
  /// One word would favor some of very many variables.
  [[nodiscard]] CAVITY_INLINE std::uint32_t words_per_socket() const {
    return variables > 1U << 22 ? 2 : 1;
  }
  [[nodiscard]] CAVITY_INLINE std::uint32_t variable(std::uint32_t high, std::uint32_t low) const {
    return (std::uint64_t{high} * variables + (std::uint64_t{low} * variables >> 32)) >> 32;
  }
};

struct Outcome {
  std::uint32_t equations = 0;
  std::uint32_t variables = 0;
  std::uint32_t onset = 0;  ///< the fewest of the sample's first equations that have a core

  bool operator==(const Outcome&) const = default;
};

struct Work {
  /// A variable's degree, and above it the sum of its equations, which names the last one.
  std::uint64_t* cells;
  std::uint32_t* sockets;
  std::uint32_t* queue;    ///< with room for one more than the equations
  std::uint32_t* removed;  ///< the same; 0 or 1
};

template <class Team>
class Peeler {
 public:
  CAVITY_DEVICE Peeler(const Shape& shape, const Work& work, Team& team)
      : shape_(shape), work_(work), team_(team) {}

  /// The sockets are drawn. Every member of the team must call this, and gets the result.
  CAVITY_DEVICE Outcome run() {
    const std::uint32_t drawn = shape_.drawn();
    team_.each(0, shape_.variables, [&](std::uint32_t v) { work_.cells[v] = 0; });
    team_.each(0, drawn, [&](std::uint32_t equation) {
      work_.removed[equation] = 0;
      for (std::uint32_t j = 0; j < shape_.arity; ++j) team_.add(cell(equation, j), step(equation));
    });
    team_.each(0, shape_.variables, [&](std::uint32_t v) { queue_leaf(work_.cells[v]); });
    drain();

    // Time runs backwards: the last equation is taken out until the core collapses.
    Outcome outcome;
    for (std::uint32_t count = drawn; peeled_ < drawn; --count) {
      if (count == shape_.equations) {
        outcome.equations = drawn - peeled_;
        outcome.variables =
            team_.count(shape_.variables, [&](std::uint32_t v) { return work_.cells[v] != 0; });
        if (!shape_.onset) break;
      }
      outcome.onset = count;
      team_.each(0, 1, [&](std::uint32_t) { team_.queue_if(true, count - 1); });
      drain();
    }
    return outcome;
  }

 private:
  CAVITY_DEVICE static std::uint64_t step(std::uint32_t equation) {
    return std::uint64_t{equation} << 32 | 1;
  }
  CAVITY_DEVICE std::uint64_t& cell(std::uint32_t equation, std::uint32_t j) {
    return work_.cells[work_.sockets[std::size_t{equation} * shape_.arity + j]];
  }
  CAVITY_DEVICE void queue_leaf(std::uint64_t value) {
    team_.queue_if(static_cast<std::uint32_t>(value) == 1, static_cast<std::uint32_t>(value >> 32));
  }

  CAVITY_DEVICE void drain() {
    for (std::uint32_t end = team_.queued(); peeled_ < end; end = team_.queued()) {
      team_.each(peeled_, end, [&](std::uint32_t i) {
        const std::uint32_t equation = work_.queue[i];
        for (std::uint32_t j = 0; j < shape_.arity; ++j)
          queue_leaf(team_.add(cell(equation, j), -step(equation)));
      });
      peeled_ = end;
    }
  }

  Shape shape_;
  Work work_;
  Team& team_;
  std::uint32_t peeled_ = 0;
};

}  // namespace cavity::kernels::peel
