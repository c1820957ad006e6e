#include <blockfold/detail/formats/stream/flat_blocks.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include <blockfold/detail/formats/stream/limits.hpp>

namespace blockfold::formats::detail {
namespace {

/// The most cells that are read at once, through the gaps among those that are wanted.
constexpr std::int64_t longest_span = 2 * piece_cells;

/// Whether a box is all that a block stores of a component.
bool is_all_of(const FlatBlock& block, const Slab& box) {
  const std::size_t rank = box.count.size();
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (block.ghosts[3 - rank + axis] != 0 || box.begin[axis] != 0 ||
        box.count[axis] != block.sizes[3 - rank + axis])
      return false;
  }
  return true;
}

}  // namespace

FlatBlocks::FlatBlocks(const hdf5::File& file, const std::vector<std::string>& datasets,
                       std::shared_ptr<const std::vector<FlatBlock>> blocks)
    : blocks_(std::move(blocks)) {
  for (const std::string& path : datasets) datasets_.emplace_back(file, path, OpenOptions{});
}

bool FlatBlocks::needs_one_reader() const {
  return std::ranges::any_of(datasets_, &Dataset::needs_one_reader);
}

std::int64_t FlatBlocks::scratch_bytes() const {
  std::int64_t most = 0;
  for (const Dataset& dataset : datasets_) most = std::max(most, dataset.scratch_bytes());
  return most + longest_span * element().bytes;
}

void FlatBlocks::read(const Slab& slab, std::byte* cells, Scratch& scratch) const {
  const Slab box{{slab.begin.begin() + 2, slab.begin.end()}, {slab.count.begin() + 2, slab.count.end()}};
  const std::int64_t box_bytes = cells_in(box.count) * element().bytes;
  Slab run{{0}, {cells_in(box.count)}};
  for (std::int64_t component = slab.begin[0]; component < slab.begin[0] + slab.count[0]; ++component) {
    for (const FlatBlock& block : std::span(*blocks_).subspan(slab.begin[1], slab.count[1])) {
      const Dataset& dataset = datasets_[block.dataset];
      if (std::exchange(scratch.user, &dataset) != &dataset) scratch.chunk.clear();
      if (is_all_of(block, box)) {
        run.begin[0] = block.offset + component * run.count[0];
        dataset.read(run, cells, scratch);
      } else {
        read_part(block, component, box, cells, scratch);
      }
      cells += box_bytes;
    }
  }
}

void FlatBlocks::read_part(const FlatBlock& block, std::int64_t component, const Slab& box, std::byte* cells,
                           Scratch& scratch) const {
  const Dataset& dataset = datasets_[block.dataset];
  const std::size_t rank = box.count.size();
  const int bytes = element().bytes;
  Slab stored = box;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    stored.begin[axis] = -block.ghosts[3 - rank + axis];
    stored.count[axis] = block.sizes[3 - rank + axis] - 2 * stored.begin[axis];
  }
  const Slab held =
      common(box, {Shape(rank), {block.sizes.end() - std::ssize(box.count), block.sizes.end()}});
  if (held != box) std::fill_n(cells, cells_in(box.count) * bytes, std::byte{});
  if (cells_in(held.count) == 0) return;

  const std::int64_t start = block.offset + component * cells_in(stored.count);
  const auto span_of = [&](const Slab& part) {
    Shape last = part.begin;
    for (std::size_t axis = 0; axis < rank; ++axis) last[axis] += part.count[axis] - 1;
    const std::int64_t first = offset_of(part.begin, stored);
    return Slab{{start + first}, {offset_of(last, stored) - first + 1}};
  };
  if (const Slab span = span_of(held); held == box && span.count[0] == cells_in(box.count))
    return dataset.read(span, cells, scratch);

  // Halving the slowest axis leaves out the widest gaps first.
  for (std::vector<Slab> left{held}; !left.empty();) {
    Slab part = std::move(left.back());
    left.pop_back();
    const Slab span = span_of(part);
    if (span.count[0] <= std::min(longest_span, 8 * cells_in(part.count) + 512)) {
      std::byte* const room = scratch.span.room_for(longest_span * bytes);
      dataset.read(span, room, scratch);
      copy_box(part, bytes, room, {part.begin, stored.count}, cells, box);
      continue;
    }
    std::size_t axis = 0;
    while (part.count[axis] == 1) ++axis;
    Slab upper = part;
    part.count[axis] /= 2;
    upper.begin[axis] += part.count[axis];
    upper.count[axis] -= part.count[axis];
    left.insert(left.end(), {upper, part});
  }
}

}  // namespace blockfold::formats::detail
