#include <blockfold/detail/formats/raw/raw_blocks.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace blockfold::formats::detail {

RawBlock RawBlock::interleaved(int file, std::int64_t offset, const Shape& sizes, std::int64_t components) {
  RawBlock block{.file = file, .offset = offset, .component_stride = 1};
  std::ranges::copy(sizes, block.sizes.end() - std::ssize(sizes));
  block.strides = {block.sizes[1] * block.sizes[2] * components, block.sizes[2] * components, components};
  return block;
}

RawBlock RawBlock::planar(int file, std::int64_t offset, const Shape& sizes) {
  RawBlock block = interleaved(file, offset, sizes, 1);
  block.component_stride = cells_in(sizes);
  return block;
}

/// Collects runs of cells that lie near each other in a file, and reads them with one call.
class RawBlocks::Transfer {
 public:
  /// `count` cells that are `stride` numbers apart.
  struct Run {
    std::int64_t offset;
    std::int64_t stride;
    std::int64_t count;
    std::byte* to;
  };

  Transfer(const RawBlocks& blocks, Scratch& scratch)
      : blocks_(&blocks), scratch_(&scratch), bytes_(blocks.element().bytes) {}

  void add(int file, Run run) {
    const std::int64_t most =
        run.stride == 1 ? run.count : std::max<std::int64_t>(longest_read / (run.stride * bytes_), 1);
    for (std::int64_t done = 0; done < run.count; done += most) {
      const Run part{run.offset + done * run.stride * bytes_, run.stride, std::min(most, run.count - done),
                     run.to + done * bytes_};
      if (!runs_.empty() && (file != number_ || !joins(part))) finish();
      if (file != number_) file_ = blocks_->files_->open(file);
      number_ = file;
      runs_.push_back(part);
    }
  }

  void finish() {
    if (runs_.empty()) return;
    const Run& first = runs_.front();
    const std::int64_t span = end_of(runs_.back()) - first.offset;
    std::byte* const stored =
        runs_.size() == 1 && first.stride == 1 ? first.to : scratch_->cells.room_for(longest_read);
    file_->read(first.offset, span, stored);
    for (const Run& run : runs_)
      blocks_->encoding_.gather(stored + (run.offset - first.offset), run.stride, run.count, run.to);
    runs_.clear();
  }

 private:
  std::int64_t end_of(const Run& run) const {
    return run.offset + ((run.count - 1) * run.stride + 1) * bytes_;
  }

  bool joins(const Run& run) const {
    const std::int64_t gap = run.offset - end_of(runs_.back());
    return gap >= 0 && gap <= widest_hole && end_of(run) - runs_.front().offset <= longest_read;
  }

  const RawBlocks* blocks_;
  Scratch* scratch_;
  std::int64_t bytes_;
  int number_ = -1;
  std::shared_ptr<const RawFile> file_;
  std::vector<Run> runs_;
};

RawBlocks::RawBlocks(std::shared_ptr<const FileSet> files, Encoding encoding, std::vector<RawBlock> blocks)
    : files_(std::move(files)), encoding_(encoding), blocks_(std::move(blocks)) {}

std::int64_t RawBlocks::scratch_bytes() const { return longest_read; }

void RawBlocks::read(const Slab& slab, std::byte* cells, Scratch& scratch) const {
  std::array<std::int64_t, 3> begin{};
  std::array<std::int64_t, 3> count{1, 1, 1};
  std::copy_backward(slab.begin.begin() + 2, slab.begin.end(), begin.end());
  std::copy_backward(slab.count.begin() + 2, slab.count.end(), count.end());
  const std::int64_t bytes = element().bytes;
  const std::int64_t box_bytes = count[0] * count[1] * count[2] * bytes;
  Transfer transfer(*this, scratch);
  for (std::int64_t box = 0; box < slab.count[0] * slab.count[1]; ++box, cells += box_bytes) {
    const RawBlock& block = blocks_[slab.begin[1] + box % slab.count[1]];
    std::array<std::int64_t, 3> held{};
    for (int axis = 0; axis < 3; ++axis)
      held[axis] = std::clamp<std::int64_t>(block.sizes[axis] - begin[axis], 0, count[axis]);
    if (held != count) std::memset(cells, 0, box_bytes);
    if (std::ranges::min(held) == 0) continue;

    // Rows that follow each other both in the file and in the box are one run.
    std::int64_t length = held[2];
    for (int axis = 1; axis >= 0; --axis) {
      if (length != (axis == 1 ? count[2] : count[1] * count[2]) ||
          block.strides[axis] != length * block.strides[2])
        break;
      length *= std::exchange(held[axis], 1);
    }
    const std::int64_t first =
        (slab.begin[0] + box / slab.count[1]) * block.component_stride + begin[2] * block.strides[2];
    for (std::int64_t k = 0; k < held[0]; ++k) {
      for (std::int64_t j = 0; j < held[1]; ++j) {
        const std::int64_t row =
            first + (begin[0] + k) * block.strides[0] + (begin[1] + j) * block.strides[1];
        transfer.add(block.file, {block.offset + row * bytes, block.strides[2], length,
                                  cells + (k * count[1] + j) * count[2] * bytes});
      }
    }
  }
  transfer.finish();
}

Field raw_field(const std::string& name, const Field& model, std::shared_ptr<const RawBlocks> blocks,
                std::int64_t component) {
  Field field;
  field.name = name;
  field.type = blocks->element().name();
  field.precision = blocks->encoding().precision();
  field.lie_like(model);
  Shape origin(field.sizes.size() + 2);
  origin[0] = component;
  field.place(std::move(origin), 1, 2);
  field.open_cells = [cells = std::move(blocks)] { return cells; };
  return field;
}

}  // namespace blockfold::formats::detail
