#pragma once

#include <stdexcept>

namespace emulator {

/// A mistake of the emulated program, or something in it that the emulator does not know.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace emulator
