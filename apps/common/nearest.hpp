#pragma once

#include <string>
#include <vector>

namespace apps {

/// "; did you mean NAME?" for the known name that is fewest edits from `name`, or "" if none is near.
std::string suggest_nearest(const std::string& name, const std::vector<std::string>& known);

}  // namespace apps
