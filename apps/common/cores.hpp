#pragma once

#include <vector>

namespace apps {

/// The numbers of the cores that this process's threads may run on, in order, and how many there are.
std::vector<int> usable_core_numbers();
int usable_cores();

}  // namespace apps
