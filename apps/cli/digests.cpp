#include "cli/digests.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <blockfold/blockfold.hpp>

namespace cli {
namespace {

namespace bf = blockfold;

constexpr int most_axes = 8;

/// `action(rank)` with the nearest rank that the library has, as a constant.
template <int Rank = 1, class Action>
auto with_rank(std::int64_t rank, const Action& action) {
  if constexpr (Rank < most_axes) {
    if (rank > Rank) return with_rank<Rank + 1>(rank, action);
  }
  return action(std::integral_constant<int, Rank>{});
}

}  // namespace

std::optional<GlobalCell> differing_cell(const std::string& a, const std::string& b) {
  return with_rank(std::ranges::count(a, '-') - 1, [&](auto axes) -> std::optional<GlobalCell> {
    using Digest = bf::Digest<decltype(axes)::value>;
    const auto cell = bf::differing_cell(Digest::parse(a), Digest::parse(b));
    if (!cell) return std::nullopt;
    return GlobalCell{cell->level, bf::formats::Shape(cell->index.data(), cell->index.data() + axes.value)};
  });
}

}  // namespace cli
