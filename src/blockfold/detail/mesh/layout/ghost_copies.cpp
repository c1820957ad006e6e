#include <blockfold/detail/mesh/layout/ghost_copies.hpp>

#include <algorithm>
#include <map>

#include <blockfold/detail/mesh/layout/counted.hpp>
#include <blockfold/detail/mesh/layout/region_tree.hpp>

namespace blockfold::detail::layout {
namespace {

/// The other blocks on a block's level, and its own periodic images, that it shares ghosts with.
std::vector<Layout::Neighbour> sources_of(const Layout& layout, int block, const Point& staggered,
                                          const Point& ghosts) {
  const int level = layout.blocks()[block].level;
  std::vector<Layout::Neighbour> neighbours;
  layout.neighbours(block, {ghosts[0] + staggered[0], ghosts[1] + staggered[1], ghosts[2] + staggered[2]},
                    neighbours);
  std::erase_if(neighbours, [&](const Layout::Neighbour& other) {
    return layout.blocks()[other.block].level != level || (other.block == block && other.shift == Point{});
  });
  // A face that two neighbours share comes from the one that a reduction counts it in.
  if (staggered != Point{}) {
    std::ranges::sort(neighbours, [&](const auto& a, const auto& b) { return has_priority(layout, a, b); });
  }

  return neighbours;
}

/// Cuts out of each copy the block's own values, and those that an earlier copy sets.
std::vector<GhostCopy> without_repeats(const std::vector<GhostCopy>& copies, const Region& own) {
  std::vector<Region> targets;
  targets.reserve(copies.size());
  for (const GhostCopy& copy : copies) targets.push_back(copy.ghosts);
  const RegionTree tree(targets);

  std::vector<GhostCopy> parts;
  std::vector<int> met;
  for (int number = 0; number < std::ssize(copies); ++number) {
    met.clear();
    tree.find(targets[number], met);
    std::vector<Region> taken{own};
    for (const int other : met) {
      if (other < number) taken.push_back(targets[other]);
    }
    for (const Region& part : subtract(targets[number], taken))
      parts.emplace_back(copies[number]).ghosts = part;
  }
  return parts;
}

std::vector<GhostCopy> copies_into(const Layout& layout, int block,
                                   const std::vector<Layout::Neighbour>& neighbours, const Point& staggered,
                                   const Point& ghosts) {
  const Region& box = layout.blocks()[block].box;
  const Region stored = box.grown(ghosts, ghosts).grown({}, staggered);
  std::vector<GhostCopy> copies;
  copies.reserve(neighbours.size());
  for (const Layout::Neighbour& other : neighbours) {
    const Region source = layout.blocks()[other.block].box.shifted(other.shift).grown({}, staggered);
    copies.push_back({block, other.block, source.clipped(stored).shifted(box.begin, -1),
                      box.shifted(source.begin, -1).begin});
  }
  return staggered == Point{} ? copies
                              : without_repeats(copies, box.grown({}, staggered).shifted(box.begin, -1));
}

}  // namespace

RemoteCopies plan_ghost_copies(const Layout& layout, const Point& staggered, const Point& ghosts,
                               const std::function<void(const GhostCopy&)>& local) {
  RemoteCopies remote;
  std::map<int, std::vector<GhostCopy>> by_sender;
  std::vector<int> others;
  for (int block = layout.first(); block < layout.first() + layout.count(); ++block) {
    const auto neighbours = sources_of(layout, block, staggered, ghosts);
    for (const GhostCopy& copy : copies_into(layout, block, neighbours, staggered, ghosts)) {
      if (layout.is_own(copy.from)) {
        local(copy);
      } else {
        by_sender[layout.owner(copy.from)].push_back(copy);
      }
    }

    for (const Layout::Neighbour& other : neighbours) {
      if (!layout.is_own(other.block)) others.push_back(other.block);
    }
  }
  for (const auto& [rank, copies] : by_sender)
    remote.receives.insert(remote.receives.end(), copies.begin(), copies.end());

  std::ranges::sort(others);
  others.erase(std::unique(others.begin(), others.end()), others.end());
  for (const int block : others) {
    const auto neighbours = sources_of(layout, block, staggered, ghosts);
    for (const GhostCopy& copy : copies_into(layout, block, neighbours, staggered, ghosts)) {
      if (layout.is_own(copy.from)) remote.sends.push_back(copy);
    }
  }
  return remote;
}

}  // namespace blockfold::detail::layout
