#include <blockfold/detail/io/xdmf.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/header.hpp>
#include <blockfold/detail/io/mesh_group.hpp>

namespace blockfold::detail {
namespace {

using hdf5::Shape;

std::string escaped(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    result += letter == '&'   ? "&amp;"
              : letter == '<' ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '"' ? "&quot;"
                              : std::string(1, letter);
  }
  return result;
}

std::string joined(const Shape& numbers) {
  std::string text;
  for (const std::int64_t number : numbers)
    text.append(text.empty() ? "" : " ").append(std::to_string(number));
  return text;
}

std::string type_of(NumberType element) {
  const bool is_unsigned = element.kind == NumberType::Kind::unsigned_integer;
  const char* const family = element.kind == NumberType::Kind::floating ? "Float"
                             : element.bytes == 1                       ? (is_unsigned ? "UChar" : "Char")
                                                                        : (is_unsigned ? "UInt" : "Int");
  return std::string("NumberType=\"") + family + "\" Precision=\"" + std::to_string(element.bytes) + '"';
}

/// One rectilinear grid for each block. It always has three axes, because readers put one of two in the wrong
/// plane.
class Grids {
 public:
  Grids(std::ostream& out, const std::string& file_name, const SnapshotHeader& header)
      : out_(&out), file_name_(escaped(file_name)), header_(&header) {}

  /// An axis that the block lacks has no faces, and gets one cell of `thickness`.
  void open(const std::string& name, layout::Faces faces, double thickness) const {
    Shape nodes;
    for (auto& along : faces) {
      if (along.empty()) along = {0, thickness};
      nodes.push_back(std::ssize(along));
    }
    *out_ << "<Grid Name=\"" << escaped(name) << "\" GridType=\"Uniform\">\n"
          << R"( <Topology TopologyType="3DRectMesh" Dimensions=")" << joined(nodes) << "\"/>\n"
          << " <Geometry GeometryType=\"VXVYVZ\">\n";
    for (int axis = layout::axes - 1; axis >= 0; --axis) {
      *out_ << "  <DataItem Dimensions=\"" << nodes[axis] << "\" " << type_of({}) << " Format=\"XML\">";
      for (const double face : faces[axis]) *out_ << describe_number(face) << ' ';
      *out_ << "</DataItem>\n";
    }
    *out_ << " </Geometry>\n";
  }

  /// XDMF has no place on such a grid for values on faces or edges, which the nodes of a flat mesh become.
  void add(const SnapshotField& field, NumberType element, int block, Shape count) const {
    const auto staggered = std::ranges::count(field.staggered, 1);
    if (staggered != 0 && staggered != layout::axes) return;
    for (std::int64_t& size : count) size += field.staggered[0];
    Shape shown(layout::axes - count.size(), 1);
    shown.insert(shown.end(), count.begin(), count.end());
    Shape begin(field.ghosts.begin(), field.ghosts.end());
    if (field.on_mesh) {
      begin.insert(begin.begin(), block);
      count.insert(count.begin(), 1);
    }
    *out_ << " <Attribute Name=\"" << escaped(field.name) << "\" Center=\""
          << (staggered == 0 ? "Cell" : "Node") << "\">\n"
          << R"(  <DataItem ItemType="HyperSlab" Dimensions=")" << joined(shown) << "\" " << type_of(element)
          << ">\n"
          << "   <DataItem Dimensions=\"3 " << count.size() << R"(" NumberType="Int" Format="XML">)"
          << joined(begin) << ' ' << joined(Shape(count.size(), 1)) << ' ' << joined(count) << "</DataItem>\n"
          << "   <DataItem Dimensions=\"" << joined(stored_shape(*header_, field)) << "\" "
          << type_of(element) << " Format=\"HDF\">" << file_name_ << ":/" << escaped(dataset_of(field))
          << "</DataItem>\n"
          << "  </DataItem>\n </Attribute>\n";
  }

  void close() const { *out_ << "</Grid>\n"; }

 private:
  std::ostream* out_;
  std::string file_name_;
  const SnapshotHeader* header_;
};

}  // namespace

void write_xdmf(std::ostream& out, const std::string& file_name, const SnapshotHeader& header,
                const std::vector<NumberType>& elements) {
  const Grids grids(out, file_name, header);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n"
      << "<Grid Name=\"snapshot\" GridType=\"Collection\" CollectionType=\"Spatial\">\n"
      << "<Time Value=\"" << describe_number(header.time) << "\"/>\n";
  for (int block = 0; header.mesh && block < std::ssize(header.mesh->blocks); ++block) {
    layout::Faces faces;
    Shape cells;
    for (int axis = header.mesh->first_axis(); axis < layout::axes; ++axis) {
      faces[axis] = faces_of(*header.mesh, block, axis);
      cells.push_back(std::ssize(faces[axis]) - 1);
    }
    const Axis& last = header.mesh->domain.along.back();
    grids.open("block " + std::to_string(block), faces, last.width(0));
    for (std::size_t index = 0; index < elements.size(); ++index) {
      if (header.fields[index].on_mesh) grids.add(header.fields[index], elements[index], block, cells);
    }
    grids.close();
  }
  // A lone block is drawn at its indices, so not in one picture with a mesh. Its faces are text, hence a
  // limit.
  for (std::size_t index = 0; !header.mesh && index < elements.size(); ++index) {
    const SnapshotField& field = header.fields[index];
    if (field.sizes.size() > layout::axes || std::ranges::min(field.sizes) == 0 ||
        std::ranges::max(field.sizes) > 1 << 20)
      continue;
    layout::Faces faces;
    for (std::size_t axis = 0; axis < field.sizes.size(); ++axis) {
      std::vector<double>& along = faces[layout::axes - field.sizes.size() + axis];
      along.resize(field.sizes[axis] + 1);
      std::iota(along.begin(), along.end(), 0.0);
    }
    grids.open(field.name, faces, 1);
    grids.add(field, elements[index], 0, field.sizes);
    grids.close();
  }
  out << "</Grid>\n</Domain>\n</Xdmf>\n";
}

}  // namespace blockfold::detail
