// Hashes of this build's sources, compiler and flags. A checkpoint finds work by them, so that no
// build takes another's numbers for its own.
#pragma once

#include <cstdint>

namespace cavity {

/// Of all that a population's trace or a peeled sample depends on.
std::uint64_t kernels_digest();
/// Of those, and of the solvers.
std::uint64_t library_digest();

}  // namespace cavity
