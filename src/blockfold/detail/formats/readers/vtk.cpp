#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <system_error>
#include <tuple>
#include <utility>

#include <blockfold/detail/formats/raw/raw_blocks.hpp>
#include <blockfold/detail/formats/raw/scanner.hpp>
#include <blockfold/detail/formats/readers/mesh_builder.hpp>
#include <blockfold/detail/formats/readers/vtk_blocks.hpp>
#include <blockfold/detail/formats/readers/vtk_points.hpp>

// Legacy VTK, with what Idefix, Athena++ and AthenaK add to it. Here an axis is 0 for x1, which is the
// reverse of the indices.

namespace blockfold::formats::detail {
namespace {

using blockfold::Geometry;

/// AthenaK's title is Athena++'s with more keys.
bool is_from_athena(const VtkFile& vtk) {
  return vtk.has_in_title("Athena++") && !vtk.has_in_title("nranks=");
}

template <class Number>
std::optional<Number> number_in_title(const VtkFile& vtk, std::string_view key) {
  if (!vtk.has_in_title(key)) return std::nullopt;
  const std::string_view rest =
      stripped(std::string_view(vtk.title).substr(vtk.title.find(key) + key.size()));
  const char* const begin = rest.data();
  Number number = 0;
  const bool is_read = std::from_chars(begin, begin + rest.size(), number).ec == std::errc();
  return is_read ? std::optional(number) : std::nullopt;
}

std::optional<double> number_in_field(const RawFile& file, const VtkFile& vtk, std::string_view name) {
  const VtkArray* const array = vtk.find(file, name, 1);
  return array != nullptr ? std::optional(array->read(file)[0]) : std::nullopt;
}

/// VTK's coordinates are Cartesian, but some codes write their own in their place without saying which.
Metric vtk_metric(const RawFile& file, const VtkFile& vtk) {
  if (const auto code = vtk.has_in_title("Idefix") ? number_in_field(file, vtk, "GEOMETRY") : std::nullopt) {
    if (*code == 0) return {"cartesian", Geometry::cartesian};
    if (*code == 1) return {"polar", Geometry::cylindrical};
    if (*code == 2) return {"spherical", Geometry::spherical};
    if (*code == 3) return {"cylindrical", Geometry::cylindrical_rz};
    file.path().refuse("has a GEOMETRY that is not one of Idefix's, which are from 0 to 3");
  }
  // The last is how Athena 4 words its title.
  const bool is_unnamed = is_from_athena(vtk) || vtk.has_in_title("Idefix") || vtk.has_in_title("PLUTO") ||
                          vtk.has_in_title("vars at time=");
  return is_unnamed ? Metric{} : Metric{"cartesian", Geometry::cartesian};
}

std::string component_name(const VtkFile& vtk, const VtkArray& array, std::int64_t component) {
  if (array.components == 1) return array.name;
  // Athena++'s components follow its coordinates, and have these names in its HDF5 files.
  if (array.is_vector && is_from_athena(vtk)) return array.name + std::to_string(component + 1);
  return array.name + '_' + (array.is_vector ? std::string(1, "xyz"[component]) : std::to_string(component));
}

bool is_same_output(const VtkFile& a, const VtkFile& b) {
  const auto key = [](const VtkArray& array) {
    return std::tie(array.name, array.owner, array.encoding, array.components);
  };
  return a.title == b.title && a.kind == b.kind && a.dimensions == b.dimensions &&
         std::ranges::equal(a.arrays, b.arrays, {}, key, key);
}

class VtkReader {
 public:
  VtkReader(const Path& path, const GivenGeometry& geometry) : path_(&path) {
    const RawFile file(path);
    vtk_ = VtkFile::read(file);
    contents_.time = number_in_field(file, vtk_, "TIME");
    if (!contents_.time) contents_.time = number_in_title<double>(vtk_, "time=");
    contents_.step = number_in_title<std::int64_t>(vtk_, "cycle=");
    metric_ = vtk_metric(file, vtk_);
    if (vtk_.points) find_lines(file, geometry);
    metric_ = metric_.unless(geometry);
    offsets_.resize(vtk_.arrays.size());
    // The title is not asked, so that a damaged one cannot make a block pass for the whole.
    const bool may_be_block = vtk_.kind == VtkFile::Kind::rectilinear_grid;
    if (const std::optional<BlockFiles> files = may_be_block ? block_files(path) : std::nullopt) {
      add_blocks(*files);
    } else {
      add_block(file, vtk_);
    }
    if (vtk_.has_in_title("Idefix") &&
        std::filesystem::path(path.path()).filename().string().starts_with("slice"))
      doubt_ = "the file is named as Idefix's slices and averages are";
  }

  Catalogue catalogue() && {
    const Field on_cells = make_mesh();
    Field on_points;
    on_points.sizes = {vtk_.dimensions.rend() - rank(), vtk_.dimensions.rend()};
    on_points.ghosts.resize(rank());
    on_points.grid = std::make_shared<Grid>(Grid::of_array(on_points.sizes));
    contents_.mesh = on_cells.grid;
    const auto files = std::make_shared<FileSet>(contents_.files);
    for (std::size_t number = 0; number < vtk_.arrays.size(); ++number) {
      const VtkArray& array = vtk_.arrays[number];
      if (array.owner == VtkArray::Owner::dataset) continue;
      const bool is_on_points = array.owner == VtkArray::Owner::points;
      if (is_on_points && lines_.size() > 1)
        path_->refuse("has POINT_DATA, which the blocks would count twice");
      const Shape stored =
          is_on_points ? on_points.sizes : Shape{vtk_.cells(2), vtk_.cells(1), vtk_.cells(0)};
      std::vector<RawBlock> blocks;
      for (const std::int64_t offset : offsets_[number])
        blocks.push_back(
            RawBlock::interleaved(static_cast<int>(blocks.size()), offset, stored, array.components));
      const auto cells = std::make_shared<RawBlocks>(files, array.encoding, std::move(blocks));
      for (std::int64_t component = 0; component < array.components; ++component) {
        contents_.add(raw_field(component_name(vtk_, array, component), is_on_points ? on_points : on_cells,
                                cells, component));
      }
    }
    return std::move(contents_);
  }

 private:
  /// Flat axes at the end are left out, so that a run in two dimensions has two.
  int rank() const { return vtk_.dimensions[2] > 1 ? 3 : vtk_.dimensions[1] > 1 ? 2 : 1; }

  /// Leaves the lines of a structured grid empty if its points are not a product of known coordinates.
  void find_lines(const RawFile& file, const GivenGeometry& geometry) {
    const bool is_named = vtk_.has_in_title("Idefix") && metric_.geometry;
    for (int axis = 0; is_named && axis < 3; ++axis) {
      const std::string name = std::string{'X', static_cast<char>('1' + axis)} + "L_NATIVE_COORDINATES";
      const VtkArray* const native = vtk_.find(file, name, vtk_.dimensions[axis]);
      if (native == nullptr) break;
      vtk_.lines[axis] = native->read(file);
      vtk_.precision = native->encoding.precision();
      if (axis == 2) return;
    }
    const Geometry first = is_named ? metric_.geometry.value() : geometry.value_or(Geometry::cartesian);
    const std::optional<PointLines> lines = lines_of_points(file, vtk_, first, is_named);
    vtk_.lines = lines.value_or(PointLines{});
    vtk_.precision = vtk_.points.value().encoding.precision();
    // The points were rounded both before and after they were turned.
    if (first != Geometry::cartesian && vtk_.precision.digits > 0) --vtk_.precision.digits;
    if (lines) return;
    metric_ = {};
    doubt_ = is_named ? "its points contradict its GEOMETRY"
                      : "its points are not on a Cartesian grid; --geometry can say if they are on another";
  }

  void add_block(const RawFile& file, const VtkFile& block) {
    contents_.files.push_back(file.path());
    bytes_ += file.bytes();
    lines_.push_back(block.lines);
    for (const std::vector<double>& line : block.lines) {
      if (!std::ranges::all_of(line, [](double face) { return std::isfinite(face); }))
        file.path().refuse("has a coordinate that is not finite");
    }
    for (std::size_t number = 0; number < block.arrays.size(); ++number)
      offsets_[number].push_back(block.arrays[number].offset);
  }

  void add_blocks(const BlockFiles& files) {
    const std::string absent =
        "the file of block " + std::to_string(files.first_absent.value_or(std::ssize(files.paths)));
    const std::string advice = "; a copy with no .block in its name is read by itself";
    // A slice has files only for the blocks that it cuts.
    if (files.first_absent && std::ranges::min(vtk_.dimensions) > 1)
      path_->refuse("lacks " + absent + advice);
    for (const Path& path : files.paths) {
      const RawFile file(path);
      const VtkFile block = VtkFile::read(file);
      if (!is_same_output(block, vtk_))
        path.refuse("has another title, size or arrays than the block that was named");
      add_block(file, block);
    }
    placed_ = place_blocks(lines_);
    if (!placed_) {
      path_->refuse("has " + std::to_string(lines_.size()) + " blocks that do not fill a box exactly once: " +
                    absent + " is missing, or they are of a sum, or of several runs" + advice);
    }
    std::string remark =
        "its domain is taken to be what the " + std::to_string(lines_.size()) + " files of its blocks span";
    if (lines_.size() == 1) remark = "it is taken to be the only block, and any ghosts in it count as cells";
    if (files.first_absent) {
      remark += ", though it lacks " + absent + ", as a slice would";
      doubt_ = "the files are a slice, or some are missing";
    }
    contents_.remarks.push_back(remark);
  }

  /// Whether the grid has coordinates, and they run the way that volumes need.
  bool check_lines() {
    const auto falls = [](const std::vector<double>& line) {
      return line.size() > 1 && std::ranges::adjacent_find(line, std::less_equal()) == line.end();
    };
    if (std::ranges::none_of(lines_[0], falls)) return !lines_[0][0].empty();
    doubt_ = "its coordinates decrease along an axis";
    return false;
  }

  /// Returns a field with the grid, the sizes and the ghosts.
  Field make_mesh() {
    const bool has_lines = check_lines();
    MeshBuilder mesh(*path_, bytes_, metric_, rank(), std::ssize(lines_));
    mesh.set_precision(vtk_.precision);
    mesh.set_levels(placed_ ? placed_->leaves.levels : Shape{0});
    mesh.set_locations(placed_ ? placed_->leaves.locations : Shape(3));
    Field model;
    for (int axis = rank() - 1; axis >= 0; --axis) {
      const bool is_flat = vtk_.dimensions[axis] == 1;
      model.ghosts.push_back(placed_ && !is_flat ? placed_->ghosts : 0);
      model.sizes.push_back(vtk_.cells(axis) - 2 * model.ghosts.back());
      if (is_flat && has_lines) doubt_ = "the file is a slice along x" + std::to_string(axis + 1);
      for (std::int64_t block = 0; has_lines && block < std::ssize(lines_); ++block) {
        std::vector<double> faces = std::move(lines_[block][axis]);
        // A flat axis has a position and no thickness, but the mesh needs two faces.
        const double margin = 0x1p-40 * std::max(std::fabs(faces[0]), 1.0);
        if (is_flat) faces = {faces[0] - margin, faces[0] + margin};
        mesh.set_faces(rank() - 1 - axis, block, faces);
      }
    }
    Grid grid = *mesh.finish(model.sizes, model.ghosts);
    if (!doubt_.empty()) grid.doubt = doubt_;
    for (int axis = 0; has_lines && axis < rank(); ++axis) {
      for (std::int64_t block = 0; vtk_.dimensions[axis] == 1 && block < grid.blocks(); ++block)
        grid.lines[grid.line_number(block, rank() - 1 - axis)].factors = {1};
    }
    model.grid = std::make_shared<Grid>(std::move(grid));
    return model;
  }

  const Path* path_;
  /// The file that was named. Those of the other blocks differ only in their lines and their offsets.
  VtkFile vtk_;
  Metric metric_;
  std::string doubt_;
  Catalogue contents_;
  std::int64_t bytes_ = 0;
  /// For each block.
  std::vector<PointLines> lines_;
  /// For each array, and in it for each block.
  std::vector<std::vector<std::int64_t>> offsets_;
  std::optional<PlacedBlocks> placed_;
};

bool is_vtk(const Path& path) { return path.starts_with(VtkFile::signature); }

Catalogue read_vtk(const Path& path, const GivenGeometry& geometry) {
  return VtkReader(path, geometry).catalogue();
}

}  // namespace

const Format vtk_format{
    .name = "legacy VTK", .recognises_path = is_vtk, .read_path = read_vtk, .may_loop = false};

}  // namespace blockfold::formats::detail
