#include <blockfold/detail/mesh/layout/parts.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <string>
#include <utility>

#include <blockfold/core/error.hpp>
#include <blockfold/detail/mesh/layout/counted.hpp>
#include <blockfold/detail/mesh/layout/measures.hpp>

namespace blockfold::detail::layout {
namespace {

void check(const Layout& layout, const Projection& projection) {
  const int rank = layout.domain().rank;
  const auto describe = [rank](const Region& box) { return describe_region(box, rank); };
  Region whole;
  double outputs = 1;
  for (int axis = 0; axis < axes; ++axis)
    whole.end[axis] = layout.domain().along[axis].cells(static_cast<int>(projection.levels[axis]));
  if (projection.box.empty()) fail("at_level", "the box " + describe(projection.box) + " has no cells");
  if (projection.box.clipped(whole) != projection.box) {
    fail("at_level",
         "the box " + describe(projection.box) + " reaches outside that level, which is " + describe(whole));
  }
  for (int axis = 0; axis < axes; ++axis)
    outputs *= projection.kept[axis] != 0 ? static_cast<double>(projection.box.extent(axis)) : 1;
  if (outputs >= std::numeric_limits<int>::max()) {
    fail("at_level", describe_number(outputs) + " results of " + describe(projection.box) +
                         " are more than 2^31; take a coarser level or a smaller box");
  }
}

class Cutter {
 public:
  Cutter(const Layout& layout, const Projection& projection) : layout_(&layout), projection_(projection) {
    for (int axis = 0; axis < axes; ++axis) {
      const bool kept = projection.kept[axis] != 0;
      cells_[axis] = layout.domain().along[axis].cells(static_cast<int>(projection.levels[axis]));
      const std::int64_t outputs = kept ? cells_[axis] : layout.cells(0)[axis];
      finest_[axis] = std::max(layout.cells(layout.finest_level())[axis], outputs);
      parts_.extents[axis] = kept ? projection.box.extent(axis) : outputs;
      parts_.scale[axis] = finest_[axis] / outputs;
    }
    for (int level = 0; level <= layout.finest_level(); ++level) parts_.levels.push_back(cut_level(level));
    for (int block = 0; block < layout.count(); ++block) add_block(block);
  }

  Parts parts() && { return std::move(parts_); }

 private:
  PartedLevel cut_level(int level) const {
    PartedLevel cut{};
    for (int axis = 0; axis < axes; ++axis) {
      const std::int64_t own = layout_->cells(level)[axis];
      const std::int64_t parts = projection_.kept[axis] != 0 ? std::max(own, cells_[axis]) : own;
      cut.split[axis] = parts / own;
      cut.scale[axis] = finest_[axis] / parts;
      const std::int64_t finer = std::max<std::int64_t>(parts / cells_[axis], 1);
      const std::int64_t coarser = std::max<std::int64_t>(cells_[axis] / parts, 1);
      cut.wanted.begin[axis] = projection_.box.begin[axis] * finer / coarser;
      cut.wanted.end[axis] = (projection_.box.end[axis] * finer - 1) / coarser + 1;
    }
    return cut;
  }

  void add_block(int own) {
    const int number = layout_->first() + own;
    const auto& [box, level] = layout_->blocks()[number];
    const PartedLevel& cut = parts_.levels[level];
    PartedBlock block{own, level, box.scaled(cut.split).clipped(cut.wanted), {}, {}};
    if (block.box.empty()) return;
    for (const Region& cells : counted_regions(*layout_, number, {})) {
      const Region parts = cells.shifted(box.begin).scaled(cut.split).clipped(cut.wanted);
      if (!parts.empty()) block.counted.push_back(parts.shifted(block.box.begin, -1));
    }
    if (block.counted.empty()) return;
    Point origin{};
    for (int axis = axes - layout_->domain().rank; axis < axes; ++axis) {
      block.offsets[axis] = line_of(number, axis, block.box);
      if (projection_.kept[axis] != 0) origin[axis] = cut.wanted.begin[axis];
    }
    block.box = block.box.shifted(origin, -1);
    parts_.blocks.push_back(std::move(block));
  }

  /// Where the entries for these parts begin, along one axis of a block.
  std::int64_t line_of(int number, int axis, const Region& parts) {
    const auto& [box, level] = layout_->blocks()[number];
    const std::int64_t next = std::ssize(parts_.cells);
    if (layout_->faces(number, axis).empty()) {
      const auto [line, is_new] = lines_.try_emplace({axis, level, box.begin[axis], box.end[axis]}, next);
      if (!is_new) return line->second;
    }
    const std::int64_t split = parts_.levels[level].split[axis];
    // How many of the projection's cells make a part. The box may cut a part that has several.
    const std::int64_t size = cells_[axis] / (layout_->cells(level)[axis] * split);
    const bool whole = split * size <= 1;
    for (std::int64_t part = parts.begin[axis]; part < parts.end[axis]; ++part) {
      parts_.cells.push_back(static_cast<int>(part / split - box.begin[axis]));
      parts_.shares.push_back(whole ? 1
                                    : volume_share(*layout_, number, axis,
                                                   static_cast<int>(projection_.levels[axis]),
                                                   std::max(part * size, projection_.box.begin[axis]),
                                                   std::min((part + 1) * size, projection_.box.end[axis])));
    }
    return next;
  }

  const Layout* layout_;
  Projection projection_;
  /// How many cells each axis has on the projection's level, and how many of the smallest parts.
  Point cells_{};
  Point finest_{};
  std::map<std::array<std::int64_t, 4>, std::int64_t> lines_;
  Parts parts_{};
};

}  // namespace

Parts cut_into_parts(const Layout& layout, const Projection& projection) {
  check(layout, projection);
  return Cutter(layout, projection).parts();
}

Projection sliced(const Layout& layout, Projection projection, int axis, double position) {
  if (layout.has_own_faces()) {
    fail("slice",
         "the grid cannot place a position among blocks with their own faces; give at_level a box instead");
  }
  const Axis& along = layout.domain().along[axis];
  const int level = layout.finest_level();
  std::int64_t cell = 0;
  std::int64_t beyond = along.cells(level);
  if (!(position >= along.face(0)) || position > along.face(beyond, level)) {
    fail("slice", "axis " + std::to_string(axis - (axes - layout.domain().rank)) + " runs from " +
                      describe_number(along.face(0)) + " to " + describe_number(along.face(beyond, level)) +
                      ", so it has no position " + describe_number(position));
  }
  while (beyond - cell > 1) {
    const std::int64_t middle = cell + (beyond - cell) / 2;
    (along.face(middle, level) <= position ? cell : beyond) = middle;
  }
  projection.levels[axis] = level;
  projection.kept[axis] = 0;
  projection.box.begin[axis] = cell;
  projection.box.end[axis] = cell + 1;
  return projection;
}

}  // namespace blockfold::detail::layout
