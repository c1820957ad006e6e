#include "emulator/ptx/ranking.hpp"

#include <limits>
#include <ranges>

namespace emulator {
namespace {

// NOLINTBEGIN(misc-no-recursion): the search is depth first, and loops nest.
/// Works on basic blocks, each known by its first instruction.
class Ranking {
 public:
  explicit Ranking(std::vector<Instruction>& code)
      : code_(code), begins_block_(code.size()), visit_(code.size()) {
    for (std::size_t at = 0; at + 1 < code.size(); ++at) {
      if (code[at].flow != Flow::next) begins_block_[at + 1] = true;
      for (const int target : code[at].targets) begins_block_[target] = true;
    }
  }

  /// Ranks the head, and then the unvisited blocks that it leads to. Edges back to the head are ignored,
  /// which breaks its loop up.
  void rank_from(int head) {
    visit_[head] = finished;
    for (int at = head, last = last_of(head); at <= last; ++at) code_[at].rank = next_rank_++;
    std::vector<std::vector<int>> components;
    for (const int next : successors(head)) search(next, components);
    for (const std::vector<int>& component : std::views::reverse(components)) {
      for (const int block : component) visit_[block] = 0;
      rank_from(component.front());
    }
  }

 private:
  static constexpr int finished = std::numeric_limits<int>::max();

  int last_of(int block) const {
    while (block + 1 < std::ssize(code_) && !begins_block_[block + 1]) ++block;
    return block;
  }

  std::vector<int> successors(int block) const {
    const int at = last_of(block);
    const Instruction& last = code_[at];
    std::vector<int> blocks = last.targets;
    if (last.guard >= 0 || (blocks.empty() && last.flow != Flow::exit)) blocks.push_back(at + 1);
    return blocks;
  }

  /// Appends each component after those that it leads to. Returns the earliest open visit within reach.
  int search(int block, std::vector<std::vector<int>>& components) {
    if (visit_[block] != 0) return visit_[block];
    const auto depth = std::ssize(open_);
    open_.push_back(block);
    int earliest = visit_[block] = ++visits_;
    for (const int next : successors(block)) earliest = std::min(earliest, search(next, components));
    if (earliest < visit_[block]) return earliest;
    for (const int member : components.emplace_back(open_.begin() + depth, open_.end()))
      visit_[member] = finished;
    open_.resize(depth);
    return finished;
  }

  std::vector<Instruction>& code_;
  std::vector<bool> begins_block_;
  std::vector<int> visit_;
  std::vector<int> open_;
  int visits_ = 0;
  int next_rank_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void rank_instructions(std::vector<Instruction>& code) { Ranking(code).rank_from(0); }

}  // namespace emulator
