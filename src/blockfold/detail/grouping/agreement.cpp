#include <blockfold/detail/grouping/agreement.hpp>

#include <algorithm>
#include <cstring>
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

void agree(const Transport& transport, Agreement& agreement, const Failure& failure, bool blocking) {
  const Widening widening;
  std::byte proposal[proposal_bytes] = {};
  static_assert(sizeof agreement <= sizeof proposal);
  std::memcpy(proposal, &agreement, sizeof agreement);
  Collective(&transport,
             {.column = {proposal, sizeof proposal, merge_bytes<Widening>, &widening},
              .failure = failure,
              .signature = agreement.signature},
             {blocking, {}})
      .wait();
  std::memcpy(static_cast<void*>(&agreement), proposal, sizeof agreement);
  if (const std::int64_t numbers = agreement.end[0] - agreement.begin[0]; agreement.blocks > numbers) {
    fail("per_block", "the ranks hold " + std::to_string(agreement.blocks) + " blocks but have only " +
                          std::to_string(numbers) +
                          " numbers for them; leave the ranks out, or give the blocks global numbers");
  }
}

}  // namespace blockfold::detail
