#include <blockfold/detail/io/mesh_group.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/hdf5/stored.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::detail {
namespace {

using hdf5::Stored;
using Integers = std::vector<std::int64_t>;

constexpr std::array<const char*, 4> geometry_names{"cartesian", "cylindrical", "cylindrical_rz",
                                                    "spherical"};

constexpr std::int64_t most_projected_cells = 1 << 16;

std::string path_of(const char* name, const StoredMesh& mesh, int axis) {
  return std::string("mesh/") + name + std::to_string(axis - mesh.first_axis());
}

bool has_own_faces(const StoredMesh& mesh, int block, int axis) {
  return !mesh.faces.empty() && !mesh.faces[block][axis].empty();
}

/// Every face that the mesh can ask an uneven axis for: its share of the cells, and its coordinate.
std::vector<double> spacing_of(const StoredMesh& mesh, int axis) {
  const Axis& along = mesh.domain.along[axis];
  std::set<std::array<std::int64_t, 3>> runs{{0, 0, 0}, {0, along.cells(), along.cells()}};
  for (const auto& [box, level] : mesh.blocks) {
    const std::int64_t all = along.cells(level);
    runs.insert({{level, box.begin[axis], box.end[axis]}, {level, 0, 0}, {level, all, all}});
  }
  // A projection shares coarse cells among finer ones, whose faces no block has.
  int finest = 0;
  for (const layout::Block& block : mesh.blocks) finest = std::max(finest, block.level);
  int projected = 0;
  while (projected < finest + 2 && along.cells(projected) <= most_projected_cells / along.refinement())
    ++projected;
  if (projected > 0 || along.is_listed()) runs.insert({{projected, 0, along.cells(projected)}});
  std::map<double, double> faces;
  for (const auto& [level, begin, end] : runs) {
    const std::int64_t all = along.cells(static_cast<int>(level));
    constexpr std::int64_t reach = layout::measured_ghosts + 1;
    for (std::int64_t index = std::max<std::int64_t>(begin - reach, 0); index <= std::min(end + reach, all);
         ++index)
      faces[static_cast<double>(index) / static_cast<double>(all)] =
          along.face(index, static_cast<int>(level));
  }
  std::vector<double> table;
  for (const auto& [share, coordinate] : faces) table.insert(table.end(), {share, coordinate});
  return table;
}

/// What a file says of an axis that is not even. The ratio is 0 unless it is geometric.
struct UnevenAxis {
  std::int64_t cells;
  double lower;
  double upper;
  double ratio;
  bool is_listed;
};

/// Each is a share of the cells, and a coordinate.
using StoredFaces = std::vector<std::pair<double, double>>;

/// A rule gives the faces of every level. Another libm may round them otherwise, and then there is none.
std::optional<Axis> axis_by_rule(const UnevenAxis& axis, int refinement, const StoredFaces& faces) {
  const auto share = [](std::int64_t index, std::int64_t all) {
    return static_cast<double>(index) / static_cast<double>(all);
  };
  try {
    if (!axis.is_listed && axis.ratio == 0) return std::nullopt;
    std::vector<double> listed;
    for (const auto& [at, coordinate] : faces) {
      if (at == share(std::ssize(listed), axis.cells)) listed.push_back(coordinate);
    }
    const Axis rule = (axis.is_listed ? Axis::listed(listed)
                                      : Axis::geometric(axis.cells, axis.lower, axis.upper, axis.ratio))
                          .refined_by(refinement);
    const auto gives = [&](const std::pair<double, double>& face) {
      // The face is on the first level that has its share. `cells` throws if none has.
      for (int level = 0; level == 0 || refinement > 1; ++level) {
        const std::int64_t index = std::llround(face.first * static_cast<double>(rule.cells(level)));
        if (share(index, rule.cells(level)) == face.first) return rule.face(index, level) == face.second;
      }
      return false;
    };
    return rule.cells() == axis.cells && std::ranges::all_of(faces, gives) ? std::optional(rule)
                                                                           : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Axis read_uneven_axis(const Stored& stored, const UnevenAxis& axis, int refinement) {
  const std::int64_t rows = std::max<std::int64_t>(hdf5::cells_in(stored.shape()) / 2, 2);
  const std::vector<double> table = stored.expect({rows, 2}).all<double>();
  StoredFaces faces;
  for (std::size_t at = 0; at < table.size(); at += 2) {
    if (at > 0 && !(table[at - 2] < table[at])) stored.refuse("does not increase");
    faces.emplace_back(table[at], table[at + 1]);
  }
  if (faces.front() != std::pair(0.0, axis.lower) || faces.back() != std::pair(1.0, axis.upper))
    stored.refuse("does not span its axis");
  if (const std::optional<Axis> rule = axis_by_rule(axis, refinement, faces)) return *rule;
  return Axis::mapped(axis.cells, [known = std::move(faces)](double share) {
    const auto above = std::ranges::lower_bound(known, share, {}, &std::pair<double, double>::first);
    if (above->first == share) return above->second;
    const auto below = above - 1;
    return below->second +
           (above->second - below->second) * (share - below->first) / (above->first - below->first);
  });
}

void write_domain(hdf5::OutputFile& file, const StoredMesh& mesh) {
  const auto add = [&](const char* name, const auto& property) {
    std::vector<decltype(property(Axis()))> values;
    for (int axis = mesh.first_axis(); axis < layout::axes; ++axis)
      values.push_back(property(mesh.domain.along[axis]));
    file.add_attribute("mesh", name, values);
  };
  file.add_attribute("mesh", "geometry", name_of(mesh.domain.geometry));
  add("cells", [](const Axis& along) { return along.cells(); });
  add("lower", [](const Axis& along) { return along.face(0); });
  add("upper", [](const Axis& along) { return along.face(along.cells()); });
  add("periodic", [](const Axis& along) { return along.is_periodic() ? 1 : 0; });
  add("refinement", [&](const Axis& along) {
    for (const layout::Block& block : mesh.blocks) {
      for (int level = 1; level < block.level; ++level) {
        if (along.refinement(level) != along.refinement())
          file.refuse("a snapshot cannot hold a mesh whose refinement differs by level");
      }
    }
    return along.refinement();
  });
  add("even", [](const Axis& along) { return along.is_even() ? 1 : 0; });
  add("ratio", [](const Axis& along) { return along.ratio(); });
  add("listed", [](const Axis& along) { return along.is_listed() ? 1 : 0; });
  for (int axis = mesh.first_axis(); axis < layout::axes; ++axis) {
    if (mesh.domain.along[axis].is_even()) continue;
    const std::vector<double> table = spacing_of(mesh, axis);
    file.add_table(path_of("spacing", mesh, axis), {std::ssize(table) / 2, 2}, table);
  }
}

void read_domain(const hdf5::File& file, StoredMesh& mesh) {
  const auto attribute = [&](const char* name) { return Stored::attribute(file, "mesh", name); };
  const Integers cells = attribute("cells").all<std::int64_t>();
  const auto rank = std::ssize(cells);
  if (rank < 1 || rank > layout::axes)
    attribute("cells").refuse("must have 1 to 3 values, not " + std::to_string(rank));
  const auto name = attribute("geometry").one<std::string>();
  const auto* const geometry = std::ranges::find(geometry_names, name);
  if (geometry == geometry_names.end()) file.refuse("has the unknown geometry " + name);
  mesh.domain.rank = static_cast<int>(rank);
  mesh.domain.geometry = static_cast<Geometry>(geometry - geometry_names.begin());

  const auto lower = attribute("lower").exactly<double>(rank);
  const auto upper = attribute("upper").exactly<double>(rank);
  const Integers periodic = attribute("periodic").exactly<std::int64_t>(rank);
  const Integers refinement = attribute("refinement").exactly<std::int64_t>(rank);
  const Integers even = attribute("even").exactly<std::int64_t>(rank);
  const bool has_rules = file.has_attribute("mesh", "ratio");
  const auto ratio = has_rules ? attribute("ratio").exactly<double>(rank) : std::vector<double>(rank);
  const Integers listed = has_rules ? attribute("listed").exactly<std::int64_t>(rank) : Integers(rank);
  for (int index = 0; index < rank; ++index) {
    const int axis = mesh.first_axis() + index;
    if (!std::in_range<int>(refinement[index])) attribute("refinement").refuse("is out of range");
    const Axis along =
        even[index] != 0
            ? Axis(cells[index], lower[index], upper[index])
            : read_uneven_axis(Stored::dataset(file, path_of("spacing", mesh, axis)),
                               {cells[index], lower[index], upper[index], ratio[index], listed[index] != 0},
                               static_cast<int>(refinement[index]));
    mesh.domain.along[axis] =
        along.periodic(periodic[index] != 0).refined_by(static_cast<int>(refinement[index]));
  }
}

void read_blocks(const hdf5::File& file, StoredMesh& mesh) {
  const Integers levels = Stored::dataset(file, "mesh/level").all<std::int64_t>();
  const hdf5::Shape shape{std::ssize(levels), mesh.domain.rank};
  const Integers begins = Stored::dataset(file, "mesh/begin").expect(shape).all<std::int64_t>();
  const Integers ends = Stored::dataset(file, "mesh/end").expect(shape).all<std::int64_t>();
  mesh.blocks.resize(levels.size());
  std::size_t at = 0;
  for (std::size_t block = 0; block < levels.size(); ++block) {
    const auto refuse = [&](const char* problem) { file.refuse("block " + std::to_string(block) + problem); };
    if (levels[block] < 0 || levels[block] > 63) refuse(" needs a level from 0 to 63");
    auto& [box, level] = mesh.blocks[block];
    level = static_cast<int>(levels[block]);
    for (int axis = mesh.first_axis(); axis < layout::axes; ++axis, ++at) {
      if (begins[at] < 0 || ends[at] <= begins[at] || ends[at] > mesh.domain.along[axis].cells(level))
        refuse(" has no cells, or reaches outside its level");
      box.begin[axis] = begins[at];
      box.end[axis] = ends[at];
    }
  }
}

void read_own_faces(const hdf5::File& file, StoredMesh& mesh) {
  const auto count = std::ssize(mesh.blocks);
  Integers own;
  if (file.has("mesh/own_faces")) {
    own = Stored::dataset(file, "mesh/own_faces").expect({count, mesh.domain.rank}).all<std::int64_t>();
    mesh.faces.resize(count);
  }
  const layout::Point largest = largest_block(mesh);
  for (int axis = mesh.first_axis(); axis < layout::axes; ++axis) {
    const Stored stored = Stored::dataset(file, path_of("faces", mesh, axis));
    stored.expect({count, largest[axis] + 1});
    if (own.empty()) continue;
    const std::vector<double> faces = stored.all<double>();
    for (std::int64_t block = 0; block < count; ++block) {
      if (own[block * mesh.domain.rank + axis - mesh.first_axis()] == 0) continue;
      const auto row = faces.begin() + block * (largest[axis] + 1);
      mesh.faces[block][axis].assign(row, row + mesh.blocks[block].box.extent(axis) + 1);
    }
  }
}

}  // namespace

const char* name_of(Geometry geometry) { return geometry_names[static_cast<std::size_t>(geometry)]; }

std::vector<double> faces_of(const StoredMesh& mesh, int block, int axis) {
  if (has_own_faces(mesh, block, axis)) return mesh.faces[block][axis];
  const auto& [box, level] = mesh.blocks[block];
  std::vector<double> faces;
  faces.reserve(box.extent(axis) + 1);
  for (std::int64_t index = box.begin[axis]; index <= box.end[axis]; ++index)
    faces.push_back(mesh.domain.along[axis].face(index, level));
  return faces;
}

layout::Point largest_block(const StoredMesh& mesh) {
  layout::Point largest{1, 1, 1};
  for (const layout::Block& block : mesh.blocks) {
    for (int axis = 0; axis < layout::axes; ++axis)
      largest[axis] = std::max(largest[axis], block.box.extent(axis));
  }
  return largest;
}

void write_mesh(hdf5::OutputFile& file, const StoredMesh& mesh) {
  file.add_group("mesh");
  write_domain(file, mesh);
  const auto count = std::ssize(mesh.blocks);
  std::vector<int> levels;
  Integers begins;
  Integers ends;
  std::vector<std::int8_t> own;
  for (int block = 0; block < count; ++block) {
    levels.push_back(mesh.blocks[block].level);
    for (int axis = mesh.first_axis(); axis < layout::axes; ++axis) {
      begins.push_back(mesh.blocks[block].box.begin[axis]);
      ends.push_back(mesh.blocks[block].box.end[axis]);
      own.push_back(has_own_faces(mesh, block, axis) ? 1 : 0);
    }
  }
  file.add_table("mesh/level", {count}, levels);
  file.add_table("mesh/begin", {count, mesh.domain.rank}, begins);
  file.add_table("mesh/end", {count, mesh.domain.rank}, ends);
  if (!mesh.faces.empty()) file.add_table("mesh/own_faces", {count, mesh.domain.rank}, own);

  const layout::Point largest = largest_block(mesh);
  for (int axis = mesh.first_axis(); axis < layout::axes; ++axis) {
    const std::int64_t row = largest[axis] + 1;
    std::vector<double> faces(count * row, std::numeric_limits<double>::quiet_NaN());
    for (int block = 0; block < count; ++block)
      std::ranges::copy(faces_of(mesh, block, axis), faces.begin() + block * row);
    file.add_table(path_of("faces", mesh, axis), {count, row}, faces);
  }
}

StoredMesh read_mesh(const hdf5::File& file) {
  StoredMesh mesh{};
  try {
    read_domain(file, mesh);
    read_blocks(file, mesh);
  } catch (const Error& error) {
    // An `Axis` does not know the file.
    if (std::string(error.what()).starts_with(file.name())) throw;
    file.refuse(std::string("has a mesh that cannot be: ") + error.what());
  }
  read_own_faces(file, mesh);
  return mesh;
}

}  // namespace blockfold::detail
