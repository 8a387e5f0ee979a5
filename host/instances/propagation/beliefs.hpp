// Marginals and the Bethe free entropy from a set of messages, in double precision.
#pragma once

#include <functional>

#include "host/instances/solution.hpp"

namespace cavity {

/// Gives the logs of the message from a factor into this socket.
using MessageReader = std::function<void(std::size_t socket, std::span<double> logs)>;

/// `mean_field` is a block model's log weight for each state, and else empty. The status is `ok`
/// or `contradiction`.
Solution evaluate_beliefs(const Specification& model, const MessageReader& read,
                          std::span<const double> mean_field, const InstanceOptions& options);

}  // namespace cavity
