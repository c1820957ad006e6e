#include <blockfold/detail/mesh/layout/layout.hpp>

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include <blockfold/core/error.hpp>

namespace blockfold::detail::layout {
namespace {

constexpr int most_blocks = 1 << 28;
constexpr int most_levels = 64;
/// So that an index within a block fits an `int`, ghosts included.
constexpr std::int64_t longest_block = std::int64_t{1} << 30;
constexpr int numbers_a_block = 2 * axes + 1;

/// As a double, because it is counted before it is known to fit.
double cells_in(const Region& box) {
  return static_cast<double>(box.extent(0)) * static_cast<double>(box.extent(1)) *
         static_cast<double>(box.extent(2));
}

/// Throws on every rank unless they all passed the same domain and `sizes`. Returns whether any passed
/// `flag`.
bool compare_ranks(const Domain& domain, const Point& sizes, bool flag, const Ranks& ranks) {
  if (ranks.size() == 1) return flag;
  std::vector<std::int64_t> numbers{static_cast<std::int64_t>(domain.geometry), sizes[0], sizes[1], sizes[2]};
  for (const Axis& along : domain.along) {
    numbers.insert(numbers.end(), {along.cells(), along.refinement(), along.is_periodic() ? 1 : 0,
                                   std::bit_cast<std::int64_t>(along.face(0)),
                                   std::bit_cast<std::int64_t>(along.face(along.cells()))});
  }
  const auto compared = std::ssize(numbers);
  numbers.push_back(flag ? 1 : 0);
  std::vector<int> counts;
  const std::vector<std::int64_t> all = transport_of(ranks)->gather_all(numbers, counts);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const auto theirs = all.begin() + rank * (compared + 1);
    if (!std::equal(theirs, theirs + compared, all.begin()))
      fail("Mesh", "ranks 0 and " + std::to_string(rank) + " were given different grids or block sizes");
    flag = flag || theirs[compared] != 0;
  }
  return flag;
}

}  // namespace

std::string describe_region(const Region& box, int rank) {
  return describe_ranges(box.begin.data() + axes - rank, box.end.data() + axes - rank, rank);
}

std::shared_ptr<Layout> Layout::gather(const Domain& domain, const std::vector<Block>& own,
                                       std::vector<Faces> faces, const Ranks& ranks) {
  const Transport* const transport = transport_of(ranks);
  if (transport == nullptr) {
    return std::make_shared<Layout>(domain, own, std::vector{0, static_cast<int>(own.size())}, 0,
                                    std::move(faces), ranks);
  }
  const bool own_faces = compare_ranks(domain, {}, !faces.empty(), ranks);
  std::vector<std::int64_t> numbers;
  for (const auto& [box, level] : own) {
    numbers.insert(numbers.end(),
                   {box.begin[0], box.begin[1], box.begin[2], box.end[0], box.end[1], box.end[2], level});
  }
  std::vector<int> counts;
  numbers = transport->gather_all(numbers, counts);
  std::vector<Block> blocks;
  for (auto at = numbers.begin(); at != numbers.end(); at += numbers_a_block)
    blocks.push_back({{{at[0], at[1], at[2]}, {at[3], at[4], at[5]}}, static_cast<int>(at[6])});
  std::vector<int> firsts{0};
  for (const int count : counts) firsts.push_back(firsts.back() + count / numbers_a_block);
  auto layout = std::make_shared<Layout>(domain, std::move(blocks), std::move(firsts), ranks.rank(),
                                         std::move(faces), ranks);
  layout->own_faces_ = own_faces;
  return layout;
}

std::shared_ptr<Layout> Layout::split(const Domain& domain, const Point& sizes, const Ranks& ranks) {
  compare_ranks(domain, sizes, false, ranks);
  const std::string described = describe_point(sizes.data() + axes - domain.rank, domain.rank);
  Region whole;
  double count = 1;

  for (int axis = 0; axis < axes; ++axis) {
    if (sizes[axis] < 1) fail("Mesh::split", "a block's sizes must be at least 1, not " + described);
    whole.end[axis] = domain.along[axis].cells();
    const std::int64_t along = (whole.end[axis] - 1) / sizes[axis] + 1;
    count *= static_cast<double>(along);
  }
  if (count > most_blocks) {
    fail("Mesh::split",
         "sizes of " + described + " make " + describe_number(count) + " blocks, and the limit is 2^28");
  }

  std::vector<Block> blocks;
  blocks.reserve(static_cast<std::size_t>(count));
  const int parts = ranks.size();
  std::vector<int> firsts(parts + 1);
  const double cells = cells_in(whole);
  double before = 0;
  for (std::int64_t k = 0; k < whole.end[0]; k += sizes[0]) {
    for (std::int64_t j = 0; j < whole.end[1]; j += sizes[1]) {
      for (std::int64_t i = 0; i < whole.end[2]; i += sizes[2]) {
        const Region box = Region{{0, 0, 0}, sizes}.shifted({k, j, i}).clipped(whole);
        const double size = cells_in(box);
        // The rank whose share of the cells holds the block's middle one.
        ++firsts[1 + std::min(static_cast<int>((before + size / 2) / cells * parts), parts - 1)];
        before += size;
        blocks.push_back({box, 0});
      }
    }
  }
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  auto layout = std::make_shared<Layout>(domain, std::move(blocks), std::move(firsts), ranks.rank(),
                                         std::vector<Faces>(), ranks);
  layout->tiling_ = true;
  return layout;
}

Layout::Layout(const Domain& domain, std::vector<Block> blocks, std::vector<int> firsts, int mine,
               std::vector<Faces> faces, const Ranks& ranks)
    : domain_(domain),
      ranks_(ranks),
      blocks_(std::move(blocks)),
      firsts_(std::move(firsts)),
      mine_(mine),
      faces_(std::move(faces)),
      own_faces_(!faces_.empty()) {
  int finest = 0;
  for (int block = 0; block < std::ssize(blocks_); ++block) {
    const int level = blocks_[block].level;
    if (level < 0 || level >= most_levels) fail("Mesh", describe(block) + ", needs a level from 0 to 63");
    finest = std::max(finest, level);
    refined_ = refined_ || level != blocks_[0].level;
  }
  levels_.resize(finest + 1);
  for (int level = 0; level <= finest; ++level) {
    for (int axis = 0; axis < axes; ++axis) {
      levels_[level].cells[axis] = domain_.along[axis].cells(level);
      levels_[level].scale[axis] = domain_.along[axis].cells(finest) / levels_[level].cells[axis];
    }
  }
  check_blocks();
}

std::shared_ptr<Layout> Layout::coarsened(const Point& widths) const {
  Domain domain = domain_;
  std::vector<Block> blocks = blocks_;
  std::vector<Faces> faces(faces_.size());
  for (int axis = axes - domain.rank; axis < axes; ++axis) {
    const std::int64_t width = widths[axis];
    domain.along[axis] = domain_.along[axis].coarsened(width);
    for (int block = 0; block < std::ssize(blocks); ++block) {
      Region& box = blocks[block].box;
      if (box.begin[axis] % width != 0 || box.end[axis] % width != 0) {
        fail("Mesh::coarsened", describe(block) + ", is not whole windows of " +
                                    describe_point(widths.data() + axes - domain.rank, domain.rank));
      }
      box.begin[axis] /= width;
      box.end[axis] /= width;
    }
    for (std::size_t block = 0; block < faces.size(); ++block) {
      for (std::int64_t face = 0; face < std::ssize(faces_[block][axis]); face += width)
        faces[block][axis].push_back(faces_[block][axis][face]);
    }
  }
  auto layout = std::make_shared<Layout>(domain, std::move(blocks), firsts_, mine_, std::move(faces), ranks_);
  layout->own_faces_ = own_faces_;
  layout->tiling_ = tiling_;
  return layout;
}

void Layout::check_blocks() {
  double all_cells = 0;
  for (int block = 0; block < std::ssize(blocks_); ++block) {
    const Region& box = blocks_[block].box;
    const Region whole{.end = cells(blocks_[block].level)};
    if (box.empty()) fail("Mesh", describe(block) + ", has no cells");
    if (box.clipped(whole) != box) {
      fail("Mesh", describe(block) + ", reaches outside that level, which is " +
                       describe_region(whole, domain_.rank));
    }
    if (std::max({box.extent(0), box.extent(1), box.extent(2)}) > longest_block)
      fail("Mesh", describe(block) + ", is longer than 2^30 cells");
    all_cells += cells_in(box);
  }
  if (all_cells > 0x1p59)
    fail("Mesh", "its blocks have " + describe_number(all_cells) + " cells, and the limit is 2^59");
}

int Layout::owner(int block) const {
  return static_cast<int>(std::ranges::upper_bound(firsts_, block) - firsts_.begin()) - 1;
}

const std::vector<double>& Layout::faces(int block, int axis) const {
  static const std::vector<double> none;
  return faces_.empty() ? none : faces_[block - first()][axis];
}

void Layout::neighbours(int block, const Point& reach, std::vector<Neighbour>& found) const {
  std::call_once(tree_built_, [this] {
    std::vector<Region> finest;
    finest.reserve(blocks_.size());
    for (const auto& [box, level] : blocks_) finest.push_back(box.scaled(scale(level)));
    tree_ = RegionTree(finest);
  });
  const int level = blocks_[block].level;
  const Region near = blocks_[block].box.grown(reach, reach);
  const Region whole{.end = cells(level)};
  Region images;
  for (int axis = 0; axis < axes; ++axis) {
    if (!domain_.along[axis].is_periodic()) continue;
    images.begin[axis] = divide_down(near.begin[axis], whole.end[axis]);
    images.end[axis] = divide_down(near.end[axis] - 1, whole.end[axis]) + 1;
  }
  found.clear();
  std::vector<int> numbers;
  numbers.reserve(32);
  for (std::int64_t k = images.begin[0]; k < images.end[0]; ++k) {
    for (std::int64_t j = images.begin[1]; j < images.end[1]; ++j) {
      for (std::int64_t i = images.begin[2]; i < images.end[2]; ++i) {
        const Point shift{k * whole.end[0], j * whole.end[1], i * whole.end[2]};
        numbers.clear();
        tree_.find(near.shifted(shift, -1).clipped(whole).scaled(scale(level)), numbers);
        std::ranges::sort(numbers);
        for (const int number : numbers) found.push_back({number, shift});
      }
    }
  }
}

std::string Layout::describe(int block) const {
  const auto& [box, level] = blocks_[block];

  return "block " + std::to_string(block) + ", " + describe_region(box, domain_.rank) + " on level " +
         std::to_string(level);
}

}  // namespace blockfold::detail::layout
