// The exceptions that the library throws. It never prints or exits.
#pragma once

#include <stdexcept>

namespace cavity {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A value, a file or a size that cannot be used. The message names the option, as the program
/// spells it, or the file and line.
struct InputError : Error {
  using Error::Error;
};

/// The CUDA device is missing, or failed.
struct DeviceError : Error {
  using Error::Error;
};

}  // namespace cavity
