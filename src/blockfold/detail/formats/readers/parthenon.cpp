#include <algorithm>
#include <array>
#include <cstddef>
#include <numbers>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/mesh_builder.hpp>
#include <blockfold/detail/formats/readers/parthenon_metric.hpp>

// Parthenon's outputs and restart files.

namespace blockfold::formats::detail {
namespace {

bool is_parthenon(const File& file) {
  return file.has("Info") && has_most(file, "Info",
                                      {"OutputDatasetNames", "NumComponents", "ComponentNames",
                                       "MeshBlockSize", "IncludesGhost"});
}

Stored info(const File& file, const char* name) { return Stored::attribute(file, "Info", name); }

/// Returns a field with the grid, the sizes and the ghosts. A `fine` one has twice the cells along each axis
/// that is in use, and the same ghosts.
Field read_mesh(const File& file, const GivenGeometry& geometry, bool fine) {
  const Shape first = Stored::dataset(file, "Locations/x").shape();
  const std::int64_t blocks =
      optional_attribute<std::int64_t>(file, "Info", "NumMeshBlocks").value_or(first.empty() ? 0 : first[0]);
  const auto active = info(file, "NumDims").one<std::int64_t>();
  if (active < 1 || active > 3)
    info(file, "NumDims").refuse("must be from 1 to 3, not " + std::to_string(active));
  const std::int64_t width =
      info(file, "IncludesGhost").one<std::int64_t>() != 0 ? info(file, "NGhost").one<std::int64_t>() : 0;
  const Shape declared = info(file, "MeshBlockSize").exactly<std::int64_t>(3);
  const Metric metric = parthenon_metric(file).unless(geometry);
  const bool has_whole_angles =
      metric.geometry == blockfold::Geometry::spherical && ignores_unused_angles(file);

  MeshBuilder mesh(file, metric, 3, blocks);
  mesh.read_levels("Levels");
  Field model;
  Shape ghost_faces;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string path = std::string("Locations/") + "zyx"[axis];
    const Stored faces = Stored::dataset(file, path);
    const std::int64_t stored = faces.shape().size() == 2 ? faces.shape()[1] - 1 : 0;
    const std::int64_t ghosts = 2 - axis < active ? width : 0;
    if (stored < 1 || ghosts < 0 || ghosts > (stored - 1) / 2 ||
        (declared[2 - axis] != stored && declared[2 - axis] != stored - 2 * ghosts)) {
      faces.refuse("is " + hdf5::describe(faces.shape()) + ", which contradicts a MeshBlockSize of " +
                   std::to_string(declared[2 - axis]) + " with " + std::to_string(ghosts) + " ghosts");
    }
    if (has_whole_angles && axis < 2 && stored == 1) {
      const std::array whole{0.0, (2 - axis) * std::numbers::pi};
      for (std::int64_t block = 0; block < blocks; ++block) mesh.set_faces(axis, block, whole);
    } else {
      mesh.read_faces(axis, path, stored);
    }
    if (stored > 1 && file.has_attribute("Info", "RootGridDomain")) {
      const auto domain = info(file, "RootGridDomain").exactly<double>(9);
      const std::int64_t outside = mesh.cells_outside(axis, domain[6 - 3 * axis], domain[7 - 3 * axis]);
      if (outside != ghosts)
        faces.refuse("has " + std::to_string(outside) +
                     " cells outside RootGridDomain, but the file declares " + std::to_string(ghosts) +
                     " ghosts");
    }
    const bool is_halved = fine && 2 - axis < active;
    if (is_halved) mesh.halve_cells(axis, ghosts);
    model.sizes.push_back((stored - 2 * ghosts) * (is_halved ? 2 : 1));
    model.ghosts.push_back(ghosts);
    ghost_faces.push_back(is_halved ? 0 : ghosts);
  }
  model.grid = mesh.finish(model.sizes, ghost_faces);
  return model;
}

/// For each sparse dataset, the blocks that allocated it.
std::map<std::string, std::vector<bool>> read_allocations(const File& file, std::int64_t blocks) {
  std::map<std::string, std::vector<bool>> allocations;
  if (!file.has("SparseInfo")) return allocations;
  const Stored table = Stored::dataset(file, "SparseInfo");
  if (cells_in(table.shape()) == 0) return allocations;
  const auto names = Stored::attribute(file, "SparseInfo", "SparseFields").all<std::string>();
  const auto flags = table.expect({blocks, std::ssize(names)}).all<std::int64_t>();
  for (std::size_t column = 0; column < names.size(); ++column) {
    std::vector<bool>& allocated = allocations[names[column]];
    allocated.resize(blocks);
    for (std::int64_t block = 0; block < blocks; ++block)
      allocated[block] = flags[block * names.size() + column] != 0;
  }
  return allocations;
}

/// Checks a dataset of values in cells, and places one of its components. Files with no version have those
/// last.
void place(Field& field, const Stored& dataset, std::int64_t component, std::int64_t count,
           bool components_last) {
  const Shape& shape = dataset.shape();
  const auto extra = std::max<std::ptrdiff_t>(std::ssize(shape) - 4, 0);
  const auto begin = components_last ? shape.end() - extra : shape.begin() + (extra > 0 ? 1 : 0);
  Shape components(begin, begin + extra);
  if (cells_in(components) != count) components = {count};
  Shape expected{field.grid->blocks()};
  for (int axis = 0; axis < 3; ++axis) expected.push_back(field.sizes[axis] + 2 * field.ghosts[axis]);
  expected.insert(components_last ? expected.end() : expected.begin() + 1, components.begin(),
                  components.end());
  check_shape(dataset, expected);

  Shape origin(shape.size());
  std::ranges::copy(cell_at(component, components), origin.begin() + (components_last ? 4 : 1));
  field.place(origin, 0, components_last ? 1 : 1 + static_cast<int>(extra));
}

/// Whether a dataset's axes for the cells are those of a mesh, or with `factor` 2 of its fine variables.
bool has_cells_of(const Stored& dataset, const Field& model, int factor, bool components_last) {
  const Shape& shape = dataset.shape();
  if (shape.size() < 4) return false;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t cells = model.sizes[axis] * (model.sizes[axis] > 1 ? factor : 1);
    if (shape[components_last ? 1 + axis : shape.size() - 3 + axis] != cells + 2 * model.ghosts[axis])
      return false;
  }
  return true;
}

Catalogue read_parthenon(const File& file, const GivenGeometry& geometry) {
  const auto datasets = info(file, "OutputDatasetNames").all<std::string>();
  const auto counts = info(file, "NumComponents").exactly<std::int64_t>(std::ssize(datasets));
  const auto names = info(file, "ComponentNames").all<std::string>();
  const bool components_last = !file.has_attribute("Info", "OutputFormatVersion");
  const Field model = read_mesh(file, geometry, false);
  std::optional<Field> fine_model;
  auto allocations = read_allocations(file, model.grid->blocks());
  for (const auto& [name, allocated] : allocations) {
    if (std::ranges::count(datasets, name) == 0)
      file.refuse("has SparseInfo for " + name + ", which is not a variable");
  }

  Catalogue contents;
  contents.time = optional_attribute<double>(file, "Info", "Time");
  contents.step = optional_attribute<std::int64_t>(file, "Info", "NCycle");
  contents.mesh = model.grid;
  contents.bookkeeping = {
      "Blocks",     "Levels",         "Locations", "LogicalLocations", "SparseDeallocCount",
      "SparseInfo", "VolumeLocations"};
  for (std::size_t index = 0; index < datasets.size(); ++index) {
    auto [first, dataset] = open_field(file, datasets[index], "");
    first.lie_like(model);
    first.allocated = allocations[datasets[index]];
    // Older versions do not say where a variable is.
    const auto location = dataset
                              ? optional_attribute<std::string>(file, datasets[index], "TopologicalLocation")
                              : std::nullopt;
    if (location && *location != "Cell") {
      first.problem = "is not at the cells' centres, but has the location " + *location;
    } else if (dataset && !has_cells_of(*dataset, model, 1, components_last)) {
      if (has_cells_of(*dataset, model, 2, components_last)) {
        if (!fine_model) fine_model = read_mesh(file, geometry, true);
        first.lie_like(*fine_model);
      } else if (!location) {
        first.problem = "is not at the cells' centres, but is " + hdf5::describe(dataset->shape());
      }
    }
    if (counts[index] < 1)
      info(file, "NumComponents").refuse("has " + std::to_string(counts[index]) + " for " + datasets[index]);
    for (std::int64_t component = 0; component < counts[index]; ++component) {
      if (contents.names.size() == names.size())
        info(file, "ComponentNames").refuse("has fewer names than there are components");
      Field field = first;
      field.name = names[contents.names.size()];
      if (field.is_reducible()) place(field, *dataset, component, counts[index], components_last);
      contents.add(std::move(field));
    }
  }
  if (contents.names.size() != names.size())
    info(file, "ComponentNames").refuse("has more names than there are components");
  return contents;
}

}  // namespace

const Format parthenon_format{"Parthenon", is_parthenon, read_parthenon};

}  // namespace blockfold::formats::detail
