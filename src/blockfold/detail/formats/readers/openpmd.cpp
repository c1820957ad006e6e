#include <algorithm>
#include <limits>

#include <blockfold/core/error.hpp>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/netcdf.hpp>
#include <blockfold/detail/formats/readers/objects.hpp>
#include <blockfold/detail/formats/readers/plain.hpp>
#include <blockfold/detail/formats/stream/dataset.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

// openPMD: each component of a record is a plain array, in SI units, which goes by its path.

namespace blockfold::formats::detail {
namespace {

bool is_openpmd(const File& file) { return file.has_attribute("/", "openPMD"); }

/// An array whose cells all have the value of an attribute.
class ConstantCells final : public StoredCells {
 public:
  ConstantCells(const File& file, const std::string& path, const Shape& sizes) {
    const Stored value = Stored::attribute(file, path, "value");
    if (cells_in(value.shape()) != 1) value.refuse("must be one number");
    check_declared_size(value, sizes, static_cast<double>(file.bytes()));
    element_ = value.element()->kind == NumberType::Kind::boolean ? *value.element() : widened(value);
    value_.resize(element_.bytes);
    file.check(H5Aread(value.id(), memory_type(element_), value_.data()), "read " + path);
  }

  NumberType element() const override { return element_; }

  void read(const Slab& slab, std::byte* cells, Scratch& /*scratch*/) const override {
    for (std::int64_t left = cells_in(slab.count); left > 0; --left)
      cells = std::ranges::copy(value_, cells).out;
  }

 private:
  NumberType element_;
  std::vector<std::byte> value_;
};

/// A group that stands for an array of one value.
std::optional<Field> constant_field(const File& file, const std::string& path) {
  if (!file.has(path) || kind_of(file, path) != Object::Kind::group || !file.has_attribute(path, "value"))
    return std::nullopt;
  const Stored value = Stored::attribute(file, path, "value");
  Field field = field_in(value, path, path);
  if (!field.is_reducible()) return field;
  const Stored shape = Stored::attribute(file, path, "shape");
  const Shape sizes = shape.all<std::int64_t>();
  const auto is_negative = [](std::int64_t extent) { return extent < 0; };
  if (sizes.size() > H5S_MAX_RANK || std::ranges::any_of(sizes, is_negative))
    shape.refuse("is not the shape of an array");
  make_array(field, sizes);
  field.is_constant = true;
  field.open_cells = [&file, path, sizes] { return std::make_shared<ConstantCells>(file, path, sizes); };
  return field;
}

std::optional<Field> component_at(const File& file, const std::string& path) {
  try {
    std::optional<Field> field = plain_field(file, path);
    if (!field) field = constant_field(file, path);
    if (!field || !field->is_reducible()) return field;
    const double unit = optional_attribute<double>(file, path, "unitSI").value_or(1);
    if (unit == 1) return field;
    Packing& packing = field->packing;
    packing.scale = packing.scale.value_or(1) * unit;
    if (packing.offset) *packing.offset *= unit;
    packing.epsilon = std::max(packing.epsilon, Precision().epsilon());
    return field;
  } catch (const Error& error) {
    return failed_field(file, path, path, error);
  }
}

/// Whether its first axis counts azimuthal modes, and not cells.
bool has_modes(const File& file, const Field& field) {
  if (!field.is_reducible() || field.sizes.size() != 3 || field.sizes[0] < 2) return false;
  const std::string record = field.dataset.substr(0, field.dataset.rfind('/'));
  const std::string& owner = file.has_attribute(field.dataset, "geometry") ? field.dataset : record;
  return optional_attribute<std::string>(file, owner, "geometry") == "thetaMode";
}

/// Mode 0 is real, and each of the others has a real and then an imaginary part.
void add_modes(const File& file, const Field& whole, Catalogue& contents) {
  if (whole.sizes[0] > 1 << 12)
    file.refuse(whole.name + " has " + std::to_string(whole.sizes[0]) +
                " parts of modes, and the limit is 4096");
  for (std::int64_t part = 0; part < whole.sizes[0]; ++part) {
    Field field = whole;
    field.name += "_m" + std::to_string((part + 1) / 2) +
                  (part == 0       ? ""
                   : part % 2 == 1 ? "_real"
                                   : "_imag");
    make_array(field, {whole.sizes[1], whole.sizes[2]});
    field.place({part, 0, 0}, -1, 1);
    contents.add(std::move(field));
  }
}

/// Only a file with one iteration has a time and a step.
void read_clock(const File& file, Catalogue& contents) {
  const std::vector<std::string> iterations =
      file.has("data") ? file.links("data") : std::vector<std::string>();
  if (iterations.size() != 1) return;
  const std::string path = "data/" + iterations[0];
  contents.time = optional_attribute<double>(file, path, "time");
  if (contents.time) *contents.time *= optional_attribute<double>(file, path, "timeUnitSI").value_or(1);
  char* end = nullptr;
  if (const std::int64_t step = std::strtoll(iterations[0].c_str(), &end, 10); *end == 0)
    contents.step = step;
}

Catalogue read_openpmd(const File& file, const GivenGeometry& /*geometry*/) {
  Catalogue contents;
  read_clock(file, contents);
  for (const auto& [path, kind] : objects_of(file)) {
    if (kind == Object::Kind::external_link) {
      contents.external_links.push_back(path);
    } else if (const std::optional<Field> field = component_at(file, path)) {
      has_modes(file, *field) ? add_modes(file, *field, contents) : contents.add(*field);
    }
  }
  contents.look_up = [&file](const std::string& path) {
    std::optional<Field> field = component_at(file, path);
    if (field && has_modes(file, *field))
      field->problem = "holds several azimuthal modes, which are the fields " + path + "_m0 and so on";
    return field;
  };
  contents.is_applied = [](const std::string& name) {
    return is_packing_attribute(name) || name == "unitSI" || name == "value" || name == "shape";
  };
  return contents;
}

}  // namespace

const Format openpmd_format{"openPMD", is_openpmd, read_openpmd};

}  // namespace blockfold::formats::detail
