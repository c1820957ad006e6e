#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace apps {

/// Runs a program's `main`. An exception, or output that could not be written, becomes one line on standard
/// error and the status `failure`.
int run_program(const char* name, const std::function<int()>& body, int failure = 1);

/// The numbers of the cores that this process's threads may run on, in order, and how many there are.
std::vector<int> usable_core_numbers();
int usable_cores();

/// Text from a file, with "\xNN" for each byte that could steer a terminal or is not UTF-8.
std::string printable(std::string_view text);

}  // namespace apps
