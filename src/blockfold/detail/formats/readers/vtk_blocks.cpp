#include <blockfold/detail/formats/readers/vtk_blocks.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <map>
#include <numeric>
#include <string>
#include <system_error>

namespace blockfold::formats::detail {
namespace {

constexpr std::int64_t widest_ghosts = 8;

/// The parts of a file's name around the block's number.
struct BlockName {
  std::string before;
  std::int64_t number = 0;
  std::string after;
};

std::optional<BlockName> split_name(const std::string& name) {
  constexpr std::string_view mark = ".block";
  const std::size_t at = name.rfind(mark);
  if (at == std::string::npos) return std::nullopt;
  const char* const digits = name.data() + at + mark.size();
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits, name.data() + name.size(), number);
  if (error != std::errc() || *end != '.') return std::nullopt;
  return BlockName{name.substr(0, at), number, end};
}

/// Where a block is along one axis. Both are relative to the first block there.
struct Placing {
  int level = 0;
  /// In blocks of level 0.
  double position = 0;
};

/// Each block begins where another ends, or where the domain begins. The cells may be stretched, but two
/// that touch differ in width by about a factor of 2 for each level between them.
std::optional<std::vector<Placing>> place_along(const std::vector<PointLines>& blocks, int axis,
                                                std::int64_t ghosts) {
  const std::size_t last = blocks[0][axis].size() - 1 - ghosts;
  std::vector<std::size_t> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t block) { return std::pair(blocks[block][axis][ghosts], block); });

  struct End {
    Placing placing;
    double width;
  };
  std::map<double, End> ends;
  std::vector<Placing> placings(blocks.size());
  for (const std::size_t block : order) {
    const std::vector<double>& faces = blocks[block][axis];
    const double width = faces[ghosts + 1] - faces[ghosts];
    if (ends.empty()) ends.emplace(faces[ghosts], End{{}, width});
    const auto end = ends.lower_bound(faces[ghosts] - width / 4);
    if (end == ends.end() || end->first > faces[ghosts] + width / 4) return std::nullopt;
    const double level = end->second.placing.level + std::round(std::log2(end->second.width / width));
    if (!(std::fabs(level) <= Leaves::most_levels)) return std::nullopt;
    const Placing own{static_cast<int>(level), end->second.placing.position};
    placings[block] = own;
    ends.emplace(faces[last],
                 End{{own.level, own.position + std::ldexp(1, -own.level)}, faces[last] - faces[last - 1]});
  }
  return placings;
}

std::optional<Leaves> leaves_of(const std::vector<PointLines>& blocks, std::int64_t ghosts) {
  Leaves leaves;
  leaves.locations.resize(3 * blocks.size());
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t cells = std::ssize(blocks[0][axis]) - 1;
    if (cells == 0) continue;
    const auto placings = cells > 2 * ghosts ? place_along(blocks, axis, ghosts) : std::nullopt;
    if (!placings) return std::nullopt;
    const int coarsest = std::ranges::min(*placings, {}, &Placing::level).level;
    std::vector<std::int64_t> levels;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const auto [level, position] = (*placings)[block];
      const double location = std::ldexp(position, level);
      const double root = std::floor(std::ldexp(position, coarsest));
      if (level - coarsest > Leaves::most_levels || location != std::floor(location) || root >= 0x1p30)
        return std::nullopt;
      levels.push_back(level - coarsest);
      leaves.locations[3 * block + axis] = static_cast<std::int64_t>(location);
      leaves.roots[axis] = std::max(leaves.roots[axis], static_cast<std::int64_t>(root) + 1);
    }
    if (!leaves.levels.empty() && levels != leaves.levels) return std::nullopt;
    leaves.levels = std::move(levels);
  }
  leaves.levels.resize(blocks.size());
  return leaves.cover() == Leaves::Cover::whole ? std::optional(std::move(leaves)) : std::nullopt;
}

}  // namespace

std::optional<BlockFiles> block_files(const Path& path) {
  const std::filesystem::path file = path.path();
  const std::optional<BlockName> own = split_name(file.filename().string());
  if (!own) return std::nullopt;
  std::map<std::int64_t, std::string> names{{own->number, file.filename().string()}};
  for (const std::string& name : Path(file.has_parent_path() ? file.parent_path().string() : ".").entries()) {
    const std::optional<BlockName> other = split_name(name);
    if (other && other->before == own->before && other->after == own->after)
      names.emplace(other->number, name);
  }
  BlockFiles files;
  for (const auto& [number, name] : names) {
    if (!files.first_absent && number != std::ssize(files.paths))
      files.first_absent = std::ssize(files.paths);
    files.paths.push_back(path.other((file.parent_path() / name).string()));
  }
  return files;
}

std::optional<PlacedBlocks> place_blocks(const std::vector<PointLines>& blocks) {
  // Ghosts make neighbours overlap, so only their true width lets the blocks meet.
  for (std::int64_t ghosts = 0; ghosts <= widest_ghosts; ++ghosts) {
    if (std::optional<Leaves> leaves = leaves_of(blocks, ghosts))
      return PlacedBlocks{std::move(*leaves), ghosts};
  }
  return std::nullopt;
}

}  // namespace blockfold::formats::detail
