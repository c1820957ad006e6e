#include <algorithm>
#include <array>

#include <blockfold/detail/formats/readers/flash_tree.hpp>
#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/mesh_builder.hpp>

// FLASH's plot and checkpoint files.

namespace blockfold::formats::detail {
namespace {

using blockfold::Geometry;

bool is_flash(const File& file) {
  const auto has = [&](const char* name) { return file.has(name); };
  return std::ranges::count_if(std::array{"unknown names", "bounding box", "integer scalars"}, has) >= 2;
}

/// From a table of names and values.
template <class T>
std::optional<T> scalar(const File& file, const char* table, const std::string& name) {
  if (!file.has(table)) return std::nullopt;
  const Stored records = Stored::dataset(file, table);
  const auto names = records.all<std::string>("name");
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return records.all<T>("value")[found - names.begin()];
}

std::optional<Geometry> flash_geometry(const std::string& name) {
  if (name == "cartesian") return Geometry::cartesian;
  if (name == "cylindrical") return Geometry::cylindrical_rz;
  if (name == "polar") return Geometry::cylindrical;
  if (name == "spherical") return Geometry::spherical;
  return std::nullopt;
}

/// A dataset's name may keep the spaces that pad it to four letters.
std::string dataset_of(const File& file, std::string name) {
  if (!file.has(name) && name.size() < 4) name.resize(4, ' ');
  return name;
}

/// The shape that each variable must have, given that of one.
Shape declared_shape(const File& file, const Stored& sample, std::int64_t blocks, std::int64_t rank) {
  Shape shape{blocks};
  for (const char* const name : {"nzb", "nyb", "nxb"}) {
    const std::int64_t stored = sample.shape().size() == 4 ? sample.shape()[shape.size()] : 1;
    const bool used = std::ssize(shape) > 3 - rank;
    shape.push_back(
        used ? std::max<std::int64_t>(scalar<std::int64_t>(file, "integer scalars", name).value_or(stored), 1)
             : 1);
  }
  return shape;
}

std::shared_ptr<const Grid> read_mesh(const File& file, const GivenGeometry& geometry, const Stored& boxes,
                                      const Shape& sizes) {
  std::optional<std::string> name = scalar<std::string>(file, "string scalars", "geometry");
  if (!name) name = scalar<std::string>(file, "string runtime parameters", "geometry");
  const auto rank = static_cast<int>(sizes.size());
  const std::int64_t blocks = boxes.shape()[0];
  MeshBuilder mesh(file, Metric{name.value_or(""), flash_geometry(name.value_or(""))}.unless(geometry), rank,
                   blocks);
  mesh.read_levels("refine level", 1);
  mesh.set_locations(locations_from_tree(file, boxes, mesh.levels(), rank));
  mesh.set_precision(boxes);

  const auto ends = boxes.all<double>();
  for (int axis = 0; axis < rank; ++axis) {
    if (sizes[axis] > 1 << 24)
      file.refuse("has blocks of " + hdf5::describe(sizes) + " cells, and the limit is 2^24 along an axis");
    const std::string letter(1, "xyz"[rank - 1 - axis]);
    const auto lower = scalar<double>(file, "real runtime parameters", letter + "min");
    const auto upper = scalar<double>(file, "real runtime parameters", letter + "max");
    if (lower && upper) mesh.declare(axis, {*lower, *upper});
    std::vector<double> faces(sizes[axis] + 1);
    for (std::int64_t block = 0; block < blocks; ++block) {
      const double* const box = &ends[2 * (block * boxes.shape()[1] + rank - 1 - axis)];
      for (std::int64_t index = 0; index < sizes[axis]; ++index)
        faces[index] =
            box[0] + (box[1] - box[0]) * (static_cast<double>(index) / static_cast<double>(sizes[axis]));
      faces.back() = box[1];
      mesh.set_faces(axis, block, faces);
    }
  }
  if (file.has("node type")) {
    const auto types = Stored::dataset(file, "node type").expect({blocks}).all<std::int64_t>();
    for (std::int64_t block = 0; block < blocks; ++block) {
      if (types[block] != 1) mesh.leave_out(block);
    }
  }
  return mesh.finish(sizes, Shape(rank));
}

Catalogue read_flash(const File& file, const GivenGeometry& geometry) {
  Catalogue contents;
  contents.bookkeeping = {
      "bflags",   "block size",    "bounding box", "coordinates",      "file format version",
      "gid",      "gsurr_blks",    "node type",    "processor number", "refine level",
      "sim info", "unknown names", "which child"};
  for (const std::string kind : {"integer", "logical", "real", "string"})
    contents.bookkeeping.insert(contents.bookkeeping.end(),
                                {kind + " scalars", kind + " runtime parameters"});
  contents.time = scalar<double>(file, "real scalars", "time");
  contents.step = scalar<std::int64_t>(file, "integer scalars", "nstep");
  const std::int64_t rank = scalar<std::int64_t>(file, "integer scalars", "dimensionality").value_or(0);
  if (rank < 1 || rank > 3) file.refuse("needs a dimensionality from 1 to 3 among its integer scalars");
  const Stored boxes = Stored::dataset(file, "bounding box");
  if (boxes.shape().size() != 3 || boxes.shape()[1] < rank || boxes.shape()[2] != 2)
    boxes.refuse("is " + hdf5::describe(boxes.shape()) + ", but needs two ends for each axis of each block");

  Shape shape;
  for (const std::string& name : Stored::dataset(file, "unknown names").all<std::string>()) {
    auto [field, dataset] = open_field(file, dataset_of(file, name), name);
    if (!dataset) {
      contents.add(std::move(field));
      continue;
    }
    if (shape.empty()) shape = declared_shape(file, *dataset, boxes.shape()[0], rank);
    check_shape(*dataset, shape);
    field.sizes.assign(shape.end() - rank, shape.end());
    field.ghosts.resize(rank);
    if (!contents.mesh) contents.mesh = read_mesh(file, geometry, boxes, field.sizes);
    field.grid = contents.mesh;
    field.place(Shape(4), 0, 4 - static_cast<int>(rank));
    contents.add(std::move(field));
  }
  return contents;
}

}  // namespace

const Format flash_format{"FLASH", is_flash, read_flash};

}  // namespace blockfold::formats::detail
