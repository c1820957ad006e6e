#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/detail/mesh/layout/tree.hpp>
#include <blockfold/detail/mesh/mesh_data.hpp>
#include <blockfold/detail/support/bounds.hpp>
#include <blockfold/mesh/grid.hpp>
#include <blockfold/mesh/logical_location.hpp>
#include <blockfold/mesh/sites.hpp>

namespace blockfold {

/// Many blocks, each with its place and level in a grid. It holds no cell values, and never changes. Like a
/// View it is a shared handle that a kernel can capture.
///
/// A cell is (block, k, j, i): the block's number among this process's, and indices from 0 within the block.
template <int Rank>
class Mesh {
  static_assert(Rank >= 1 && Rank <= 3, "blockfold::Mesh: the rank must be from 1 to 3");
  // g++ 12 crashes if it first meets a block's default values in a braced list of blocks.
  static_assert(std::is_nothrow_default_constructible_v<MeshBlock<Rank>>);

  using Layout = detail::layout::Layout;

 public:
  static constexpr int rank = Rank;
  using index_type = int;

  /// Makes a mesh with no blocks.
  Mesh() = default;

  /// Builds a mesh in `grid` from this process's `blocks`. If other `ranks` hold more blocks it is
  /// collective, and if one rank throws they all do.
  Mesh(const Grid<Rank>& grid, const std::vector<MeshBlock<Rank>>& blocks, const Ranks& ranks = {}) {
    const auto layout = Layout::gather(detail::to_domain(grid), detail::to_blocks(blocks),
                                       detail::to_faces(blocks, 0, static_cast<int>(blocks.size())), ranks);
    build(layout, {}, ranks.rank());
  }

  /// Builds a mesh in `grid` from `all_blocks`, which lists the blocks of every process. `own` says which of
  /// them this process holds. Neither this constructor nor a call on the mesh communicates.
  Mesh(const Grid<Rank>& grid, const std::vector<MeshBlock<Rank>>& all_blocks, const OwnBlocks& own) {
    const auto total = static_cast<int>(all_blocks.size());
    if (own.first < 0 || own.count < 0 || own.count > total - own.first) {
      detail::fail("Mesh", "it cannot own " + std::to_string(own.count) + " blocks from block " +
                               std::to_string(own.first) + " on, because there are " + std::to_string(total));
    }
    build(std::make_shared<Layout>(detail::to_domain(grid), detail::to_blocks(all_blocks),
                                   std::vector{0, own.first, own.first + own.count, total}, 1,
                                   detail::to_faces(all_blocks, own.first, own.count), Ranks()),
          {}, own.rank);
  }

  /// Returns the mesh that cuts level 0 of `grid` into blocks of `sizes` cells, and shares them among the
  /// `ranks`. Blocks at the upper ends may be smaller. It is collective.
  static Mesh split(const Grid<Rank>& grid, const Coordinates<Rank>& sizes, const Ranks& ranks = {}) {
    Mesh mesh;
    mesh.build(Layout::split(detail::to_domain(grid), detail::to_point(sizes, 1), ranks), {}, ranks.rank());
    return mesh;
  }

  /// Builds the mesh of a code that keeps a tree of equal blocks. With `ranks` it is collective, and if one
  /// rank throws they all do. It throws unless the blocks of all the ranks fill the grid.
  ///
  /// @param grid        The domain, with the cells of the root grid. An axis of one cell is not refined.
  /// @param sizes       The cells of one block, without ghosts, in the order of the indices: {nx3, nx2, nx1}.
  /// @param root_level  The tree's level for the blocks of the root grid. It becomes the mesh's level 0.
  /// @param locations   The leaves that this process holds, in the order of its blocks. It is a container or
  ///                    span of `LogicalLocation`, or of your own type with those members or functions.
  /// @param ranks       The processes that share the tree.
  template <class Locations = std::vector<LogicalLocation>>
  static Mesh from_tree(const Grid<Rank>& grid, const Coordinates<Rank>& sizes, int root_level,
                        const Locations& locations, const Ranks& ranks = {}) {
    const auto domain = detail::to_domain(grid);
    std::vector<detail::layout::Block> blocks;
    ranks.together([&] {
      blocks = place_leaves(domain, detail::to_point(sizes, 1), root_level, detail::to_locations(locations));
    });
    const auto layout = Layout::gather(domain, blocks, {}, ranks);
    check_leaves_fill_grid(*layout, root_level);
    Mesh mesh;
    mesh.build(layout, {}, ranks.rank());
    return mesh;
  }

  /// Returns the same blocks with their values on faces. `axes` has 1 for each axis whose values are on the
  /// faces, and 0 for the others. A block has one more value than cells along such an axis. This builds a
  /// mesh and is collective, so keep the result.
  Mesh staggered(const Coordinates<Rank>& axes) const {
    for (int axis = 0; axis < Rank; ++axis) {
      if (axes[axis] != 0 && axes[axis] != 1)
        detail::fail("Mesh::staggered", "each axis takes 0 or 1, but they are " + to_string(axes));
    }
    Mesh mesh;
    if (data_) mesh.build(data_->layout, detail::to_point(axes), data_->rank);
    return mesh;
  }

  /// Returns the mesh that is `staggered` along `axis` alone.
  Mesh on_faces(int axis) const {
    detail::check_axis("Mesh::on_faces", Rank, axis);
    Coordinates<Rank> axes;
    axes[axis] = 1;
    return staggered(axes);
  }

  /// Returns the mesh that is `staggered` along every axis, so that its values are at the cells' corners.
  Mesh on_nodes() const { return staggered(detail::from_point<Rank>({1, 1, 1})); }

  /// Returns the same blocks with one cell for each window of `widths` cells, to hold the results of
  /// `per_block(windows(widths))`. This builds a mesh and is collective, so keep the result.
  Mesh coarsened(const Coordinates<Rank>& widths) const {
    Mesh mesh;
    if (data_)
      mesh.build(data_->layout->coarsened(detail::to_point(widths, 1)), data_->staggered, data_->rank);
    return mesh;
  }

  /// Returns the number of blocks that this process holds.
  KOKKOS_FUNCTION int block_count() const { return tables().count; }
  /// Returns the number of this process's first block among the blocks of all processes.
  KOKKOS_FUNCTION int first_block() const { return tables().first; }
  /// Returns the number of blocks of all processes.
  int total_block_count() const { return data_ ? static_cast<int>(data_->layout->blocks().size()) : 0; }

  /// Returns how many of this process's cells a reduction takes. Cells under a finer block are not counted,
  /// and a shared face is counted once.
  KOKKOS_FUNCTION std::int64_t size() const { return tables().counted.cells; }

  /// Returns the interior of `block`, in the global indices of its level.
  KOKKOS_FUNCTION const Box<Rank, std::int64_t>& box(int block) const { return entry(block).box; }
  /// Returns the number of interior values that `block` has along `axis`.
  KOKKOS_FUNCTION int extent(int block, int axis) const {
    return static_cast<int>(entry(block, axis).box.extent(axis));
  }
  /// Returns the level of `block`, where 0 is the coarsest.
  KOKKOS_FUNCTION int level(int block) const { return entry(block).level; }
  /// Returns whether the values are on the faces of `axis`.
  KOKKOS_FUNCTION bool is_staggered(int axis) const { return tables().staggered[axis] != 0; }

  /// Returns the coordinate along `axis` of the middle of cell `index` in `block`, or on a staggered axis
  /// that of the face. The index may be up to eight cells outside the block.
  KOKKOS_FUNCTION double position(int block, int axis, int index) const {
    return tables_[0].positions[entry(block, axis, index).offsets[axis] + index];
  }

  /// Returns the width along `axis` of cell `index` in `block`. On a staggered axis it is the width of the
  /// cell above the face. The index may be up to eight cells outside the block.
  KOKKOS_FUNCTION double width(int block, int axis, int index) const {
    return tables_[0].widths[entry(block, axis, index).offsets[axis] + index];
  }

  /// Returns the grid that the mesh was built in.
  Grid<Rank> grid() const {
    Grid<Rank> grid;
    if (!data_) return grid;
    for (int axis = 0; axis < Rank; ++axis)
      grid.axes[axis] = data_->layout->domain().along[detail::layout::axes - Rank + axis];
    grid.geometry = data_->layout->domain().geometry;
    return grid;
  }

  /// Returns the ranks that the mesh was built with, which calls on its fields cross.
  Ranks ranks() const { return data_ ? data_->layout->ranks() : Ranks(); }

  /// Returns true if `a` and `b` are copies of one mesh, or were staggered alike from one. Two meshes that
  /// were built separately are not equal, even if they have the same blocks.
  friend bool operator==(const Mesh& a, const Mesh& b) {
    if (!a.data_ || !b.data_) return !a.data_ && !b.data_;
    return a.data_->layout == b.data_->layout && a.data_->staggered == b.data_->staggered;
  }

 private:
  KOKKOS_FUNCTION friend const detail::MeshTables<Rank>& tables_of(const Mesh& mesh) { return mesh.tables(); }
  KOKKOS_FUNCTION friend const detail::Pieces<Rank + 1>& pieces_of(const Mesh& mesh) {
    return mesh.tables().counted;
  }
  friend const detail::Pieces<Rank + 1>& whole_blocks_of(const Mesh& mesh) { return mesh.tables().whole; }
  friend const detail::HostHandle<detail::MeshData>& data_of(const Mesh& mesh) { return mesh.data_; }

  friend detail::MeshSites<Rank> sites_of(const Mesh& mesh) {
    return {mesh.tables().blocks, mesh.tables().levels, mesh.tables().staggered};
  }

  /// What needs a block can skip this test for a mesh that was never built.
  KOKKOS_FORCEINLINE_FUNCTION const detail::MeshTables<Rank>& tables() const {
    static constexpr detail::MeshTables<Rank> none{};
    return tables_.data() != nullptr ? tables_[0] : none;
  }

  KOKKOS_FORCEINLINE_FUNCTION const detail::BlockEntry<Rank>& entry(int block, [[maybe_unused]] int axis = 0,
                                                                    [[maybe_unused]] int index = 0) const {
#if BLOCKFOLD_CHECK_BOUNDS
    constexpr int ghosts = detail::layout::measured_ghosts;
    if (block < 0 || block >= block_count() || axis < 0 || axis >= Rank || index < -ghosts ||
        index >= tables_[0].blocks[block].box.extent(axis) + ghosts) {
      KOKKOS_IF_ON_HOST((fail_outside(block, axis, index);))
      KOKKOS_IF_ON_DEVICE((Kokkos::abort("blockfold::Mesh: there is no such block, axis or index");))
    }
#endif
    return tables_[0].blocks[block];
  }

  [[noreturn]] void fail_outside(int block, int axis, int index) const {
    detail::check_axis("Mesh", Rank, axis);
    const std::string name = "block " + std::to_string(block);
    if (block < 0 || block >= block_count())
      detail::fail("Mesh",
                   "it has " + std::to_string(block_count()) + " blocks here, so there is no " + name);
    detail::fail("Mesh", "index " + std::to_string(index) + " is more than eight cells outside " + name +
                             " on axis " + std::to_string(axis));
  }

  void build(const std::shared_ptr<const Layout>& layout, const detail::layout::Point& staggered,
             int own_rank) {
    layout->ranks().together([&] {
      data_ = detail::HostHandle<detail::MeshData>::make();
      data_->layout = layout;
      data_->staggered = staggered;
      data_->rank = own_rank;
      tables_ = data_->storage.mirror(std::vector{detail::make_tables<Rank>(*data_)});
    });
  }

  /// One entry. A kernel may capture dozens of arrays, each with its mesh, so the tables are not held by
  /// value.
  detail::Mirrored<detail::MeshTables<Rank>> tables_;
  detail::HostHandle<detail::MeshData> data_;
};

/// Returns a description of `mesh`, such as "a mesh of 8 blocks" or "a mesh of 8 blocks staggered (0, 0, 1)".
template <int Rank>
std::string to_string(const Mesh<Rank>& mesh) {
  const Coordinates<Rank> staggered = tables_of(mesh).staggered;
  return "a mesh of " + std::to_string(mesh.total_block_count()) +
         (mesh.total_block_count() == 1 ? " block" : " blocks") +
         (staggered == Coordinates<Rank>() ? "" : " staggered " + to_string(staggered));
}

}  // namespace blockfold
