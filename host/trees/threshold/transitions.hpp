// The transitions of one problem along a real knob.
#pragma once

#include <optional>
#include <vector>

#include "host/trees/branch/shape.hpp"
#include "host/trees/threshold/crossing.hpp"

namespace cavity {

/// The kinds share one outline. Each comes out the same whether or not the others are asked for.
class Transitions {
 public:
  Transitions(Session& session, const Problem& problem, const Axis& axis, Tolerance tolerance);
  Transitions(const Transitions&) = delete;
  Transitions& operator=(const Transitions&) = delete;
  ~Transitions() = default;

  /// The onset and the jumps at stronger signals, as the observer's start meets them.
  std::vector<Crossing> crossings();
  /// Where the complexity of the stable fixed point turns negative.
  Crossing condensation();

  [[nodiscard]] const Outline& outline() const { return outline_; }

 private:
  /// Where an informed fixed point first appears.
  const Crossing& onset();
  Crossing find_onset();
  std::optional<Located> condense_by_equal_areas(std::size_t fold);
  std::optional<Located> condense_on_branch(std::size_t fold);
  Crossing condense_near_edge();

  Tolerance tolerance_;
  Branch branch_;
  Outline outline_;
  Shape shape_;
  std::optional<Crossing> onset_;
};

}  // namespace cavity
