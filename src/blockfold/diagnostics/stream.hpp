#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <blockfold/core/ranks.hpp>
#include <blockfold/diagnostics/results.hpp>
#include <blockfold/diagnostics/text.hpp>
#include <blockfold/mesh/axis.hpp>
#include <blockfold/mesh/geometry.hpp>

// These types evaluate diagnostics on cells that are never all in memory, such as a file's. The results have
// the same bits as `Diagnostics` gives for the same cells.

namespace blockfold {

/// Describes the variables and the coordinates that the cells of a stream have.
struct StreamLayout {
  /// Describes one axis of the cells.
  struct Coordinate {
    /// The name that a text uses for the coordinate.
    std::string name;
    /// Whether the coordinate is an angle, which `radius` leaves out.
    bool is_angle = false;
    /// The cells of the whole domain along this axis. Only the grouping `cells(...)` needs them.
    // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
    std::optional<Axis> axis{};
    /// The global index of the first cell of `axis`, on level 0.
    std::int64_t first = 0;
    /// Whether the values are on the faces along this axis, and not at the cells' centres. That decides which
    /// of two tied cells on different levels comes first.
    bool is_staggered = false;
    /// Whether the indices run against `axis`, as for latitudes from north to south. The entries of
    /// `cells(...)` still follow `axis`.
    bool is_reversed = false;
  };

  /// The names of the variables. A variable's number is its index in this list.
  std::vector<std::string> variables;
  /// The coordinates in the order of the indices, so x is last. There may be up to 32.
  std::vector<Coordinate> coordinates;
  /// The coordinate system.
  Geometry geometry = Geometry::cartesian;
  /// The reason why the cells have no volumes, which ends the error for a text that needs them. Leave it
  /// empty if the cells have volumes.
  // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
  std::string no_volumes{};
  /// A pair for each variable that may lack values. The pair has that variable's number, and then the number
  /// of another variable that is 0 wherever the first has no value. A reduction leaves out the cells in which
  /// one of its own variables has no value.
  std::vector<std::pair<int, int>> presence{};
};

/// Points to a box of cells in one block, with the last index varying fastest. Its arrays need to last only
/// until `StreamPass::add` returns.
struct StreamPiece {
  /// Describes the box along one axis.
  struct Line {
    /// The number of cells.
    std::int64_t cells = 0;
    /// The global index of the first cell, on the block's level.
    std::int64_t first = 0;
    /// The number of these cells that make one cell of level 0.
    std::int64_t ratio = 1;
    /// The coordinate of each cell. If it is null, a cell's coordinate is its global index.
    const double* positions = nullptr;
    /// Each cell's factor of its volume, which is the product of such factors from the first axis on. It may
    /// be null if the text uses no volumes.
    const double* factors = nullptr;
    /// The coordinates of the `cells + 1` faces, if the block has its own in place of those of the layout's
    /// axis. Otherwise it is null.
    const double* faces = nullptr;
  };

  /// One line for each of the layout's coordinates, in the same order.
  std::span<const Line> lines;
  /// The array of cells of each variable that `StreamPass::variables` lists, in that order.
  std::span<const double* const> values;
  /// A flag for each cell, which is 0 if the cell is left out. It may be null if no cell is left out.
  const std::uint8_t* mask = nullptr;
  /// The refinement level of the block.
  int level = 0;
  /// The number of the block, among the blocks of all ranks.
  std::int64_t block = 0;
};

/// Receives the cells during one pass over a stream. `DiagnosticStream::evaluate` makes it, and it cannot be
/// copied.
class StreamPass {
 public:
  StreamPass() = default;
  StreamPass(const StreamPass&) = delete;
  StreamPass& operator=(const StreamPass&) = delete;
  virtual ~StreamPass() = default;

  /// Returns the variables that this pass needs, by their numbers in the layout. There may be none.
  virtual std::span<const int> variables() const = 0;

  /// Adds the cells of `piece` to the results, and throws if the piece does not fit the pass. Several threads
  /// may call it at once, if each passes a `worker` number of its own.
  virtual void add(int worker, const StreamPiece& piece) = 0;
};

/// Evaluates a text on cells that the caller hands over in pieces, on the caller's threads.
class DiagnosticStream {
 public:
  /// Prepares `text` for cells that have this `layout`, and throws if the text does not fit the layout. Up to
  /// `workers` threads will add cells, with worker numbers from 0 to `workers - 1`. The results are reduced
  /// across `ranks`, but the constructor does not communicate, so it is `evaluate` that refuses tables too
  /// large for memory.
  DiagnosticStream(const DiagnosticText& text, const StreamLayout& layout, int workers = 1,
                   const Ranks& ranks = {});

  /// Returns the names, kinds and axes of the results, with no values.
  const std::vector<Diagnostic>& describe() const;

  /// Evaluates the text as `options` says, and returns the results. It calls `feed` once for each pass that
  /// the text needs, and equally often on every rank, so `feed` may communicate. Each time, `feed` must add
  /// each of this rank's cells to the pass once, in any order. The call is collective: if `feed` throws on
  /// one rank, this throws on them all.
  DiagnosticResults evaluate(const std::function<void(StreamPass&)>& feed,
                             const DiagnosticOptions& options = {});

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace blockfold
