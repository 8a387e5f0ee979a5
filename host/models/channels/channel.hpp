// What the models that are given by tables share.
#pragma once

#include "cavity/errors.hpp"
#include "host/models/description.hpp"
#include "host/numerics/markov/tables.hpp"
#include "kernels/population/parts/alphabets.hpp"
#include "kernels/population/parts/potts_in_field.hpp"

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

/// A user's channel, with `noise` as the control.
Problem noisy_channel_problem(const std::shared_ptr<const Tables>& tables, const Setting& setting);

/// With its noise, and rescaled to the ensemble's mean degree if there is one.
Blocks blocks_of(const Point& point);

namespace parameter {
inline constexpr Parameter noise{
    .name = "noise", .help = "The weight with which the stationary law is mixed in", .usual = "0"};
inline constexpr Parameter priors{"priors", list, 0, 1,
                                  "The groups' sizes, or the root's law for a channel: 0.3,0.7"};
}  // namespace parameter

std::vector<double> read_priors(const Texts& texts);
/// What `read` makes of the file of this name; nothing if it is not given.
template <class Read>
auto read_table(const Texts& texts, const std::string& name, const Read& read)
    -> decltype(read(name)) try {
  if (!texts.contains(name)) return {};
  return read(texts.at(name));
} catch (const InputError& error) {
  throw InputError("`" + name + "`: " + error.what());
}

}  // namespace cavity
