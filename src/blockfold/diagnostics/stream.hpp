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

// Diagnostics of cells that are never all in memory, such as a file's. They have the bits of `Diagnostics`.

namespace blockfold {

/// What the cells of a stream have.
struct StreamLayout {
  struct Coordinate {
    std::string name;
    /// `radius` leaves out the angles.
    bool is_angle = false;
    /// The whole domain along it, which only `cells(...)` needs.
    // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
    std::optional<Axis> axis{};
    /// The global index of that axis's first cell, on level 0.
    std::int64_t first = 0;
    /// Whether the values are on the faces along it, which decides ties between levels.
    bool is_staggered = false;
    /// Whether the indices run against `axis`, as for latitudes from north to south. The entries of `cells`
    /// still follow the axis.
    bool is_reversed = false;
  };

  std::vector<std::string> variables;
  /// In the order of the indices, so x is last. There may be any number.
  std::vector<Coordinate> coordinates;
  Geometry geometry = Geometry::cartesian;
  /// Why the cells have no volumes, as the end of an error message. It is empty if they have.
  // NOLINTNEXTLINE(readability-redundant-member-init): lets a braced list omit it.
  std::string no_volumes{};
  /// The number of each variable that may lack values, and that of another which is 0 where it does. A
  /// reduction leaves out the cells in which one of its own variables has no value.
  std::vector<std::pair<int, int>> presence{};
};

/// A box of cells in one block, with the last index fastest. Nothing is kept of it after `add`.
struct StreamPiece {
  /// The box along one axis.
  struct Line {
    std::int64_t cells = 0;
    /// The global index of the first, on the block's level.
    std::int64_t first = 0;
    /// How many of them make a cell of level 0.
    std::int64_t ratio = 1;
    /// Each cell's coordinate. If it is null, a cell is at its global index.
    const double* positions = nullptr;
    /// A cell's volume is the product of these, from the first axis on. It may be null if there are none.
    const double* factors = nullptr;
    /// One more than the cells, if the block has faces of its own in place of the axis's.
    const double* faces = nullptr;
  };

  std::span<const Line> lines;
  /// The cells of each variable that the pass lists, in that order.
  std::span<const double* const> values;
  /// Zero for each cell that is left out. It is null if none is.
  const std::uint8_t* mask = nullptr;
  int level = 0;
  /// The block's number among those of all ranks.
  std::int64_t block = 0;
};

/// One pass over a stream.
class StreamPass {
 public:
  StreamPass() = default;
  StreamPass(const StreamPass&) = delete;
  StreamPass& operator=(const StreamPass&) = delete;
  virtual ~StreamPass() = default;

  /// The variables that this pass needs, by their numbers in the layout. There may be none.
  virtual std::span<const int> variables() const = 0;

  /// Takes a piece. Threads may call it at once, each with a worker's number of its own.
  virtual void add(int worker, const StreamPiece& piece) = 0;
};

/// Evaluates a text on cells that the caller hands over in pieces, on the caller's threads.
class DiagnosticStream {
 public:
  /// Refuses bad text. Workers are numbered from 0 up to `workers`. It does not communicate.
  DiagnosticStream(const DiagnosticText& text, const StreamLayout& layout, int workers = 1,
                   const Ranks& ranks = {});

  /// The names, kinds and axes of the results, with no values.
  const std::vector<Diagnostic>& describe() const;

  /// Collective. Calls `feed` once for each pass that the text needs, and equally often on every rank, so it
  /// may communicate. Each time it must add all of this rank's cells once, in any order. If it throws on one
  /// rank, this throws on them all.
  DiagnosticResults evaluate(const std::function<void(StreamPass&)>& feed,
                             const DiagnosticOptions& options = {});

 private:
  struct State;

  std::shared_ptr<State> state_;
};

}  // namespace blockfold
