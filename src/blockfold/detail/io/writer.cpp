#include <blockfold/detail/io/writer.hpp>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <locale>
#include <optional>
#include <system_error>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/io/agreement.hpp>
#include <blockfold/detail/io/header.hpp>
#include <blockfold/detail/io/pending_file.hpp>
#include <blockfold/detail/io/xdmf.hpp>

namespace blockfold::detail {
namespace {

using hdf5::OutputFile;
using hdf5::Shape;

constexpr std::int64_t most_chunk_cells = 1 << 18;

/// Where a block and its ghosts go in a field's dataset.
hdf5::Slab slab_of(const SnapshotField& field, const layout::Layout& layout, int block) {
  hdf5::Slab slab{{block}, {1}};
  const int first = layout::axes - layout.domain().rank;
  for (int axis = 0; axis < layout.domain().rank; ++axis) {
    slab.begin.push_back(0);
    slab.count.push_back(layout.blocks()[block].box.extent(first + axis) + field.staggered[axis] +
                         std::int64_t{2} * field.ghosts[axis]);
  }
  return slab;
}

/// A dataset is contiguous unless it is compressed, or would be mostly padding for the smaller blocks.
Shape chunk_of(const FieldToWrite& field, const Shape& shape, int gzip) {
  if (hdf5::cells_in(shape) == 0) return {};
  Shape chunk = shape;
  if (field.layout) {
    double cells = 0;
    Shape extents(shape.size());
    for (int block = 0; block < shape[0]; ++block) {
      const Shape count = slab_of(field.about, *field.layout, block).count;
      cells += static_cast<double>(hdf5::cells_in(count));
      for (std::size_t axis = 0; axis < count.size(); ++axis) extents[axis] += count[axis];
    }
    const bool padded = 4 * cells < static_cast<double>(hdf5::cells_in(shape));
    if (gzip == 0 && !padded) return {};
    chunk[0] = 1;
    for (std::size_t axis = 1; padded && axis < chunk.size(); ++axis) chunk[axis] = extents[axis] / shape[0];
  } else if (gzip == 0) {
    return {};
  }
  for (std::int64_t& extent : chunk) {
    while (extent > 1 && hdf5::cells_in(chunk) > most_chunk_cells) extent = (extent + 1) / 2;
  }
  return chunk;
}

/// The most that the chunks of a slab can take, if they do not compress at all.
double chunk_bytes(const Shape& count, const Shape& chunk, NumberType element) {
  double chunks = 1;
  for (std::size_t axis = 0; axis < chunk.size(); ++axis)
    chunks *= std::ceil(static_cast<double>(count[axis]) / static_cast<double>(chunk[axis]));
  return chunks * (1.01 * static_cast<double>(hdf5::cells_in(chunk)) * element.bytes + 256);
}

class Writer {
 public:
  Writer(const std::string& path, std::vector<FieldToWrite> fields, const SnapshotOptions& options)
      : path_(path),
        name_("blockfold::write_snapshot: " + path),
        fields_(std::move(fields)),
        options_(options),
        ranks_(options.ranks) {
    const auto on_mesh =
        std::ranges::find_if(fields_, [](const FieldToWrite& field) { return field.layout != nullptr; });
    const layout::Layout* const layout = on_mesh != fields_.end() ? on_mesh->layout.get() : nullptr;
    if (layout != nullptr && ranks_.size() == 1) ranks_ = layout->ranks();
    header_ = agree_on_header(fields_, options, layout, ranks_);
    for (std::size_t index = 0; index < fields_.size(); ++index)
      chunks_.push_back(chunk_of(fields_[index], stored_shape(header_, header_.fields[index]), options.gzip));
  }

  void write() const {
    std::optional<PendingFile> pending;
    std::string temporary;
    on_rank(0, [&] {
      temporary = pending.emplace(path_, name_).path();
      write_skeleton(temporary);
    });
    temporary = from_first_rank(temporary);
    const bool contiguous = std::ranges::all_of(chunks_, &Shape::empty);
    if (ranks_.size() > 1 && OutputFile::can_share(temporary) && contiguous) {
      OutputFile file = OutputFile::reopen(temporary, name_, ranks_);
      ranks_.together([&] { write_cells(file); });
      ranks_.together([&] { file.close(); });
    } else {
      for (int rank = 0; rank < ranks_.size(); ++rank) {
        on_rank(rank, [&] {
          OutputFile file = OutputFile::reopen(temporary, name_);
          write_cells(file);
          file.close();
        });
      }
    }
    ranks_.together([&] {
      if (pending) publish(*pending);
    });
  }

 private:
  template <class Work>
  void on_rank(int rank, const Work& work) const {
    ranks_.together([&] {
      if (ranks_.rank() == rank) work();
    });
  }

  /// Returns the first rank's `text` on every rank. The other ranks must pass "".
  std::string from_first_rank(const std::string& text) const {
    if (ranks_.size() == 1) return text;
    std::vector<int> counts;
    const auto letters =
        transport_of(ranks_)->gather_all(std::vector<std::int64_t>(text.begin(), text.end()), counts);
    return {letters.begin(), letters.end()};
  }

  void write_skeleton(const std::string& path) const {
    OutputFile file = OutputFile::create(path, name_);
    write_header(file, header_);
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      const SnapshotField& field = header_.fields[index];
      file.add_dataset(dataset_of(field), fields_[index].element, stored_shape(header_, field),
                       chunks_[index], options_.gzip);
      write_attributes(file, field);
    }
    file.close();
  }

  void write_cells(OutputFile& file) const {
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      const FieldToWrite& field = fields_[index];
      const Shape shape = stored_shape(header_, header_.fields[index]);
      if ((!field.layout && ranks_.rank() != 0) || hdf5::cells_in(shape) == 0) continue;
      const hdf5::Handle dataset(
          file.check(H5Dopen2(file.id(), dataset_of(field.about).c_str(), H5P_DEFAULT), "be written"));
      const HostCells cells = field.fetch();
      for (int own = 0; own < std::ssize(cells.blocks); ++own) {
        const hdf5::Slab slab = field.layout
                                    ? slab_of(field.about, *field.layout, field.layout->first() + own)
                                    : hdf5::Slab{Shape(shape.size()), shape};
        if (!chunks_[index].empty()) file.reserve(chunk_bytes(slab.count, chunks_[index], field.element));
        file.write(dataset, shape, slab, field.element, cells.blocks[own]);
      }
    }
  }

  /// Both files are on disk before either takes its name, and the old description goes first. So at no moment
  /// does a description stand beside another snapshot than its own.
  void publish(PendingFile& snapshot) const {
    std::optional<PendingFile> description;
    if (options_.xdmf) {
      describe(description.emplace(path_ + ".xdmf", name_ + ".xdmf"));
    } else {
      PendingFile::remove_abandoned(path_ + ".xdmf");
    }
    snapshot.sync();
    PendingFile::remove(description ? description->target() : path_ + ".xdmf", name_ + ".xdmf");
    // The file that a link leads to may have a description of its own.
    if (std::filesystem::is_symlink(path_)) PendingFile::remove(snapshot.target() + ".xdmf", name_ + ".xdmf");
    snapshot.commit();
    if (description) description->commit();
  }

  void describe(const PendingFile& description) const {
    std::vector<NumberType> elements;
    elements.reserve(fields_.size());
    for (const FieldToWrite& field : fields_) elements.push_back(field.element);
    std::ofstream out;
    out.imbue(std::locale::classic());
    out.open(description.path(), std::ios::binary);
    write_xdmf(out, std::filesystem::path(path_).filename(), header_, elements);
    out.close();
    if (!out) throw Error(name_ + ".xdmf: cannot be written: " + std::generic_category().message(errno));
    description.sync();
  }

  std::string path_;
  std::string name_;
  std::vector<FieldToWrite> fields_;
  SnapshotOptions options_;
  Ranks ranks_;
  SnapshotHeader header_;
  std::vector<Shape> chunks_;
};

}  // namespace

void write_file(const std::string& path, std::vector<FieldToWrite> fields, const SnapshotOptions& options) {
  const hdf5::Quiet quiet;
  Writer(path, std::move(fields), options).write();
}

}  // namespace blockfold::detail
