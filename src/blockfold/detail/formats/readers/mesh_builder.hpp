#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <blockfold/detail/formats/readers/axis_faces.hpp>
#include <blockfold/detail/formats/readers/format.hpp>

namespace blockfold::formats::detail {

/// A file's coordinates.
struct Metric {
  /// As the file has it.
  std::string name;
  /// Empty if the name is not one that is known.
  std::optional<blockfold::Geometry> geometry;
  /// Whether the faces along x1 are the logarithms of the radii.
  bool is_logarithmic = false;

  /// What the user says comes before what the file says.
  Metric unless(const GivenGeometry& given) const;

  /// Why there are no volumes, if the geometry is not known.
  std::string doubt() const;
};

/// Makes the grid of a code whose blocks have one size, and whose levels halve the cells.
///
/// Stored faces may be too coarse for the widths of a deep level. So an axis is rebuilt from its domain if
/// that gives the same faces, to their precision.
class MeshBuilder {
 public:
  MeshBuilder(const File& file, const Metric& metric, int rank, std::int64_t blocks);

  /// For an output of `bytes` that is not HDF5. The members that read datasets are then not to be called.
  MeshBuilder(Path path, std::int64_t bytes, const Metric& metric, int rank, std::int64_t blocks);

  /// If the file has no such dataset, they follow from the widths of the blocks.
  /// `root` is the file's number for the level that is not refined.
  void read_levels(const std::string& dataset, int root = 0);
  void set_levels(const std::vector<std::int64_t>& levels, int root = 0);

  /// Each block's number along x1, x2 and x3 on its level. Otherwise the cells are taken to be even, and the
  /// numbers follow from the faces. They must come before the faces.
  void read_locations(const std::string& dataset);
  void set_locations(std::vector<std::int64_t> locations) { locations_ = std::move(locations); }
  const std::vector<std::int64_t>& locations() const { return locations_; }
  const std::vector<int>& levels() const { return grid_.levels; }

  /// Ghosts included.
  void set_faces(int axis, std::int64_t block, std::span<const double> faces);
  void read_faces(int axis, const std::string& dataset, std::int64_t cells);

  /// Names what faces that were set had been read from.
  void set_precision(const Stored& from);
  void set_precision(Precision precision);

  /// Otherwise it is taken to be even, and to reach as far as the blocks do.
  void declare(int axis, const DeclaredAxis& domain) { declared_[axis] = domain; }

  /// How many cells lie below an interval, in the block that has most. Where faces are too coarse to show
  /// that, those above it may.
  std::int64_t cells_outside(int axis, double lower, double upper) const;

  /// Drops the ghosts along an axis, and cuts each of the other cells in two.
  void halve_cells(int axis, std::int64_t ghosts);

  void leave_out(std::int64_t block) { grid_.parts[block] = {}; }

  /// The first reason stands.
  void doubt(const std::string& reason);

  /// Checks that the blocks fit together. `sizes` is their interior. With no faces the grid has no
  /// coordinates.
  std::shared_ptr<const Grid> finish(const Shape& sizes, const Shape& ghosts);

 private:
  void derive_levels();
  void fit_axis(int axis);
  void make_line(const Faces& faces, std::int64_t cells);
  void measure_cell(int axis, double lower, double upper, double width, Line& line);
  void derive_ratios();
  void find_extents();
  void check_locations() const;
  void check_overlaps() const;

  Path path_;
  const File* file_ = nullptr;
  Metric metric_;
  Grid grid_;
  bool has_levels_ = false;
  std::vector<std::int64_t> locations_;
  std::vector<Faces> faces_;
  /// By axis, level, location and the bits of the two ends.
  std::map<std::array<std::int64_t, 5>, int> known_;
  std::array<std::optional<DeclaredAxis>, 3> declared_;
  /// For the axes that are rebuilt.
  std::array<std::optional<Spacing>, 3> spacings_;
  /// The lowest face of each axis.
  std::array<double, 3> lowest_{};
};

}  // namespace blockfold::formats::detail
