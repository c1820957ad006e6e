#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <blockfold/detail/formats/readers/layout_grid.hpp>
#include <blockfold/detail/formats/readers/mesh_builder.hpp>

// Patch-based refinement: each level is a list of boxes of any size, which may cover parts of coarser boxes.
// An axis here is one of the layout's three, so x is the last.

namespace blockfold::formats::detail {

/// These are far beyond any run, and keep the arithmetic on boxes from overflowing.
inline constexpr std::int64_t most_patch_index = std::int64_t{1} << 40;
inline constexpr int most_patch_levels = 40;
inline constexpr int most_patch_components = 1 << 16;

using Lengths = std::array<double, layout::axes>;

struct PatchLevel {
  /// In the file's indices, which need not begin at 0.
  layout::Region domain;
  std::vector<layout::Region> boxes{};
  /// Of a cell.
  Lengths widths{};
  /// The ratio to the next level along x, or 0 if the file gives none. It is only checked.
  std::int64_t ratio = 0;
};

/// What a file says of its mesh.
struct Patches {
  int rank = 0;
  /// If it is logarithmic, the widths along x are those of the logarithm, and the corners are still radii.
  Metric metric;
  /// Why its volumes cannot be trusted, or "".
  std::string doubt;
  /// The corners of the domain.
  Lengths lower{};
  Lengths upper{};
  std::vector<PatchLevel> levels;
  /// Of the components.
  std::vector<std::string> names;
  /// The size of the files.
  std::int64_t bytes = 0;

  int first_axis() const { return layout::axes - rank; }

  /// The coordinates that AMReX gives this number.
  void set_amrex_metric(std::int64_t number);
};

/// "(0,0) (7,7)", as the codes write a box.
std::string describe_box(const layout::Region& box, int rank);

/// How many cells a box has with ghosts on each side, or the largest `int64_t` if that is less.
std::int64_t cells_with_ghosts(const layout::Region& box, const layout::Point& ghosts);

/// Checks that the levels and the boxes fit together, and gives `contents` its mesh and its remarks. Returns
/// a field that has only a grid and sizes. Its blocks are the boxes in order, and its indices begin at 0.
Field lay_out(const Patches& patches, const GivenGeometry& geometry, const Path& path, Catalogue& contents);

}  // namespace blockfold::formats::detail
