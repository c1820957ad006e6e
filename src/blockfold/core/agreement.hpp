#pragma once

#include <string_view>

#include <blockfold/core/ranks.hpp>

namespace blockfold {

/// Collective. Whether every rank passed the same text, as far as a hash of 64 bits can tell.
bool is_same_on_all(const Ranks& ranks, std::string_view text);

}  // namespace blockfold
