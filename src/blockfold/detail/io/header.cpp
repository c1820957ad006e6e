#include <blockfold/detail/io/header.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include <blockfold/detail/io/hdf5/stored.hpp>
#include <blockfold/detail/io/mesh_group.hpp>

namespace blockfold::detail {
namespace {

using hdf5::Stored;

std::vector<int> read_widths(const Stored& stored, std::int64_t rank, int most) {
  std::vector<int> widths;
  for (const std::int64_t width : stored.exactly<std::int64_t>(rank)) {
    if (width < 0 || width > most)
      stored.refuse("must be from 0 to " + std::to_string(most) + ", not " + std::to_string(width));
    widths.push_back(static_cast<int>(width));
  }
  return widths;
}

SnapshotField read_field(const hdf5::File& file, const SnapshotHeader& header, const std::string& name) {
  SnapshotField field;
  field.name = name;
  const Stored dataset = Stored::dataset(file, dataset_of(field));
  const auto attribute = [&](const char* key) { return Stored::attribute(file, dataset_of(field), key); };
  const std::optional<NumberType> element = dataset.element();
  if (!element) dataset.refuse("is not numeric");
  field.type = element->name();
  field.on_mesh = attribute("on_mesh").one<std::int64_t>() != 0;
  if (field.on_mesh && !header.mesh) dataset.refuse("is on a mesh, but the file has none");

  constexpr int longest = std::numeric_limits<int>::max();
  const std::int64_t rank =
      field.on_mesh && header.mesh ? header.mesh->domain.rank : std::ssize(dataset.shape());
  field.ghosts = read_widths(attribute("ghosts"), rank, longest / 2);
  field.staggered = read_widths(attribute("staggered"), rank, field.on_mesh ? 1 : 0);
  if (field.on_mesh && header.mesh) {
    field.sizes = sizes_on(*header.mesh, field);
  } else {
    for (int axis = 0; axis < rank; ++axis)
      field.sizes.push_back(
          std::clamp<std::int64_t>(dataset.shape()[axis] - std::int64_t{2} * field.ghosts[axis], 0, longest));
  }
  if (const hdf5::Shape shape = stored_shape(header, field); shape != dataset.shape())
    dataset.refuse("is " + hdf5::describe(dataset.shape()) + ", but its blocks and ghosts make it " +
                   hdf5::describe(shape));
  return field;
}

}  // namespace

bool is_snapshot(const hdf5::File& file) { return file.has_attribute("/", "blockfold_format"); }

hdf5::Shape sizes_on(const StoredMesh& mesh, const SnapshotField& field) {
  const layout::Point largest = largest_block(mesh);
  hdf5::Shape sizes(largest.begin() + mesh.first_axis(), largest.end());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis] += field.staggered[axis];
  return sizes;
}

hdf5::Shape stored_shape(const SnapshotHeader& header, const SnapshotField& field) {
  hdf5::Shape shape;
  if (field.on_mesh && header.mesh) shape.push_back(std::ssize(header.mesh->blocks));
  for (std::size_t axis = 0; axis < field.sizes.size(); ++axis)
    shape.push_back(field.sizes[axis] + std::int64_t{2} * field.ghosts[axis]);
  return shape;
}

void write_header(hdf5::OutputFile& file, const SnapshotHeader& header) {
  file.add_scalar("/", "blockfold_format", format_version);
  file.add_scalar("/", "time", header.time);
  file.add_scalar("/", "step", header.step);
  if (header.mesh) write_mesh(file, *header.mesh);
  file.add_group("fields");
}

void write_attributes(hdf5::OutputFile& file, const SnapshotField& field) {
  file.add_scalar(dataset_of(field), "on_mesh", field.on_mesh ? 1 : 0);
  file.add_attribute(dataset_of(field), "ghosts", field.ghosts);
  file.add_attribute(dataset_of(field), "staggered", field.staggered);
}

SnapshotHeader read_header(const hdf5::File& file) {
  if (!is_snapshot(file)) file.refuse("is not a blockfold snapshot");
  const auto version = Stored::attribute(file, "/", "blockfold_format").one<std::int64_t>();
  if (version != format_version) {
    file.refuse("has format version " + std::to_string(version) + ", and this blockfold reads version " +
                std::to_string(format_version));
  }
  SnapshotHeader header;
  header.time = Stored::attribute(file, "/", "time").one<double>();
  header.step = Stored::attribute(file, "/", "step").one<std::int64_t>();
  if (file.has("mesh")) header.mesh = read_mesh(file);
  for (const std::string& name : file.links("fields"))
    header.fields.push_back(read_field(file, header, name));
  return header;
}

}  // namespace blockfold::detail
