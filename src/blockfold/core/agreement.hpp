#pragma once

#include <string_view>

#include <blockfold/core/ranks.hpp>

namespace blockfold {

/// Returns whether all of `ranks` passed the same `text`, as far as a hash of 64 bits can tell. It is
/// collective.
bool is_same_on_all(const Ranks& ranks, std::string_view text);

}  // namespace blockfold
