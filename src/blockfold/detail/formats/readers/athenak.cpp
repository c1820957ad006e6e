#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/formats/raw/raw_blocks.hpp>
#include <blockfold/detail/formats/readers/athenak_header.hpp>
#include <blockfold/detail/formats/readers/athenak_ranks.hpp>
#include <blockfold/detail/formats/readers/leaves.hpp>
#include <blockfold/detail/formats/readers/mesh_builder.hpp>

// AthenaK's .bin and .cbin. Blocks follow the header to the end of the file, with no count and no index. Here
// an axis is 0 for x1, which is the reverse of the indices.

namespace blockfold::formats::detail {
namespace {

Encoding native_reals(int bytes) { return {{NumberType::Kind::floating, bytes}, std::endian::native}; }

/// The integers that begin a block. The ends of its interior follow as reals, and then its values.
struct BlockRecord {
  /// The first and the last index that it stores along each axis.
  std::int32_t range[3][2];
  std::int32_t location[3];
  std::int32_t level;

  std::int64_t count(int axis) const { return std::int64_t{range[axis][1]} - range[axis][0] + 1; }
};

/// What the blocks store along an axis.
struct StoredAxis {
  std::int64_t interior = 1;
  std::int64_t ghosts = 0;
  bool is_sliced = false;

  bool operator==(const StoredAxis&) const = default;
};

class AthenakReader {
 public:
  explicit AthenakReader(const Path& path) : path_(&path), ranks_(rank_files(path)) {
    for (int number = 0; number < std::ssize(ranks_.paths); ++number) add_file(number);
    if (blocks_.empty()) path.refuse("is cut short: it has no blocks");
  }

  Catalogue catalogue(const GivenGeometry& geometry) && {
    Catalogue contents;
    contents.time = header_.time;
    contents.step = header_.cycle;
    contents.files = ranks_.paths;
    check_cover(contents);
    const Field model = make_mesh(geometry);
    contents.mesh = model.grid;
    const auto cells = std::make_shared<RawBlocks>(std::make_shared<FileSet>(ranks_.paths),
                                                   native_reals(header_.variable_bytes), std::move(blocks_));
    for (std::int64_t variable = 0; variable < std::ssize(header_.names); ++variable)
      contents.add(raw_field(header_.names[variable], model, cells, variable));
    return contents;
  }

 private:
  void add_file(int number) {
    const RawFile file(ranks_.paths[number]);
    const AthenakHeader header = AthenakHeader::read(file);
    if (number == 0) {
      header_ = header;
      deck_ = AthenakDeck::read(file, header);
    }
    if (!header.is_of_same_output(header_))
      file.path().refuse("has another time, cycle or variables than the first rank's file");
    bytes_ += file.bytes();
    std::int64_t offset = header.deck_end;
    std::vector<std::byte> window;
    for (bool is_small = false; offset < file.bytes();) {
      // The blocks have one size, and if that is small, one read has the headers of many.
      window.resize(std::clamp(is_small ? file.bytes() - offset : 0, header_bytes(), longest_read));
      file.read(offset, std::ssize(window), window.data());
      for (const std::int64_t start = offset; offset - start + header_bytes() <= std::ssize(window);) {
        const std::int64_t end = add_block(file, number, offset, &window[offset - start]);
        is_small = end - offset - header_bytes() <= widest_hole;
        offset = end;
      }
    }
  }

  /// Of a block's record and its ends.
  std::int64_t header_bytes() const {
    return std::int64_t{sizeof(BlockRecord)} + 6 * std::int64_t{header_.location_bytes};
  }

  /// `bytes` are those of the block's header. Returns where the block ends.
  std::int64_t add_block(const RawFile& file, int number, std::int64_t offset, const std::byte* bytes) {
    const auto refuse = [&](const std::string& problem) {
      file.path().refuse("has a block at byte " + std::to_string(offset) + ' ' + problem);
    };
    const Encoding ends = native_reals(header_.location_bytes);
    BlockRecord record{};
    std::memcpy(&record, bytes, sizeof record);
    if (record.level < 0 || record.level > Leaves::most_levels)
      refuse("on level " + std::to_string(record.level) + ", and a level is from 0 to 30");

    for (int axis = 0; axis < 3; ++axis) {
      const auto along = [&] { return " along x" + std::to_string(axis + 1); };
      const std::optional<StoredAxis> stored = stored_axis(record, axis);
      if (!stored || (!blocks_.empty() && *stored != stored_[axis])) {
        refuse("with the indices " + std::to_string(record.range[axis][0]) + " to " +
               std::to_string(record.range[axis][1]) + along() + ", which do not fit its mesh");
      }
      stored_[axis] = *stored;
      const std::byte* const lower = &bytes[sizeof record + std::size_t{2} * axis * ends.type.bytes];
      if (!is_in_place(record, axis, ends.decode(lower), ends.decode(lower + ends.type.bytes)))
        refuse("whose level and logical location contradict its coordinates" + along());
      leaves_.locations.push_back(stored->is_sliced ? 0 : record.location[axis]);
      if (stored->is_sliced)
        cuts_.push_back(first_cell(record, axis) + record.range[axis][0] - deck_.along[axis].ghosts);
    }
    leaves_.levels.push_back(record.level);

    const std::int64_t values = offset + header_bytes();
    const Shape sizes{record.count(2), record.count(1), record.count(0)};
    const std::int64_t cell_bytes = std::ssize(header_.names) * header_.variable_bytes;
    if (cells_in(sizes) > (file.bytes() - values) / cell_bytes)
      file.path().refuse("is cut short: it ends within the block at byte " + std::to_string(offset));
    blocks_.push_back(RawBlock::planar(number, values, sizes));
    return values + cells_in(sizes) * cell_bytes;
  }

  /// Nothing unless the indices are those of the interior, of that and its ghosts, or of one cell.
  std::optional<StoredAxis> stored_axis(const BlockRecord& record, int axis) const {
    const AthenakDeck::Direction& along = deck_.along[axis];
    const std::int64_t first = record.range[axis][0];
    const std::int64_t factor = header_.coarsening;
    const std::int64_t span = record.count(axis) * factor;
    if (first == along.ghosts && span == along.block_cells) return StoredAxis{record.count(axis)};
    if (first == 0 && span == along.block_cells + 2 * along.ghosts && along.ghosts % factor == 0)
      return StoredAxis{along.block_cells / factor, along.ghosts / factor};
    if (span == 1 && first >= 0 && first < along.ghosts + along.block_cells) return StoredAxis{1, 0, true};
    return std::nullopt;
  }

  std::int64_t first_cell(const BlockRecord& record, int axis) const {
    return record.location[axis] * deck_.along[axis].block_cells;
  }

  std::int64_t cells_on(std::int64_t level, int axis) const {
    return deck_.along[axis].cells == 1 ? 1 : deck_.along[axis].cells << level;
  }

  /// Of the run's own cells, however the file coarsens them.
  double face(std::int64_t index, std::int64_t level, int axis) const {
    return std::lerp(deck_.along[axis].lower, deck_.along[axis].upper,
                     static_cast<double>(index) / static_cast<double>(cells_on(level, axis)));
  }

  bool is_in_place(const BlockRecord& record, int axis, double lower, double upper) const {
    const AthenakDeck::Direction& along = deck_.along[axis];
    const std::int64_t first = first_cell(record, axis);
    // With room for the roundings of the code that computed the ends.
    const double slack = (header_.location_bytes == 4 ? 0x1p-20 : 0x1p-44) *
                         std::max(std::fabs(along.lower), std::fabs(along.upper));
    return first >= 0 && first < cells_on(record.level, axis) &&
           std::fabs(lower - face(first, record.level, axis)) <= slack &&
           std::fabs(upper - face(first + along.block_cells, record.level, axis)) <= slack;
  }

  void check_cover(Catalogue& contents) {
    for (int axis = 0; axis < 3; ++axis) {
      const AthenakDeck::Direction& along = deck_.along[axis];
      leaves_.roots[axis] = stored_[axis].is_sliced || along.cells == 1 ? 0 : along.cells / along.block_cells;
    }
    const Leaves::Cover cover = leaves_.cover();
    if (cover == Leaves::Cover::whole) return;
    if (cover == Leaves::Cover::overlaps)
      path_->refuse("has blocks that overlap, so that cells would count twice");
    if (blocks_.size() == 1 && deck_.writes_one_block) {
      contents.remarks.emplace_back("it holds one block of the mesh, as an output with a gid does");
      return;
    }
    path_->refuse("has " + std::to_string(blocks_.size()) + " blocks, which do not fill its domain: " +
                  (ranks_.first_absent.empty()
                       ? "it is cut short, or is one rank's file away from the folders of the ranks"
                       : "a rank's file is cut short, or " + ranks_.first_absent + " is missing"));
  }

  /// Returns a field with the grid, the sizes and the ghosts.
  Field make_mesh(const GivenGeometry& geometry) const {
    MeshBuilder mesh(*path_, bytes_, Metric{"cartesian", blockfold::Geometry::cartesian}.unless(geometry), 3,
                     std::ssize(blocks_));
    mesh.set_levels(leaves_.levels);
    mesh.set_locations(leaves_.locations);
    auto cut = cuts_.begin();
    std::vector<double> faces;
    for (std::int64_t block = 0; block < std::ssize(blocks_); ++block) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t first = stored_[axis].is_sliced
                                       ? *cut++
                                       : leaves_.locations[3 * block + axis] * deck_.along[axis].block_cells;
        faces.resize(stored_[axis].interior + 1);
        for (std::int64_t index = 0; index < std::ssize(faces); ++index)
          faces[index] = face(first + index * header_.coarsening, leaves_.levels[block], axis);
        mesh.set_faces(2 - axis, block, faces);
      }
    }
    Field model;
    for (int axis = 2; axis >= 0; --axis) {
      const AthenakDeck::Direction& along = deck_.along[axis];
      mesh.declare(2 - axis, {along.lower, along.upper, along.cells / header_.coarsening});
      if (stored_[axis].is_sliced) mesh.doubt("the file is a slice along x" + std::to_string(axis + 1));
      model.sizes.push_back(stored_[axis].interior);
      model.ghosts.push_back(stored_[axis].ghosts);
    }
    if (deck_.is_curved && !geometry)
      mesh.doubt(
          "the run's spacetime is curved; OpenOptions::geometry cartesian gives the volumes of its "
          "coordinates");
    model.grid = mesh.finish(model.sizes, Shape(3));
    return model;
  }

  const Path* path_;
  RankFiles ranks_;
  AthenakHeader header_;
  AthenakDeck deck_;
  std::int64_t bytes_ = 0;
  std::array<StoredAxis, 3> stored_;
  std::vector<RawBlock> blocks_;
  Leaves leaves_;
  /// For each block, and in it for each axis that is sliced: the index of the cell on its level.
  std::vector<std::int64_t> cuts_;
};

bool is_athenak(const Path& path) {
  return path.starts_with(AthenakHeader::signature) || holds_rank_files(path);
}

Catalogue read_athenak(const Path& path, const GivenGeometry& geometry) {
  return AthenakReader(path).catalogue(geometry);
}

}  // namespace

const Format athenak_format{
    .name = "AthenaK", .recognises_path = is_athenak, .read_path = read_athenak, .may_loop = false};

}  // namespace blockfold::formats::detail
