#include "host/engine/ledger/build.hpp"

#include <fmt/format.h>

#include "cavity/run.hpp"
// The build writes these two.
#include "kernels_digest.inc"
#include "solvers_digest.inc"

namespace cavity {

std::uint64_t kernels_digest() { return CAVITY_KERNELS_DIGEST; }
std::uint64_t library_digest() { return CAVITY_KERNELS_DIGEST ^ CAVITY_SOLVERS_DIGEST; }
std::string build_id() { return fmt::format("{:016x}", library_digest()); }

}  // namespace cavity
