#include <blockfold/detail/formats/readers/plain.hpp>

#include <set>

#include <blockfold/core/error.hpp>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/netcdf.hpp>
#include <blockfold/detail/formats/readers/objects.hpp>

// Any HDF5 file: each dataset is a field, with netCDF's packing.

namespace blockfold::formats::detail {
namespace {

std::optional<Field> look_up(const File& file, const std::string& name) {
  if (!file.has(name) || !is_bare_dimension(file, name)) return plain_field(file, name);
  std::optional<Field> field = plain_field(file, hidden_path(name));
  if (!field) field.emplace().problem = "is a netCDF dimension, which holds no values";
  field->name = name;
  return field;
}

Catalogue read_plain(const File& file, const GivenGeometry& /*geometry*/) {
  Catalogue contents;
  std::set<std::string> dimensions;
  const std::vector<Object> objects = objects_of(file);
  for (const auto& [path, kind] : objects) {
    if (kind == Object::Kind::dataset && is_bare_dimension(file, path)) dimensions.insert(path);
  }
  for (const auto& [path, kind] : objects) {
    if (kind == Object::Kind::external_link) contents.external_links.push_back(path);
    if (kind == Object::Kind::dataset && !dimensions.contains(path))
      contents.names.push_back(dimensions.contains(variable_name(path)) ? variable_name(path) : path);
  }
  contents.look_up = [&file](const std::string& name) { return look_up(file, name); };
  contents.is_applied = is_packing_attribute;
  return contents;
}

}  // namespace

void make_array(Field& field, const Shape& sizes) {
  field.sizes = sizes;
  field.ghosts.assign(sizes.size(), 0);
  field.grid = std::make_shared<Grid>(Grid::of_array(sizes));
  field.place(field.ghosts, -1, 0);
}

std::optional<Field> plain_field(const File& file, const std::string& path) {
  if (!file.has(path) || kind_of(file, path) != Object::Kind::dataset) return std::nullopt;
  auto [field, dataset] = open_field(file, path, path);
  if (!dataset) return field;
  make_array(field, dataset->shape());
  try {
    if (field.is_reducible()) read_packing(*dataset, field);
  } catch (const Error& error) {
    field.failure = path + " cannot be unpacked: " + cause_of(error, file);
  }
  return field;
}

const Format plain_format{"plain HDF5", [](const File& /*file*/) { return true; }, read_plain};

}  // namespace blockfold::formats::detail
