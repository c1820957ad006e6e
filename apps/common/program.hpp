#pragma once

#include <functional>
#include <string>

namespace apps {

/// Runs a program's `main`. An exception, or output that could not be written, becomes one line on standard
/// error and a status of 1.
int run_program(const char* name, const std::function<int()>& body);

/// How many cores this process may run on.
int usable_cores();

/// Text from a file, with its control characters made harmless for a terminal.
std::string printable(std::string text);

/// Throws, naming `what`, if it needs more memory than this machine has.
void check_memory(const std::string& what, double bytes);

}  // namespace apps
