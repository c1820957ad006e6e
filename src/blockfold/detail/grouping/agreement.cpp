#include <blockfold/detail/grouping/agreement.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string>

#include <blockfold/core/error.hpp>

namespace blockfold::detail {
namespace {

struct Widening {
  using state_type = Agreement;

  static void merge(Agreement& all, const Agreement& other) {
    all.blocks += other.blocks;
    if (all.has_cells && !other.has_cells) return;
    for (int axis = 0; axis < host::max_rank; ++axis) {
      if (other.begin[axis] == other.end[axis]) continue;
      const bool none = all.begin[axis] == all.end[axis] || all.has_cells != other.has_cells;
      all.begin[axis] = none ? other.begin[axis] : std::min(all.begin[axis], other.begin[axis]);
      all.end[axis] = none ? other.end[axis] : std::max(all.end[axis], other.end[axis]);
    }
    all.has_cells = other.has_cells;
  }
};

}  // namespace

void agree(const Transport& transport, Agreement& agreement, const Failure& failure, Stages* stages) {
  static constexpr Widening widening;
  static_assert(sizeof agreement <= proposal_bytes);
  const auto proposal = std::make_shared<std::array<std::byte, proposal_bytes>>();
  std::memcpy(proposal->data(), &agreement, sizeof agreement);
  merge_in_turn(transport,
                {.column = {proposal->data(), proposal_bytes, merge_bytes<Widening>, &widening},
                 .failure = failure,
                 .signature = agreement.signature},
                stages);
  then(stages, [proposal, &agreement] {
    std::memcpy(static_cast<void*>(&agreement), proposal->data(), sizeof agreement);
    if (const std::int64_t numbers = agreement.end[0] - agreement.begin[0]; agreement.blocks > numbers) {
      fail("per_block", "the ranks hold " + std::to_string(agreement.blocks) + " blocks but have only " +
                            std::to_string(numbers) +
                            " numbers for them; leave the ranks out, or give the blocks global numbers");
    }
  });
}

}  // namespace blockfold::detail
