#pragma once

#include <vector>

#include <blockfold/detail/mesh/layout/region.hpp>

namespace blockfold::detail::layout {

/// Finds which of many regions meet another, in logarithmic time however much their sizes differ.
class RegionTree {
 public:
  RegionTree() = default;
  explicit RegionTree(const std::vector<Region>& regions);

  /// Appends their numbers, in no particular order.
  void find(const Region& query, std::vector<int>& found) const;

 private:
  struct Item {
    Region region;
    int number;
  };

  /// In depth-first order, so a node's first child follows it.
  struct Node {
    Region bounds;
    int begin;
    int end;
    /// The node after its last descendant.
    int next;
  };

  void build(int begin, int end);

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace blockfold::detail::layout
