#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include <blockfold/core/messages.hpp>

namespace apps {

/// An error whose further lines show a text with a caret, and so are printed as lines.
class CaretError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs a program's `main`. An exception, or output that could not be written, becomes one line on standard
/// error and the status `failure`.
int run_program(const char* name, const std::function<int()>& body, int failure = 1);

using blockfold::printable;

}  // namespace apps
