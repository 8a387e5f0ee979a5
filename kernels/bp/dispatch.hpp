// From a group to its update rule.
#pragma once

#include "kernels/bp/factors.hpp"
#include "kernels/bp/vertices.hpp"

namespace cavity::kernels::bp {

template <Node Kind, int Extent = 0>
struct Rule {
  static constexpr bool in_registers = Kind == Node::ising || Extent > 0;

  template <class At>
  CAVITY_INLINE static void update(At& at) {
    if constexpr (Kind == Node::ising) {
      update_ising(at);
    } else if constexpr (Kind <= Node::variable) {
      VertexUpdate<Kind, Extent, At>(at).run();
    } else if constexpr (Kind == Node::table) {
      update_table(at);
    } else {
      update_constraint<Kind>(at);
    }
  }
};

/// Calls `run(Rule<…>())`. The unrolled widths are those of `Group::unrolled`.
template <class Run>
void with_rule(const Group& group, const Run& run) {
  const int extent = group.unrolled() ? group.width : 0;
  switch (group.node) {
    case Node::ising:
      return run(Rule<Node::ising>());
    case Node::potts:
      if (extent == 3) return run(Rule<Node::potts, 3>());
      if (extent == 4) return run(Rule<Node::potts, 4>());
      return extent == 5 ? run(Rule<Node::potts, 5>()) : run(Rule<Node::potts>());
    case Node::matrix:
      return extent == 2 ? run(Rule<Node::matrix, 2>()) : run(Rule<Node::matrix>());
    case Node::variable:
      return extent == 2 ? run(Rule<Node::variable, 2>()) : run(Rule<Node::variable>());
    case Node::table:
      return run(Rule<Node::table>());
    case Node::clause:
      return run(Rule<Node::clause>());
    case Node::nae:
      return run(Rule<Node::nae>());
    case Node::parity:
      return run(Rule<Node::parity>());
  }
}

}  // namespace cavity::kernels::bp
