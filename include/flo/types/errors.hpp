#pragma once

#include <stdexcept>

namespace flo {

/// The base of everything flo throws. The message names the cause and the place.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A mesh or a file is at fault, or a file cannot be written.
class InputError : public Error {
 public:
  using Error::Error;
};

/// An option has a value that makes no sense.
class OptionError : public Error {
 public:
  using Error::Error;
};

/// The device asked for is absent or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Memory ran out, or the memory limit was reached. The library stays usable.
class MemoryError : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

}  // namespace flo
