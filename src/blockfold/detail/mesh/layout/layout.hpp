#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/mesh/layout/region.hpp>
#include <blockfold/detail/mesh/layout/region_tree.hpp>
#include <blockfold/mesh/axis.hpp>
#include <blockfold/mesh/geometry.hpp>

namespace blockfold::detail::layout {

struct Domain {
  int rank;
  std::array<Axis, axes> along;
  Geometry geometry;
};

struct Block {
  Region box;
  int level = 0;
};

using Faces = std::array<std::vector<double>, axes>;

/// A region as text, on the axes that a mesh of this rank has.
std::string describe_region(const Region& box, int rank);

/// Where all the blocks of all ranks are. They are numbered by rank, and then in each rank's own order.
class Layout {
 public:
  /// A block, or a periodic image of it that is `shift` cells of the asking block's level away.
  struct Neighbour {
    int block;
    Point shift;
  };

  /// Collective. `faces` is empty, or has an entry for each of `own`.
  static std::shared_ptr<Layout> gather(const Domain& domain, const std::vector<Block>& own,
                                        std::vector<Faces> faces, const Ranks& ranks);

  /// Collective. Blocks of `sizes`, or less at the upper ends. Each rank gets a run of them with about as
  /// many cells.
  static std::shared_ptr<Layout> split(const Domain& domain, const Point& sizes, const Ranks& ranks);

  /// The blocks of rank `r` begin at `firsts[r]`, and this process has those of `mine`.
  Layout(const Domain& domain, std::vector<Block> blocks, std::vector<int> firsts, int mine,
         std::vector<Faces> faces, const Ranks& ranks);

  /// The same blocks on the same ranks, with one cell for each window of these widths.
  std::shared_ptr<Layout> coarsened(const Point& widths) const;

  const Domain& domain() const { return domain_; }
  const Ranks& ranks() const { return ranks_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  int first() const { return firsts_[mine_]; }
  int count() const { return firsts_[mine_ + 1] - first(); }
  bool is_own(int block) const { return block >= first() && block < first() + count(); }
  int owner(int block) const;
  bool is_refined() const { return refined_; }
  int finest_level() const { return static_cast<int>(levels_.size()) - 1; }

  /// Whether a block of any rank has faces of its own.
  bool has_own_faces() const { return own_faces_; }

  /// Whether the blocks are known to fill the domain without overlapping.
  bool is_tiling() const { return tiling_; }

  /// One of this process's blocks' own faces, or nothing.
  const std::vector<double>& faces(int block, int axis) const;

  const Point& cells(int level) const { return levels_[level].cells; }

  /// How many cells of the finest level make one of this.
  const Point& scale(int level) const { return levels_[level].scale; }

  /// The blocks of any level that come within `reach` of a block's cells, itself included, in a fixed order.
  void neighbours(int block, const Point& reach, std::vector<Neighbour>& found) const;

  /// "block 3, [0, 8)×[8, 16) on level 1"
  std::string describe(int block) const;

 private:
  struct Level {
    Point cells;
    Point scale;
  };

  void check_blocks();

  Domain domain_;
  Ranks ranks_;
  std::vector<Block> blocks_;
  std::vector<int> firsts_;
  int mine_;
  std::vector<Faces> faces_;
  std::vector<Level> levels_;
  bool refined_ = false;
  bool own_faces_;
  bool tiling_ = false;
  mutable std::once_flag tree_built_;
  mutable RegionTree tree_;
};

}  // namespace blockfold::detail::layout
