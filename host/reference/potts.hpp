#pragma once

#include "host/population/problem.hpp"

namespace cavity::reference {

/// One population conditioned on color 0, rotated cyclically, with no redraw.
ReferenceRun potts(int q, bool hard, bool vertex_root);

}  // namespace cavity::reference
