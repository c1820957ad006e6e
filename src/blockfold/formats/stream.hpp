#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <blockfold/diagnostics/stream.hpp>
#include <blockfold/formats/source.hpp>

namespace blockfold::formats {

/// Describes an interval of numbers. By default it is unbounded.
struct Range {
  /// The lower end.
  double lower = -std::numeric_limits<double>::infinity();
  /// The upper end.
  double upper = std::numeric_limits<double>::infinity();
};

/// Chooses the cells along one axis from the lower end of a range up to, but not including, the upper end.
struct Bounds {
  /// The name of the axis, in any form that `Source::axis_named` takes.
  std::string axis;
  /// Whether the range is of indices on the coarsest level, and not of the coordinates of the cells' centres.
  bool by_index = false;
  /// The coordinates or indices to keep.
  Range range{};
};

/// Says how to make a pass over a file, which is one reading of its cells.
struct StreamOptions {
  /// The bounds that a cell must all lie within, or else it is left out.
  std::vector<Bounds> bounds{};
  /// Whether to use the volumes between the cells' faces even if `Grid::doubt` gives a reason not to.
  bool trust_volumes = false;
  /// The most threads to use. 0 means OpenMP's number, or the machine's in a build without OpenMP. Fewer
  /// threads work if their buffers would be large, or if the format allows only one reader.
  int threads = 0;
  /// A function that worker 0 calls now and then, with the fraction of this rank's pass that is done.
  std::function<void(double)> progress{};

  /// Returns the most threads that a pass will use. Each has a worker number, from 0 to one less than this.
  int workers() const;

  /// Returns whether the cells of `grid` have volumes that a pass with these options will use.
  bool has_volumes(const Grid& grid) const {
    return (grid.has_factors || grid.measure) && (grid.doubt.empty() || trust_volumes);
  }
};

/// Holds a box of cells from one block of a file. The parameter `cell` of its functions is an index into the
/// arrays in `values`, from 0 to one less than `size()`.
struct Piece : StreamPiece {
  /// The volume of each cell, if the pass takes the volumes from `Grid::measure`. Otherwise it is null, and
  /// any volumes are products of the lines' factors.
  const double* volumes = nullptr;

  /// Returns the number of cells, including those that do not count.
  std::int64_t size() const;

  /// Returns false if `cell` must be skipped, because finer cells cover it, it is outside the bounds, or one
  /// of the fields has no value there.
  bool counts(std::int64_t cell) const { return mask == nullptr || mask[cell] != 0; }

  /// Returns the global index of `cell` along `axis`, on the piece's level.
  std::int64_t index(std::int64_t cell, int axis) const;

  /// Returns the coordinate of `cell` along `axis`, or its global index if the axis has no coordinates.
  double position(std::int64_t cell, int axis) const;

  /// Returns the volume of `cell`, or NaN if `StreamOptions::has_volumes` is false for the grid.
  double volume(std::int64_t cell) const;
};

/// Reads the `fields` of the file `source` as `options` says, and calls `visit(worker, piece)` for each piece
/// of this rank's cells, without ghosts. The calls come in any order, on several threads at once, each with
/// its own worker number. A piece's `values` are in the order of `fields`, unpacked into doubles. The fields
/// must have the same cells. The call is collective: if anything throws on one rank, it throws on them all.
void stream(const Source& source, const std::vector<std::string>& fields,
            const std::function<void(int, const Piece&)>& visit, const StreamOptions& options = {});

}  // namespace blockfold::formats
