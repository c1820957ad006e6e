#pragma once

#include <functional>
#include <string>
#include <vector>

#include <blockfold/core/messages.hpp>

namespace apps {

/// Runs a program's `main`. An exception, or output that could not be written, becomes one line on standard
/// error and the status `failure`.
int run_program(const char* name, const std::function<int()>& body, int failure = 1);

/// The numbers of the cores that this process's threads may run on, in order, and how many there are.
std::vector<int> usable_core_numbers();
int usable_cores();

using blockfold::printable;

}  // namespace apps
