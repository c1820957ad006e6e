#include <blockfold/detail/formats/readers/netcdf/polygons.hpp>

#include <array>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/plain.hpp>
#include <blockfold/detail/formats/stream/field_reader.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail::netcdf {
namespace {

using Point = std::array<double, 3>;

double dot(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// The signed area of a triangle on the unit sphere, by the formula of Van Oosterom and Strackee. The triple
/// product is that of the sides, which does not cancel when they are short.
double solid_angle(const Point& a, const Point& b, const Point& c) {
  const Point u{b[0] - a[0], b[1] - a[1], b[2] - a[2]};
  const Point v{c[0] - a[0], c[1] - a[1], c[2] - a[2]};
  const Point normal{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
  return 2 * std::atan2(dot(a, normal), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

/// A cell with fewer corners than the others repeats one, or has missing ones.
double polygon_area(const double* latitudes, const double* longitudes, std::int64_t corners, double unit) {
  Point first{};
  Point last{};
  int seen = 0;
  double area = 0;
  for (std::int64_t corner = 0; corner < corners; ++corner) {
    const double north = latitudes[corner] * unit;
    const double east = longitudes[corner] * unit;
    if (!std::isfinite(north + east)) continue;
    const Point point{std::cos(north) * std::cos(east), std::cos(north) * std::sin(east), std::sin(north)};
    if (seen == 0) first = point;
    if (++seen > 2) area += solid_angle(first, last, point);
    last = point;
  }
  return std::fabs(area);
}

class PolygonAreas final : public StoredCells {
 public:
  PolygonAreas(const Library& library, const Corners& corners, double radius, const Shape& sizes)
      : fields_{*corners.latitudes.field, *corners.longitudes.field},
        cells_{library.cells_of(*corners.latitudes.variable), library.cells_of(*corners.longitudes.variable)},
        whole_{Shape(sizes.size()), sizes},
        unit_(corners.unit),
        radius_(radius) {}

  void find_once() {
    if (!areas_.empty()) return;
    const std::array readers{FieldReader(cells_[0], fields_[0]), FieldReader(cells_[1], fields_[1])};
    const std::int64_t corners = fields_[0].sizes.back();
    std::array<Column, 2> columns;
    FieldReader::Scratch scratch;
    std::vector<double> areas;
    areas.reserve(cells_in(whole_.count));
    const Tiling tiles(whole_, Shape(whole_.count.size(), 1), piece_cells / corners);
    for (std::int64_t tile = 0; tile < tiles.size(); ++tile) {
      Slab piece = tiles[tile];
      piece.begin.insert(piece.begin.begin(), 0);
      piece.count.insert(piece.count.begin(), 1);
      piece.begin.push_back(0);
      piece.count.push_back(corners);
      for (int side = 0; side < 2; ++side) readers[side].read(piece, columns[side], scratch);
      for (std::int64_t at = 0, end = cells_in(piece.count); at < end; at += corners)
        areas.push_back(radius_ * radius_ *
                        polygon_area(&columns[0].values[at], &columns[1].values[at], corners, unit_));
    }
    areas_ = std::move(areas);
  }

  NumberType element() const override { return NumberType::of<double>(); }

  void read(const Slab& slab, std::byte* cells, Scratch& /*scratch*/) const override {
    copy_box(slab, sizeof(double), areas_.data(), whole_, cells, slab);
  }

 private:
  /// The latitudes, and then the longitudes.
  std::array<Field, 2> fields_;
  std::array<std::shared_ptr<const StoredCells>, 2> cells_;
  Slab whole_;
  double unit_;
  double radius_;
  std::vector<double> areas_;
};

}  // namespace

Field areas_within(const Library& library, const Corners& corners, double radius, const Field& model) {
  Field field;
  field.name = "the corners of the cells";
  field.type = "float64";
  field.precision = precision_of(H5T_NATIVE_DOUBLE);
  make_array(field, model.sizes);
  field.grid = model.grid;
  field.open_cells = [areas = std::make_shared<PolygonAreas>(library, corners, radius, model.sizes)] {
    areas->find_once();
    return areas;
  };
  return field;
}

}  // namespace blockfold::formats::detail::netcdf
