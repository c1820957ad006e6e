#include <blockfold/detail/formats/readers/parthenon_metric.hpp>

#include <sstream>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>

namespace blockfold::formats::detail {
namespace {

using blockfold::Geometry;

std::optional<std::string> text_of(const File& file, const char* group, const char* name) {
  return file.has(group) ? optional_attribute<std::string>(file, group, name) : std::nullopt;
}

/// From the input deck, which has lines of "<section>" and of "key = value # comment".
std::optional<std::string> input_of(const File& file, const std::string& section, const std::string& key) {
  std::istringstream lines(text_of(file, "Input", "File").value_or(""));
  bool is_inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('<')) is_inside = line.starts_with('<' + section + '>');
    const std::size_t equals = line.find('=');
    if (!is_inside || equals == std::string::npos) continue;
    std::string name;
    std::string value;
    std::istringstream(line.substr(0, equals)) >> name;
    std::istringstream(line.substr(equals + 1)) >> value;
    if (name == key) return value.substr(0, value.find('#'));
  }
  return std::nullopt;
}

Metric artemis_metric(const File& file, const std::string& name) {
  Metric metric{name, {}, input_of(file, "artemis", "radial_spacing") == "logarithmic"};
  if (name == "cartesian") metric.geometry = Geometry::cartesian;
  if (name == "cylindrical") metric.geometry = Geometry::cylindrical;
  if (name == "axisymmetric") metric.geometry = Geometry::cylindrical_rz;
  if (name == "spherical") metric.geometry = Geometry::spherical;
  return metric;
}

Metric cartesian_if(bool is_flat, const std::string& name) {
  return {name, is_flat ? std::optional(Geometry::cartesian) : std::nullopt};
}

}  // namespace

Metric parthenon_metric(const File& file) {
  if (const auto name = text_of(file, "Params", "artemis/coord_sys")) return artemis_metric(file, *name);
  // Phoebus and KHARMA are relativistic, and some of their variables hold the metric already.
  if (const auto name = text_of(file, "Params", "geometry/geometry_name"))
    return cartesian_if(*name == "Minkowski", *name);
  if (const auto base = input_of(file, "coordinates", "base")) {
    const std::string transform = input_of(file, "coordinates", "transform").value_or("null");
    const bool is_native = transform == "null" || transform == "none";
    return cartesian_if(is_native && (*base == "cartesian_minkowski" || *base == "minkowski"),
                        is_native ? *base : *base + " with " + transform);
  }
  const std::string name = text_of(file, "Info", "Coordinates").value_or("");
  if (name == "UniformCylindrical") return {name, Geometry::cylindrical_rz};
  if (name == "UniformSpherical") return {name, Geometry::spherical};
  return cartesian_if(name == "UniformCartesian", name);
}

bool ignores_unused_angles(const File& file) {
  return text_of(file, "Params", "artemis/coord_sys") == "spherical";
}

}  // namespace blockfold::formats::detail
