#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <blockfold/diagnostics/stream.hpp>
#include <blockfold/formats/source.hpp>

namespace blockfold::formats {

/// By default it has every number.
struct Range {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

/// The cells along one axis from the lower end of a range up to, but not including, the upper.
struct Bounds {
  /// As `Source::axis_named` takes it.
  std::string axis;
  /// Whether the range is of indices on the coarsest level, and not of the cells' middles.
  bool by_index = false;
  Range range{};
};

/// How a pass over a file is made.
struct StreamOptions {
  /// Only the cells within all of these count.
  std::vector<Bounds> bounds{};
  /// Whether to use the volumes between the faces even if the grid has a doubt.
  bool trust_volumes = false;
  /// The most threads, or 0 for OpenMP's number or else the machine's. Fewer work if their buffers would be
  /// large.
  int threads = 0;
  /// Is called now and then by worker 0, with the share of this rank's pass that is done.
  std::function<void(double)> progress{};

  /// Every worker's number is below this.
  int workers() const;

  bool has_volumes(const Grid& grid) const {
    return (grid.has_factors || grid.measure) && (grid.doubt.empty() || trust_volumes);
  }
};

/// A box of cells in one block. A cell goes by its place among the piece's values.
struct Piece : StreamPiece {
  /// Each cell's, if the grid has a `measure`. Otherwise it is null, and the lines have factors.
  const double* volumes = nullptr;

  std::int64_t size() const;

  /// False if it is covered by finer cells or out of bounds, or if a field has no value there.
  bool counts(std::int64_t cell) const { return mask == nullptr || mask[cell] != 0; }

  /// Its global index along an axis, on the piece's level.
  std::int64_t index(std::int64_t cell, int axis) const;

  /// Its coordinate along an axis, or its index if the file has no coordinates.
  double position(std::int64_t cell, int axis) const;

  /// NaN unless `StreamOptions::has_volumes`.
  double volume(std::int64_t cell) const;
};

/// Collective. Calls `visit(worker, piece)` on several threads at once, until it has had each of this rank's
/// cells, without ghosts. The piece's `values` are those of `fields`, unpacked into doubles. The fields must
/// have the same cells. If anything throws on one rank, this throws on them all.
void stream(const Source& source, const std::vector<std::string>& fields,
            const std::function<void(int, const Piece&)>& visit, const StreamOptions& options = {});

}  // namespace blockfold::formats
