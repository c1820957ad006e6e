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

/// One variable of a file, whatever its format.
struct Field {
  std::string name;
  /// "float64", or "" if it is not numeric.
  std::string type;
  Precision precision;
  /// Why it is not a thing to reduce, or "". It follows the name in a sentence.
  std::string problem;
  /// Why it cannot be read, or "". It follows the file's name in an error.
  std::string failure;
  std::shared_ptr<const Grid> grid = std::make_shared<Grid>();
  /// The interior of its largest block, and the ghosts on each side.
  Shape sizes;
  Shape ghosts;
  /// For each block, or empty if all are.
  std::vector<bool> allocated;
  Packing packing;
  /// Whether the file holds one value for all its cells.
  bool is_constant = false;

  /// The name of the file's array that holds it, if arrays have names.
  std::string dataset;
  /// Opens that array, unless it is simply the HDF5 dataset of that name. Only a reader needs this and the
  /// next two.
  std::function<std::shared_ptr<const detail::StoredCells>()> open_cells;
  /// Where in the array the first interior cell of the first block is.
  Shape origin;
  /// The array's axis for the blocks, and then those for the cells. They increase, but are -1 where it has
  /// none.
  std::vector<int> axes;

  bool is_reducible() const { return problem.empty() && failure.empty(); }
  bool is_allocated(std::int64_t block) const { return allocated.empty() || allocated[block]; }

  /// Whether some cells may be missing, or in blocks that are not allocated.
  bool may_lack_values() const { return packing.may_lack_values() || !allocated.empty(); }

  bool has_cells_of(const Field& other) const {
    if (grid == other.grid) return true;
    const auto is_array = [](const Grid& cells) { return !cells.is_mesh || cells.has_dimensions(); };
    return is_array(*grid) && is_array(*other.grid) && sizes == other.sizes && !grid->crosses(*other.grid);
  }

  void lie_like(const Field& model) {
    grid = model.grid;
    sizes = model.sizes;
    ghosts = model.ghosts;
  }

  /// Fills in `origin` and `axes` for an array that has the cells' axes side by side from `first_cell_axis`.
  /// `component` has its indices on any other axes.
  void place(Shape component, int block_axis, int first_cell_axis) {
    origin = std::move(component);
    axes = {block_axis};
    for (int axis = 0; axis < std::ssize(sizes); ++axis) {
      axes.push_back(first_cell_axis + axis);
      origin[axes.back()] = ghosts[axis];
    }
  }

  /// How many of its cells count, fill values included.
  std::int64_t cells() const {
    std::int64_t all = 0;
    for (std::int64_t block = 0; block < grid->blocks(); ++block) {
      for (const Slab& part : grid->counted(block)) all += is_allocated(block) ? cells_in(part.count) : 0;
    }
    return all;
  }
};

}  // namespace blockfold::formats
