#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <utility>

#include <blockfold/detail/formats/readers/hdf5_metadata.hpp>
#include <blockfold/detail/formats/readers/objects.hpp>
#include <blockfold/detail/formats/readers/patches.hpp>
#include <blockfold/detail/formats/stream/flat_blocks.hpp>
#include <blockfold/detail/formats/stream/limits.hpp>

// Chombo's HDF5, which PLUTO and AMReX also write: a group for each level, with its boxes and a flat dataset
// of their values.

namespace blockfold::formats::detail {
namespace {

bool is_chombo(const File& file) { return file.has("Chombo_global"); }

std::string group_of(std::size_t level) { return "level_" + std::to_string(level); }

std::string values_of(std::size_t level, std::int64_t number) {
  return group_of(level) + "/data:datatype=" + std::to_string(number);
}

std::int64_t count_in(const File& file, const std::string& object, const char* name, std::int64_t most) {
  const Stored stored = Stored::attribute(file, object, name);
  const auto count = stored.one<std::int64_t>();
  if (count < 1 || count > most)
    stored.refuse("is " + std::to_string(count) + ", and must be from 1 to " + std::to_string(most));
  return count;
}

/// Of records whose members are named PREFIXi, PREFIXj and PREFIXk.
std::vector<layout::Point> points_in(const Stored& stored, const std::string& prefix, int rank) {
  std::vector<layout::Point> points;
  for (int axis = 0; axis < rank; ++axis) {
    const auto indices = stored.all<std::int64_t>((prefix + "ijk"[axis]).c_str());
    points.resize(indices.size());
    for (std::size_t point = 0; point < points.size(); ++point) {
      if (indices[point] < -most_patch_index || indices[point] > most_patch_index)
        stored.refuse("has " + std::to_string(indices[point]) + ", and the limit is 2^40");
      points[point][layout::axes - 1 - axis] = indices[point];
    }
  }
  return points;
}

std::vector<layout::Region> boxes_in(const Stored& stored, int rank) {
  // Records that were never written take no room, so a small file could declare millions.
  if (cells_in(stored.shape()) > stored.file().bytes() / 16)
    stored.refuse("is declared as " + hdf5::describe(stored.shape()) +
                  ", but the file is too short for so many");
  if (H5Tget_nmembers(stored.type()) != 2 * rank)
    stored.refuse("does not hold boxes of " + std::to_string(rank) + " dimensions");
  const std::vector<layout::Point> lower = points_in(stored, "lo_", rank);
  const std::vector<layout::Point> upper = points_in(stored, "hi_", rank);
  std::vector<layout::Region> boxes;
  for (std::size_t box = 0; box < lower.size(); ++box) {
    boxes.push_back(layout::Region{lower[box], upper[box]}.grown({}, {1, 1, 1}));
    if (boxes.back().empty())
      stored.refuse("has the box " + describe_box(boxes.back(), rank) + ", which has no cells");
  }
  return boxes;
}

Stored one_record(const File& file, const std::string& object, const char* name) {
  Stored stored = Stored::attribute(file, object, name);
  if (cells_in(stored.shape()) != 1) stored.refuse("must be one record");
  return stored;
}

/// AMReX writes an array, and Chombo a record.
std::optional<Lengths> lengths_in(const File& file, const std::string& object, const char* name, int rank) {
  if (!file.has_attribute(object, name)) return std::nullopt;
  const Stored stored = Stored::attribute(file, object, name);
  Lengths lengths{};
  for (int axis = 0; axis < rank; ++axis) {
    lengths[layout::axes - 1 - axis] =
        H5Tget_class(stored.type()) == H5T_COMPOUND
            ? one_record(file, object, name).all<double>(std::string(1, "xyz"[axis]).c_str())[0]
            : stored.exactly<double>(rank)[axis];
  }
  return lengths;
}

/// Early versions of PLUTO give only the corner of the domain.
bool names_its_grid(const File& file) {
  return file.has_attribute("level_0", "geometry") || file.has_attribute("level_0", "logr");
}

bool is_pluto(const File& file) { return names_its_grid(file) || file.has_attribute("level_0", "domBeg1"); }

Lengths widths_in(const File& file, const std::string& group, int rank) {
  for (const char* const name : {"Vec_dx", "vec_dx"}) {
    if (const std::optional<Lengths> widths = lengths_in(file, group, name, rank)) return *widths;
  }
  Lengths widths = lengths_in(file, "/", "aspect_ratio", rank).value_or(Lengths{1, 1, 1});
  for (int axis = 2; axis <= rank && names_its_grid(file); ++axis)
    widths[layout::axes - axis] =
        Stored::attribute(file, group, "g_x" + std::to_string(axis) + "stretch").one<double>();
  const auto width = Stored::attribute(file, group, "dx").one<double>();
  for (double& each : widths) each *= width;
  return widths;
}

PatchLevel level_in(const File& file, const std::string& group, int rank) {
  if (!file.has(group)) file.refuse("has no group " + group);
  PatchLevel level{boxes_in(one_record(file, group, "prob_domain"), rank)[0],
                   boxes_in(Stored::dataset(file, group + "/boxes"), rank), widths_in(file, group, rank)};
  if (file.has_attribute(group, "ref_ratio")) {
    if (const Stored ratio = Stored::attribute(file, group, "ref_ratio"); ratio.element())
      level.ratio = ratio.one<std::int64_t>();
  }
  return level;
}

void read_pluto_metric(const File& file, Patches& patches) {
  const auto number = Stored::attribute(file, "level_0", "geometry").one<std::int64_t>();
  patches.metric = number == 1                       ? Metric{"cartesian", Geometry::cartesian}
                   : number == 2 && patches.rank < 3 ? Metric{"cylindrical", Geometry::cylindrical_rz}
                   : number == 3                     ? Metric{"polar", Geometry::cylindrical}
                   : number == 4 ? Metric{"spherical", Geometry::spherical}
                                 : Metric{"system " + std::to_string(number), std::nullopt};
  patches.metric.is_logarithmic = Stored::attribute(file, "level_0", "logr").one<std::int64_t>() != 0;
  if (patches.metric.is_logarithmic && number != 3 && number != 4)
    patches.doubt = "it has logr, which PLUTO defines only for polar and spherical coordinates";
}

/// VisIt moves a mesh by a formula in its file, or by the coordinates in a file beside it.
bool is_mapped(const File& file) {
  const auto has_formula = [&](const char* name) { return file.has_attribute("Expressions", name); };
  return (file.has("Expressions") && (has_formula("vector Displacement") || has_formula("scalar R"))) ||
         Path(std::filesystem::path(file.name()).replace_extension(".map.hdf5")).is_file();
}

void read_coordinates(const File& file, Patches& patches) {
  if (has_most(file, "level_0", {"Vec_dx", "prob_lo", "prob_hi"})) {
    patches.set_amrex_metric(Stored::attribute(file, "/", "coordinate_system").one<std::int64_t>());
    for (const auto& [name, corner] : {std::pair("prob_lo", &patches.lower), {"prob_hi", &patches.upper}})
      std::ranges::copy(Stored::attribute(file, "level_0", name).exactly<double>(patches.rank),
                        corner->rbegin());
    return;
  }
  Lengths origin{};
  if (is_pluto(file)) {
    if (names_its_grid(file)) read_pluto_metric(file, patches);
    for (int axis = 1; axis <= patches.rank; ++axis)
      origin[layout::axes - axis] =
          Stored::attribute(file, "level_0", "domBeg" + std::to_string(axis)).one<double>();
  } else {
    if (!is_mapped(file)) patches.metric = {"cartesian", Geometry::cartesian};
    for (const char* const name : {"origin", "prob_lo"})
      origin = lengths_in(file, "/", name, patches.rank).value_or(origin);
  }
  const PatchLevel& root = patches.levels[0];
  for (int axis = patches.first_axis(); axis < layout::axes; ++axis) {
    const auto face = [&](std::int64_t index) {
      const double distance = static_cast<double>(index) * root.widths[axis];
      return patches.metric.is_logarithmic && axis == layout::axes - 1 ? origin[axis] * std::exp(distance)
                                                                       : origin[axis] + distance;
    };
    patches.lower[axis] = face(root.domain.begin[axis]);
    patches.upper[axis] = face(root.domain.end[axis]);
  }
}

void check_centred(const File& file, const std::string& group, int rank) {
  const auto is_nodal = [](const layout::Point& type) { return type != layout::Point{}; };
  const std::string types = group + "/boxcenter";
  if (optional_attribute<std::int64_t>(file, "/", "data_centering") == 7 ||
      (file.has(types) && std::ranges::any_of(points_in(Stored::dataset(file, types), "", rank), is_nodal)))
    file.refuse("has values on nodes or faces, and blockfold reads only those at the centres of cells");
}

layout::Point ghosts_in(const File& file, const std::string& group, int rank) {
  // The attributes "ghost" and "ngrow" are of the run's memory, and not of the file.
  const std::string object = group + "/data_attributes";
  if (!file.has(object) || !file.has_attribute(object, "outputGhost")) return {};
  const Stored stored = one_record(file, object, "outputGhost");
  const layout::Point ghosts = points_in(stored, "intvect", rank)[0];
  if (std::ranges::min(ghosts) < 0) stored.refuse("is negative");
  return ghosts;
}

/// Adds a level's blocks, each with `components` in a dataset, and returns how long that is.
std::int64_t add_blocks(const File& file, const Patches& patches, std::size_t level, FlatBlock block,
                        std::int64_t components, std::vector<FlatBlock>& blocks) {
  const std::vector<layout::Region>& boxes = patches.levels[level].boxes;
  const Stored stored = Stored::dataset(file, group_of(level) + "/data:offsets=0");
  const auto offsets = stored.expect({std::ssize(boxes) + 1}).all<std::int64_t>();
  if (offsets[0] != 0) stored.refuse("does not begin at 0");
  for (std::size_t number = 0; number < boxes.size(); ++number) {
    const std::int64_t values = cells_in({cells_with_ghosts(boxes[number], block.ghosts), components});
    if (offsets[number + 1] < offsets[number] || offsets[number + 1] - offsets[number] != values ||
        offsets[number + 1] > std::int64_t{1} << 60) {
      stored.refuse("has " + std::to_string(offsets[number]) + " to " + std::to_string(offsets[number + 1]) +
                    " for the box " + describe_box(boxes[number], patches.rank) + ", which needs " +
                    std::to_string(values) + " values");
    }
    block.offset = offsets[number];
    for (int axis = 0; axis < layout::axes; ++axis) block.sizes[axis] = boxes[number].extent(axis);
    blocks.push_back(block);
  }
  return offsets.back();
}

/// The datasets of the levels that have boxes, for one component or for all.
struct FlatValues {
  std::vector<std::string> datasets;
  std::optional<Stored> first;

  void add(const File& file, const std::string& path, std::int64_t length) {
    Stored stored = Stored::dataset(file, path);
    check_shape(stored, {length});
    check_declared_size(stored, stored.shape(), static_cast<double>(file.bytes()));
    H5D_space_status_t status{};
    if (H5Dget_space_status(stored.id(), &status) >= 0 && status == H5D_SPACE_STATUS_NOT_ALLOCATED)
      stored.refuse("was never written");
    if (first && H5Tequal(first->type(), stored.type()) <= 0)
      stored.refuse("has another type than " + datasets[0]);
    if (!first) first = std::move(stored);
    datasets.push_back(path);
  }
};

Patches patches_in(const File& file) {
  Patches patches;
  patches.bytes = file.bytes();
  patches.rank = static_cast<int>(count_in(file, "Chombo_global", "SpaceDim", layout::axes));
  patches.names.resize(count_in(file, "/", "num_components", most_patch_components));
  for (std::size_t number = 0; number < patches.names.size(); ++number)
    patches.names[number] =
        Stored::attribute(file, "/", "component_" + std::to_string(number)).one<std::string>();
  patches.levels.resize(count_in(file, "/", "num_levels", most_patch_levels));
  for (std::size_t level = 0; level < patches.levels.size(); ++level) {
    patches.levels[level] = level_in(file, group_of(level), patches.rank);
    check_centred(file, group_of(level), patches.rank);
  }
  if (const std::string next = group_of(patches.levels.size());
      file.has(next + "/boxes") && cells_in(Stored::dataset(file, next + "/boxes").shape()) > 0)
    file.refuse("has boxes in " + next + ", which is beyond its num_levels");
  read_coordinates(file, patches);
  return patches;
}

/// HDF5 would follow such a path anywhere, and none of these codes writes one.
void refuse_other_files(const File& file) {
  for (const auto& [path, kind] : objects_of(file)) {
    bool leads_out = kind == Object::Kind::external_link;
    // One that cannot be opened is for its reader to report.
    if (const auto dataset =
            kind == Object::Kind::dataset ? open_field(file, path, path).second : std::nullopt) {
      const hdf5::Handle properties(H5Dget_create_plist(dataset->id()));
      leads_out = H5Pget_layout(properties) == H5D_VIRTUAL || H5Pget_external_count(properties) > 0;
    }
    if (leads_out) file.refuse("keeps " + path + " in another file, which is not opened");
  }
}

Catalogue read_chombo(const File& file, const GivenGeometry& geometry) {
  refuse_other_files(file);
  const Patches patches = patches_in(file);
  Catalogue contents;
  contents.time = optional_attribute<double>(file, file.has_attribute("/", "time") ? "/" : "level_0", "time");
  contents.step = optional_attribute<std::int64_t>(file, "/", "iteration");
  if (!contents.step) contents.step = optional_attribute<std::int64_t>(file, "level_0", "steps");

  // AMReX can write a dataset for each component. Chombo's own further datasets have their own offsets.
  const std::int64_t components = std::ssize(patches.names);
  const bool is_split = file.has(values_of(0, 1)) && !file.has("level_0/data:offsets=1");
  std::vector<FlatValues> values(is_split ? components : 1);
  const auto blocks = std::make_shared<std::vector<FlatBlock>>();
  Shape widest(patches.rank);
  for (std::size_t level = 0; level < patches.levels.size(); ++level) {
    const std::string group = group_of(level);
    for (const char* const name : {"/boxes", "/boxcenter", "/Processors", "/data:offsets=0"})
      contents.bookkeeping.push_back(group + name);
    for (std::int64_t number = 0; number < std::ssize(values); ++number)
      contents.bookkeeping.push_back(values_of(level, number));
    if (patches.levels[level].boxes.empty()) continue;
    const FlatBlock like{.dataset = static_cast<int>(values[0].datasets.size()),
                         .ghosts = ghosts_in(file, group, patches.rank)};
    const std::int64_t length = add_blocks(file, patches, level, like, is_split ? 1 : components, *blocks);
    for (std::int64_t number = 0; number < std::ssize(values); ++number)
      values[number].add(file, values_of(level, number), length);
    for (int axis = 0; axis < patches.rank; ++axis)
      widest[axis] = std::max(widest[axis], like.ghosts[patches.first_axis() + axis]);
  }

  const Field model = lay_out(patches, geometry, Path(file.name()), contents);
  for (std::int64_t component = 0; component < components; ++component) {
    const FlatValues& own = values[is_split ? component : 0];
    Field field = field_in(own.first.value(), own.datasets[0], patches.names[component]);
    field.lie_like(model);
    Shape origin(patches.rank + 2);
    origin[0] = is_split ? 0 : component;
    field.place(std::move(origin), 1, 2);
    field.ghosts = widest;
    field.open_cells = [&file, datasets = own.datasets, blocks] {
      return std::make_shared<FlatBlocks>(file, datasets, blocks);
    };
    contents.add(std::move(field));
  }
  return contents;
}

}  // namespace

const Format chombo_format{"Chombo", is_chombo, read_chombo};

}  // namespace blockfold::formats::detail
