#include <blockfold/detail/formats/readers/vtk_file.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <utility>

#include <blockfold/detail/formats/raw/scanner.hpp>
#include <blockfold/formats/shape.hpp>

namespace blockfold::formats::detail {
namespace {

using blockfold::detail::NumberType;

constexpr std::int64_t most_points_on_an_axis = (1 << 22) + 1;
constexpr std::int64_t most_components = 1 << 14;

constexpr std::pair<std::string_view, NumberType> vtk_types[] = {
    {"FLOAT", NumberType::of<float>()},
    {"DOUBLE", NumberType::of<double>()},
    {"CHAR", NumberType::of<std::int8_t>()},
    {"SIGNED_CHAR", NumberType::of<std::int8_t>()},
    {"UNSIGNED_CHAR", NumberType::of<std::uint8_t>()},
    {"SHORT", NumberType::of<std::int16_t>()},
    {"UNSIGNED_SHORT", NumberType::of<std::uint16_t>()},
    {"INT", NumberType::of<std::int32_t>()},
    {"VTKIDTYPE", NumberType::of<std::int32_t>()},
    {"UNSIGNED_INT", NumberType::of<std::uint32_t>()},
    {"LONG", NumberType::of<std::int64_t>()},
    {"VTKTYPEINT64", NumberType::of<std::int64_t>()},
    {"UNSIGNED_LONG", NumberType::of<std::uint64_t>()},
    {"VTKTYPEUINT64", NumberType::of<std::uint64_t>()},
};

/// The attributes whose line is "KEYWORD name type", and their components.
constexpr std::pair<std::string_view, int> vtk_attributes[] = {
    {"VECTORS", 3}, {"NORMALS", 3}, {"TENSORS", 9}, {"TENSORS6", 6}, {"GLOBAL_IDS", 1}, {"PEDIGREE_IDS", 1}};

std::string in_capitals(std::string word) {
  for (char& letter : word)
    letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return word;
}

/// VTK writes a space in a name as "%20".
std::string unescaped(const std::string& word) {
  std::string name;
  for (std::size_t at = 0; at < word.size(); ++at) {
    const char* const digits = word.data() + at + 1;
    unsigned char byte = 0;
    const bool is_escape = word[at] == '%' && at + 2 < word.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    name += is_escape ? static_cast<char>(byte) : word[at];
    if (is_escape) at += 2;
  }
  return name;
}

class VtkParser {
 public:
  explicit VtkParser(const RawFile& file) : file_(&file), text_(file) {}

  VtkFile parse() && {
    read_preamble();
    while (text_.has_more()) {
      next_line("a keyword");
      if (keyword_ == "METADATA") {
        skip_metadata();
      } else if (keyword_ == "FIELD") {
        read_field();
      } else if (keyword_ == "CELL_DATA" || keyword_ == "POINT_DATA") {
        begin_data();
      } else if (!(owner_ == VtkArray::Owner::dataset ? read_geometry() : read_attribute())) {
        text_.refuse("has " + excerpt(words_[0]) + " before byte " + std::to_string(text_.offset()) +
                     ", where it needs a keyword");
      }
    }
    if (vtk_.arrays.empty() || vtk_.arrays.back().owner == VtkArray::Owner::dataset)
      text_.refuse("is cut short, or has no values on its cells or its points");
    if (vtk_.kind == VtkFile::Kind::structured_points) make_even_lines();
    return std::move(vtk_);
  }

 private:
  void next_line(std::string_view what) {
    text_.has_more();
    words_ = words_of(text_.line(what));
    keyword_ = in_capitals(words_.at(0));
  }

  const std::string& word(std::size_t number) const {
    if (number >= words_.size()) text_.refuse("has too few words after " + excerpt(words_[0]));
    return words_[number];
  }

  std::int64_t integer(std::size_t number, std::int64_t least, std::int64_t most) const {
    return text_.as_integer(word(number), "a count of " + excerpt(words_[0]), least, most);
  }

  void expect_count(std::size_t number, std::int64_t count) const {
    if (integer(number, 0, Scanner::unbounded) != count) {
      text_.refuse("has " + word(number) + " for " + excerpt(words_[0]) + ", but its DIMENSIONS make that " +
                   std::to_string(count));
    }
  }

  std::int64_t all_points() const {
    if (vtk_.dimensions[0] == 0) text_.refuse("has no DIMENSIONS before its " + keyword_);
    return cells_in({vtk_.dimensions.begin(), vtk_.dimensions.end()});
  }

  void read_preamble() {
    if (!text_.line("the first line").starts_with(VtkFile::signature))
      text_.refuse("is not a legacy VTK file");
    vtk_.title = text_.line("the title");
    next_line("the word BINARY");
    if (keyword_ == "ASCII") text_.refuse("is in ASCII, and only BINARY files are read");
    if (keyword_ != "BINARY") text_.refuse("has " + excerpt(words_[0]) + " where it needs BINARY");
    next_line("the kind of its dataset");
    if (keyword_ != "DATASET") text_.refuse("has " + excerpt(words_[0]) + " where it needs DATASET");
    constexpr std::array<std::string_view, 3> kinds{"STRUCTURED_POINTS", "RECTILINEAR_GRID",
                                                    "STRUCTURED_GRID"};
    const auto kind = std::ranges::find(kinds, in_capitals(word(1))) - kinds.begin();
    if (kind == std::ssize(kinds)) {
      text_.refuse("has a dataset of the kind " + excerpt(word(1)) +
                   ", and only STRUCTURED_POINTS, RECTILINEAR_GRID and STRUCTURED_GRID are read");
    }
    vtk_.kind = static_cast<VtkFile::Kind>(kind);
  }

  void skip_metadata() {
    while (text_.bytes_left() > 0 && !text_.line("its METADATA").empty()) continue;
  }

  /// Passes the numbers, which begin after the line that was read last.
  VtkArray take_array(const std::string& name, const std::string& type, std::int64_t components,
                      std::int64_t tuples) {
    const std::string spelling = in_capitals(type);
    const auto* const known =
        std::ranges::find_if(vtk_types, [&](const auto& entry) { return entry.first == spelling; });
    if (known == std::end(vtk_types))
      text_.refuse("has " + excerpt(name) + " of the type " + excerpt(type) + ", which is not read");
    VtkArray array{unescaped(name), owner_, {known->second, std::endian::big}, components, tuples};
    array.offset = text_.skip(tuples, components * known->second.bytes, "the values of " + excerpt(name));
    return array;
  }

  void add(VtkArray array) {
    components_ += array.components;
    if (components_ > most_components) text_.refuse("has more than the limit of 16384 arrays and components");
    if (array.name == "vtkGhostType" || array.name == "vtkGhostLevels" || array.name == "avtGhostZones")
      text_.refuse("marks ghosts or blanked cells with " + array.name + ", which is not read");
    vtk_.arrays.push_back(std::move(array));
  }

  void read_field() {
    for (std::int64_t left = integer(2, 0, most_components); left > 0;) {
      next_line("the arrays of a FIELD");
      if (keyword_ == "METADATA" && words_.size() == 1) {
        skip_metadata();
        continue;
      }
      if (owner_ != VtkArray::Owner::dataset) expect_count(2, tuples_);
      add(take_array(word(0), word(3), integer(1, 1, most_components), integer(2, 0, Scanner::unbounded)));
      --left;
    }
  }

  bool read_geometry() {
    using enum VtkFile::Kind;
    if (keyword_ == "DIMENSIONS" && vtk_.dimensions[0] == 0) {
      for (int axis = 0; axis < 3; ++axis)
        vtk_.dimensions[axis] = integer(axis + 1, 1, most_points_on_an_axis);
    } else if (vtk_.kind == structured_points &&
               (keyword_ == "ORIGIN" || keyword_ == "SPACING" || keyword_ == "ASPECT_RATIO")) {
      for (int axis = 0; axis < 3; ++axis)
        (keyword_ == "ORIGIN" ? origin_ : spacing_)[axis] = text_.as_real(word(axis + 1), keyword_);
    } else if (vtk_.kind == structured_grid && keyword_ == "POINTS") {
      expect_count(1, all_points());
      vtk_.points = take_array(keyword_, word(2), 3, all_points());
    } else if (vtk_.kind == rectilinear_grid && keyword_.substr(1) == "_COORDINATES" && keyword_[0] >= 'X' &&
               keyword_[0] <= 'Z') {
      all_points();
      const int axis = keyword_[0] - 'X';
      expect_count(1, vtk_.dimensions[axis]);
      const VtkArray line = take_array(keyword_, word(2), 1, vtk_.dimensions[axis]);
      vtk_.lines[axis] = line.read(*file_);
      if (line.encoding.type == NumberType::of<float>()) vtk_.precision = line.encoding.precision();
    } else {
      return false;
    }
    return true;
  }

  void begin_data() {
    tuples_ = all_points();
    if (keyword_ == "CELL_DATA") tuples_ = cells_in({vtk_.cells(0), vtk_.cells(1), vtk_.cells(2)});
    expect_count(1, tuples_);
    owner_ = keyword_ == "CELL_DATA" ? VtkArray::Owner::cells : VtkArray::Owner::points;
    if (vtk_.kind == VtkFile::Kind::structured_grid && !vtk_.points) text_.refuse("has no POINTS");
    if (vtk_.kind == VtkFile::Kind::rectilinear_grid &&
        std::ranges::any_of(vtk_.lines, [](const auto& line) { return line.empty(); }))
      text_.refuse("lacks the COORDINATES of an axis");
  }

  bool read_attribute() {
    const auto* const simple =
        std::ranges::find_if(vtk_attributes, [&](const auto& entry) { return entry.first == keyword_; });
    if (simple != std::end(vtk_attributes)) {
      VtkArray array = take_array(word(1), word(2), simple->second, tuples_);
      array.is_vector = array.components == 3;
      add(std::move(array));
    } else if (keyword_ == "SCALARS") {
      const std::int64_t components = words_.size() > 3 ? integer(3, 1, most_components) : 1;
      const std::string name = word(1);
      const std::string type = word(2);
      next_line("the line of a LOOKUP_TABLE");
      if (keyword_ != "LOOKUP_TABLE" || words_.size() != 2)
        text_.refuse("has no LOOKUP_TABLE for " + excerpt(name));
      add(take_array(name, type, components, tuples_));
    } else if (keyword_ == "COLOR_SCALARS") {
      add(take_array(word(1), "unsigned_char", integer(2, 1, most_components), tuples_));
    } else if (keyword_ == "TEXTURE_COORDINATES") {
      add(take_array(word(1), word(3), integer(2, 1, 3), tuples_));
    } else if (keyword_ == "LOOKUP_TABLE") {
      text_.skip(integer(2, 0, Scanner::unbounded), 4, "a LOOKUP_TABLE");
    } else {
      return false;
    }
    return true;
  }

  /// This waits until an array has shown that the file has room for so many points.
  void make_even_lines() {
    for (int axis = 0; axis < 3; ++axis) {
      for (std::int64_t index = 0; index < vtk_.dimensions[axis]; ++index)
        vtk_.lines[axis].push_back(origin_[axis] + static_cast<double>(index) * spacing_[axis]);
    }
  }

  const RawFile* file_;
  Scanner text_;
  VtkFile vtk_;
  /// Of the line that was read last.
  std::vector<std::string> words_;
  std::string keyword_;
  /// Of the arrays that come next.
  VtkArray::Owner owner_ = VtkArray::Owner::dataset;
  std::int64_t tuples_ = 0;
  std::int64_t components_ = 0;
  std::array<double, 3> origin_{};
  std::array<double, 3> spacing_{1, 1, 1};
};

}  // namespace

VtkFile VtkFile::read(const RawFile& file) { return VtkParser(file).parse(); }

const VtkArray* VtkFile::find(const RawFile& file, std::string_view name, std::int64_t numbers) const {
  for (const VtkArray& array : arrays) {
    if (array.owner != VtkArray::Owner::dataset || array.name != name) continue;
    if (array.components * array.tuples != numbers)
      file.path().refuse("has " + std::to_string(array.components * array.tuples) + " numbers in " +
                         array.name + ", and needs " + std::to_string(numbers));
    return &array;
  }
  return nullptr;
}

}  // namespace blockfold::formats::detail
