// Sorts an instance's nodes into the groups and tiles that the kernels sweep.
#pragma once

#include <vector>

#include "host/reference/specification.hpp"
#include "kernels/bp/job.hpp"

namespace cavity {

struct Layout {
  kernels::bp::Network network;
  /// By socket: where the message from the factor to the variable begins.
  std::vector<std::uint32_t> places;
};

/// It serves every model with the same instance, node, q, couplings and fields, and with or
/// without an affinity. Throws InputError if the messages are too many to index.
Layout lay_out(const Specification& model);

/// The rows of settings of a job with this many sets, and one set's values in them.
std::size_t setting_rows(const Specification& model);
template <class Real>
void write_settings(const Specification& model, const kernels::bp::View<Real>& view, int set);

}  // namespace cavity
