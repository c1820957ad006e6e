#include <blockfold/detail/formats/readers/format.hpp>

#if BLOCKFOLD_HAS_NETCDF
#include <algorithm>
#include <memory>
#include <utility>

#include <blockfold/core/error.hpp>

#include <blockfold/detail/formats/raw/numbers.hpp>
#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/netcdf/grids.hpp>
#include <blockfold/detail/formats/readers/netcdf/library.hpp>
#include <blockfold/detail/formats/readers/plain.hpp>

// netCDF of every kind. The library reads all of a classic file. The fields of netCDF-4 are those of a plain
// HDF5 file, whose cells many threads can read, and the library only says how they belong together.

namespace blockfold::formats::detail {
namespace {

using netcdf::Library;

bool is_classic_netcdf(const Path& path) {
  return path.starts_with("CDF\x01") || path.starts_with("CDF\x02") || path.starts_with("CDF\x05");
}

/// Versions before 4.4.1 leave no mark on the root.
bool is_netcdf4(const File& file) {
  if (file.has_attribute("/", "_NCProperties") || file.has_attribute("/", "_nc3_strict")) return true;
  const bool has_conventions = file.has_attribute("/", "Conventions");
  return std::ranges::any_of(file.links("/"), [&](const std::string& name) {
    H5L_info_t link{};
    const auto has = [&](const char* mark) {
      return H5Aexists_by_name(file.id(), name.c_str(), mark, H5P_DEFAULT) > 0;
    };
    return H5Lget_info(file.id(), name.c_str(), &link, H5P_DEFAULT) >= 0 && link.type == H5L_TYPE_HARD &&
           (has("_Netcdf4Dimid") || (has_conventions && has("DIMENSION_LIST")));
  });
}

void refuse_geometry(const Path& path, const GivenGeometry& geometry) {
  if (geometry) path.refuse("has coordinates of its own, which OpenOptions::geometry cannot change");
}

Field classic_field(const std::shared_ptr<const Library>& library, const netcdf::Variable& variable) {
  Field field;
  field.name = field.dataset = variable.path;
  make_array(field, library->shape_of(variable));
  if (!variable.type) {
    field.problem = "is not numeric";
    return field;
  }
  field.type = variable.type->name();
  field.precision = Encoding{*variable.type}.precision();
  field.open_cells = [library, &variable] { return library->cells_of(variable); };
  try {
    read_packing([&](const char* name) { return library->attribute(variable, name); }, *variable.type,
                 [](const StoredNumber& /*fill*/) { return true; }, field);
  } catch (const Error& error) {
    field.failure = field.name + " cannot be unpacked: " + cause_of(error, library->path().name());
  }
  return field;
}

void add_numeric_attributes(const Library& library, const netcdf::Variable& owner, Catalogue& contents) {
  for (const std::string& name : library.attributes_of(owner)) {
    if (owner.type && is_packing_attribute(name)) continue;
    std::optional<AttributeValue> value = library.attribute(owner, name.c_str());
    if (value && value->type) contents.attributes[{owner.path, name}] = std::move(value->numbers);
  }
}

Catalogue read_classic_netcdf(const Path& path, const GivenGeometry& geometry) {
  refuse_geometry(path, geometry);
  const auto library = std::make_shared<const Library>(path, true);
  Catalogue contents;
  add_numeric_attributes(*library, library->root(), contents);
  for (const netcdf::Variable& variable : library->variables()) {
    if (variable.path.empty() || contents.fields.contains(variable.path))
      path.refuse("has a damaged header: each variable needs a name of its own");
    contents.add(classic_field(library, variable));
    add_numeric_attributes(*library, variable, contents);
  }
  netcdf::add_grids(library, contents);
  return contents;
}

Catalogue read_netcdf4(const File& file, const GivenGeometry& geometry) {
  const Path path(file.name());
  refuse_geometry(path, geometry);
  Catalogue arrays = plain_format.read(file, geometry);
  for (const std::string& name : arrays.names) {
    if (std::optional<Field> field = arrays.look_up(name)) arrays.fields[name] = std::move(*field);
  }
  try {
    // The library would follow them.
    if (!arrays.external_links.empty()) path.refuse("has links to other files");
    Catalogue contents = arrays;
    netcdf::add_grids(std::make_shared<const Library>(path, false), contents);
    return contents;
  } catch (const Error& error) {
    arrays.remarks.push_back("is read as plain HDF5, with no coordinates, because as netCDF it " +
                             cause_of(error, file));
    return arrays;
  }
}

}  // namespace

const Format netcdf_format{"netCDF", is_netcdf4, read_netcdf4, is_classic_netcdf, read_classic_netcdf};

}  // namespace blockfold::formats::detail
#else
// It recognises nothing, so netCDF-4 is plain HDF5, and a classic file is a foreign one.
const blockfold::formats::detail::Format blockfold::formats::detail::netcdf_format{"netCDF"};
#endif
