#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// What is done with the words of a `Digest` of any rank.

namespace blockfold::detail {

std::string describe_words(std::span<const std::uint64_t> words);

void parse_words(std::string_view text, std::span<std::uint64_t> words);

/// Sets `place` to the level and then the indices of the one cell that accounts for the difference between
/// two digests. Returns false if no cell does.
bool solve_for_cell(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b, std::int64_t limit,
                    std::span<std::int64_t> place);

}  // namespace blockfold::detail
