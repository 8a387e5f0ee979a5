// The boundary of a condition that can be decided exactly.
#pragma once

namespace cavity {

/// The number nearest `without` at which `holds` is true, given that it is at `with`.
template <class Condition>
double bisect(double without, double with, const Condition& holds) {
  for (;;) {
    const double middle = (without + with) / 2;
    if (middle == without || middle == with) return with;
    (holds(middle) ? with : without) = middle;
  }
}

}  // namespace cavity
