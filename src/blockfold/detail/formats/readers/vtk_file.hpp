#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <blockfold/detail/formats/raw/numbers.hpp>

namespace blockfold::formats::detail {

/// The coordinates of a grid's points along x1, x2 and x3. An axis with one point is flat.
using PointLines = std::array<std::vector<double>, 3>;

/// Tuples of numbers in a legacy VTK file, which is long enough for them.
struct VtkArray {
  enum class Owner : std::uint8_t { dataset, cells, points };

  std::string name;
  Owner owner = Owner::dataset;
  Encoding encoding;
  std::int64_t components = 1;
  std::int64_t tuples = 0;
  bool is_vector = false;
  std::int64_t offset = 0;

  std::vector<double> read(const RawFile& file) const {
    return encoding.read(file, offset, components * tuples);
  }
};

/// What the text of a binary legacy VTK file says.
struct VtkFile {
  static constexpr std::string_view signature = "# vtk DataFile";
  enum class Kind : std::uint8_t { structured_points, rectilinear_grid, structured_grid };

  std::string title;
  Kind kind = Kind::structured_points;
  /// Of points, along x1, x2 and x3.
  std::array<std::int64_t, 3> dimensions{};
  /// Empty for a structured grid, which has `points` instead.
  PointLines lines;
  std::optional<VtkArray> points;
  /// That of the least precise of the lines.
  Precision precision{53, -1022};
  /// One at least belongs to the cells or to the points.
  std::vector<VtkArray> arrays;

  static VtkFile read(const RawFile& file);

  std::int64_t cells(int axis) const { return dimensions[axis] > 1 ? dimensions[axis] - 1 : 1; }
  bool has_in_title(std::string_view words) const { return title.find(words) != std::string::npos; }

  /// An array of the dataset as a whole, if it has so many numbers. Throws if it has another count.
  const VtkArray* find(const RawFile& file, std::string_view name, std::int64_t numbers) const;
};

}  // namespace blockfold::formats::detail
