// The transitions of one problem along a real knob.
#pragma once

#include <optional>
#include <vector>

#include "host/trees/threshold/crossing.hpp"

namespace cavity {

/// The kinds share one outline. Each comes out the same whether or not the others are asked for.
class Transitions {
 public:
  Transitions(Session& session, const Problem& problem, const Axis& axis, Tolerance tolerance,
              double linear_error = 0);
  Transitions(const Transitions&) = delete;
  Transitions& operator=(const Transitions&) = delete;
  ~Transitions() = default;

  /// The onset and the jumps at stronger signals, as the observer's start meets them.
  std::vector<Crossing> crossings();
  /// Where the complexity of the stable fixed point turns negative.
  Crossing condensation();

  [[nodiscard]] const Outline& outline() const { return outline_; }

 private:
  /// Where the branch leaves order 0, unless it is seen to fold back from there.
  std::optional<Crossing> departure();
  Crossing jump_at(const Turn& turn);
  [[nodiscard]] std::optional<Located> condense_by_equal_areas(const Crossing& fold) const;
  [[nodiscard]] std::optional<Located> condense_on_branch(const Crossing& fold) const;

  Tolerance tolerance_;
  Branch branch_;
  Outline outline_;
  std::vector<Turn> turns_;
  std::optional<std::vector<Crossing>> crossings_;
};

}  // namespace cavity
