// The boundary of a condition that can be decided exactly.
#pragma once

namespace cavity {

/// The number nearest `without` at which `holds` is true, given that it is at `with`.
template <class Condition>
double bisect(double without, double with, const Condition& holds) {
  for (double middle = (without + with) / 2; middle != without && middle != with;
       middle = (without + with) / 2) {
    (holds(middle) ? with : without) = middle;
  }
  return with;
}

}  // namespace cavity
