#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/formats/grid.hpp>
#include <blockfold/formats/packing.hpp>

namespace blockfold::formats {
namespace detail {
class StoredCells;
}

/// Describes one variable of a file, whatever its format. It holds none of the values.
struct Field {
  /// The name by which `Source::field` finds it.
  std::string name;
  /// The name of the stored type, such as "float64". It is empty if the type is not numeric.
  std::string type;
  /// The precision of the stored type.
  Precision precision;
  /// The reason why the field cannot be reduced, such as "is not numeric", which follows the field's name in
  /// a message. It is empty if there is no such reason.
  std::string problem;
  /// The reason why the field cannot be read, which follows the file's path in a message. It is empty if
  /// there is no such reason.
  std::string failure;
  /// The grid that says where the cells are. Several fields may share it.
  std::shared_ptr<const Grid> grid = std::make_shared<Grid>();
  /// The number of interior cells along each axis of the largest block.
  Shape sizes;
  /// The number of ghost cells that are stored on each side of a block, along each axis.
  Shape ghosts;
  /// Whether the file holds values for each block. It is empty if the file holds them for all blocks.
  std::vector<bool> allocated;
  /// The rule by which the stored numbers become values.
  Packing packing;
  /// Whether the file holds a single value that stands for all the cells.
  bool is_constant = false;

  /// The name of the file's array that holds the field, if the format's arrays have names.
  std::string dataset;
  /// A function that opens that array. It is empty if the array is simply the HDF5 dataset named `dataset`.
  /// Only the library's readers need this member, `origin` and `axes`.
  std::function<std::shared_ptr<const detail::StoredCells>()> open_cells;
  /// The indices, in the array, of the first interior cell of the first block.
  Shape origin;
  /// The array's axis that counts the blocks, and then its axis for each axis of the cells. The numbers
  /// increase, except that -1 stands for an axis that the array lacks.
  std::vector<int> axes;

  /// Returns whether the field has neither a `problem` nor a `failure`.
  bool is_reducible() const { return problem.empty() && failure.empty(); }
  /// Returns whether the file holds values for the block with the number `block`.
  bool is_allocated(std::int64_t block) const { return allocated.empty() || allocated[block]; }

  /// Returns whether some cells may be marked as missing, or may be in blocks that are not allocated.
  bool may_lack_values() const { return packing.may_lack_values() || !allocated.empty(); }

  /// Returns whether this field has the same cells as `other`. That is so if they share a grid, or if they
  /// are arrays of the same sizes whose common dimensions are at the same axes.
  bool has_cells_of(const Field& other) const {
    if (grid == other.grid) return true;
    const auto is_array = [](const Grid& cells) { return !cells.is_mesh || cells.has_dimensions(); };
    return is_array(*grid) && is_array(*other.grid) && sizes == other.sizes && !grid->crosses(*other.grid);
  }

  /// Copies the grid, the sizes and the ghosts of `model`. It is for the library's readers.
  void lie_like(const Field& model) {
    grid = model.grid;
    sizes = model.sizes;
    ghosts = model.ghosts;
  }

  /// Fills in `origin` and `axes`, for the library's readers. The array counts the blocks along `block_axis`,
  /// or that is -1, and the cells along consecutive axes from `first_cell_axis`. `component` has an index for
  /// each of the array's axes, and chooses the field along any that remain.
  void place(Shape component, int block_axis, int first_cell_axis) {
    origin = std::move(component);
    axes = {block_axis};
    for (int axis = 0; axis < std::ssize(sizes); ++axis) {
      axes.push_back(first_cell_axis + axis);
      origin[axes.back()] = ghosts[axis];
    }
  }

  /// Returns the number of cells that count in the allocated blocks, including those marked as missing.
  std::int64_t cells() const {
    std::int64_t all = 0;
    for (std::int64_t block = 0; block < grid->blocks(); ++block) {
      for (const Slab& part : grid->counted(block)) all += is_allocated(block) ? cells_in(part.count) : 0;
    }
    return all;
  }
};

}  // namespace blockfold::formats
