#include <algorithm>
#include <cstddef>

#include <blockfold/detail/formats/readers/athena_ghosts.hpp>
#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/mesh_builder.hpp>

// Athena++. Its lists are in the order x1, x2, x3, which is the reverse of the indices.

namespace blockfold::formats::detail {
namespace {

using blockfold::Geometry;

bool is_athena(const File& file) {
  return has_most(file, "/",
                  {"DatasetNames", "NumVariables", "VariableNames", "MeshBlockSize", "RootGridSize"});
}

std::optional<Geometry> athena_geometry(const std::string& name) {
  if (name == "cartesian" || name == "minkowski") return Geometry::cartesian;
  if (name == "cylindrical") return Geometry::cylindrical;
  if (name == "spherical_polar") return Geometry::spherical;
  return std::nullopt;
}

Shape read_sizes(const File& file, const char* name) {
  const Stored stored = Stored::attribute(file, "/", name);
  Shape sizes = stored.exactly<std::int64_t>(3);
  std::ranges::reverse(sizes);
  if (std::ranges::min(sizes) < 1 || std::ranges::max(sizes) > 1 << 30)
    stored.refuse("must be from 1 to 2^30, but is " + hdf5::describe(sizes));
  return sizes;
}

/// With no faces to reveal the ghosts, the interior is the root grid over the number of its blocks.
std::int64_t ghosts_from_locations(const File& file, const MeshBuilder& mesh, int axis, std::int64_t stored,
                                   std::int64_t root) {
  if (mesh.locations().empty()) file.refuse("has neither coordinates nor logical locations");
  std::int64_t last = 0;
  for (std::size_t block = 0; block < mesh.levels().size(); ++block)
    last = std::max(last, mesh.locations()[3 * block + 2 - axis] >> mesh.levels()[block]);
  const std::int64_t extra = last < root ? stored - root / (last + 1) : -1;
  if (extra < 0 || extra % 2 != 0) file.refuse("has logical locations that contradict its RootGridSize");
  return extra / 2;
}

/// Returns a field with the grid, the sizes and the ghosts.
Field read_mesh(const File& file, const GivenGeometry& geometry, std::int64_t blocks, const Shape& stored) {
  const std::string name = optional_attribute<std::string>(file, "/", "Coordinates").value_or("");
  const Shape root = read_sizes(file, "RootGridSize");
  MeshBuilder mesh(file, Metric{name, athena_geometry(name)}.unless(geometry), 3, blocks);
  mesh.read_levels("Levels");
  mesh.read_locations("LogicalLocations");
  const bool has_faces = file.has("x1f") || file.has("x2f") || file.has("x3f");
  Field model;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string number = std::to_string(3 - axis);
    std::int64_t ghosts = 0;
    if (has_faces) mesh.read_faces(axis, "x" + number + "f", stored[axis]);
    if (stored[axis] == 1) {
      if (root[axis] > 1) mesh.doubt("the file is a slice or a sum along x" + number);
    } else if (has_faces) {
      const auto domain = Stored::attribute(file, "/", "RootGridX" + number).exactly<double>(3);
      mesh.declare(axis, {domain[0], domain[1], root[axis], domain[2]});
      ghosts = mesh.cells_outside(axis, domain[0], domain[1]);
    } else {
      ghosts = ghosts_from_locations(file, mesh, axis, stored[axis], root[axis]);
    }
    const std::int64_t interior = stored[axis] - 2 * ghosts;
    if (interior < 1 || root[axis] % interior != 0) {
      file.refuse("has blocks of " + std::to_string(stored[axis]) + " cells along x" + number + ", with " +
                  std::to_string(ghosts) + " ghosts on each side, which do not divide its root grid of " +
                  std::to_string(root[axis]));
    }
    model.sizes.push_back(interior);
    model.ghosts.push_back(ghosts);
  }
  model.grid = mesh.finish(model.sizes, model.ghosts);
  return model;
}

/// With mesh_data=false a file has only the blocks' levels and locations, and the shapes of its datasets.
Field read_bare_mesh(const Stored& dataset, Catalogue& contents) {
  const File& file = dataset.file();
  const Shape& shape = dataset.shape();
  if (shape.size() != 5 || std::ranges::min(shape) < 1 || std::ranges::max(shape) > 1 << 24)
    dataset.refuse("is " + hdf5::describe(shape) + ", but needs variables, blocks and three axes of cells");
  MeshBuilder mesh(file, {}, 3, shape[1]);
  mesh.read_levels("Levels");
  mesh.read_locations("LogicalLocations");
  if (mesh.locations().empty()) file.refuse("has neither coordinates nor logical locations");
  const std::optional<std::int64_t> width = ghosts_from_values(dataset, mesh);
  if (!width)
    contents.remarks.emplace_back("nothing in it shows whether ghosts were written, so all its cells count");
  Field model;
  for (int axis = 2; axis < 5; ++axis) {
    model.ghosts.push_back(shape[axis] > 1 ? width.value_or(0) : 0);
    model.sizes.push_back(shape[axis] - 2 * model.ghosts.back());
  }
  model.grid = mesh.finish(model.sizes, model.ghosts);
  return model;
}

void check_variables(const Stored& dataset, const std::string& name, std::int64_t count, const Field& model) {
  Shape shape{count, model.grid->blocks()};
  for (int axis = 0; axis < 3; ++axis) shape.push_back(model.sizes[axis] + 2 * model.ghosts[axis]);
  // AthenaK's converter leaves room for the whole magnetic field, and puts first the components that it has.
  if (name == "B" && count > 0 && !dataset.shape().empty()) shape[0] = std::max(count, dataset.shape()[0]);
  check_shape(dataset, shape);
}

Catalogue read_athena(const File& file, const GivenGeometry& geometry) {
  const auto attribute = [&](const char* name) { return Stored::attribute(file, "/", name); };
  const auto datasets = attribute("DatasetNames").all<std::string>();
  const auto counts = attribute("NumVariables").exactly<std::int64_t>(std::ssize(datasets));
  const auto names = attribute("VariableNames").all<std::string>();
  Catalogue contents;
  const bool is_bare = !datasets.empty() && !file.has("x1f") && !file.has_attribute("/", "RootGridSize");
  const Field model = is_bare ? read_bare_mesh(Stored::dataset(file, datasets[0]), contents)
                              : read_mesh(file, geometry, attribute("NumMeshBlocks").one<std::int64_t>(),
                                          read_sizes(file, "MeshBlockSize"));

  contents.time = optional_attribute<double>(file, "/", "Time");
  contents.step = optional_attribute<std::int64_t>(file, "/", "NumCycles");
  contents.mesh = model.grid;
  contents.bookkeeping = {"Levels", "LogicalLocations", "x1f", "x2f", "x3f", "x1v", "x2v", "x3v"};
  for (std::size_t index = 0; index < datasets.size(); ++index) {
    const auto [first, dataset] = open_field(file, datasets[index], "");
    if (dataset) check_variables(*dataset, datasets[index], counts[index], model);
    if (counts[index] == 0) contents.bookkeeping.push_back(datasets[index]);
    for (std::int64_t variable = 0; variable < counts[index]; ++variable) {
      if (contents.names.size() == names.size())
        attribute("VariableNames").refuse("has fewer names than there are variables");
      Field field = first;
      field.name = names[contents.names.size()];
      if (field.type.find("int") != std::string::npos)
        field.problem = "holds integers that were scaled by limits which the file lacks";
      field.lie_like(model);
      field.place({variable, 0, 0, 0, 0}, 1, 2);
      contents.add(std::move(field));
    }
  }
  if (contents.names.size() != names.size())
    attribute("VariableNames").refuse("has more names than there are variables");
  return contents;
}

}  // namespace

const Format athena_format{"Athena++", is_athena, read_athena};

}  // namespace blockfold::formats::detail
