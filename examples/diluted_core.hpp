// A model that the library does not have: the k-core of a graph whose vertices survive with the
// probability `control`. A vertex holds if it survives and k − 1 of its children hold.
#pragma once

#include "cavity/extend/rule.hpp"

struct DilutedCore {
  float k;

  template <class Inputs>
  CAVITY_INLINE auto next(float control, Inputs& inputs) const {
    using namespace cavity::extend;
    using Float = typename Inputs::Float;
    Float holding = 0.0F;
    for (int i = 0; i < inputs.count(); ++i) holding = holding + inputs[i];
    const auto holds = both(inputs.chance() < Float(control), holding > Float(k - 1.5F));
    return select(holds, Float(1.0F), Float(0.0F));
  }
};

namespace cavity::rules {
using diluted_core = extend::Scalar<DilutedCore>;
}
