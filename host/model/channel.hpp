// Problems for the general channel rule.
#pragma once

#include "host/channel/tables.hpp"
#include "host/model/description.hpp"
#include "kernels/rules/potts_in_field.hpp"

namespace cavity {

/// Channels along a control: `mix(first, last, control)`, unless there is a field.
struct ChannelLine {
  std::function<Broadcast(double)> at;
  Broadcast first;
  Broadcast last;
  kernels::PottsInField field;
  bool hard = true;
};

/// The caller adds the control's axis. `transmission` is that at `control`.
Problem channel_problem(const ChannelLine& line, double control, double transmission,
                        const Setting& setting);

/// A user's channel, with `--noise` as the control.
Problem noisy_channel_problem(const std::shared_ptr<const Tables>& tables, const Setting& setting);

}  // namespace cavity
