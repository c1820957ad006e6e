#include <blockfold/detail/formats/readers/amrex_fabs.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <string_view>
#include <utility>

namespace blockfold::formats::detail {
namespace {

constexpr std::string_view punctuation = "(),";
constexpr int most_fab_ghosts = 1 << 10;

/// The bits of the whole, the exponent and the fraction, where each part begins, and the bias.
using BitLayout = std::array<std::int64_t, 8>;
constexpr BitLayout ieee_double{64, 11, 52, 0, 1, 12, 0, 1023};
constexpr BitLayout ieee_float{32, 8, 23, 0, 1, 9, 0, 127};

}  // namespace

layout::Region scan_box(Scanner& text, int rank) {
  const auto index = [&] { return text.integer("a box", -most_patch_index, most_patch_index, punctuation); };
  layout::Region box;
  for (int axis = 1; axis <= rank; ++axis) box.begin[layout::axes - axis] = index();
  for (int axis = 1; axis <= rank; ++axis) box.end[layout::axes - axis] = index() + 1;
  for (int axis = 1; axis <= rank; ++axis) {
    if (text.integer("the type of a box", 0, 1, punctuation) == 1)
      text.refuse("has values on nodes or faces, and blockfold reads only those at the centres of cells");
  }
  if (box.empty()) text.refuse("has the box " + describe_box(box, rank) + ", which has no cells");
  return box;
}

layout::Point Fabs::scan_ghosts(Scanner& text) const {
  // It is one width, or "(2,2,0)".
  const std::string first = text.word("the ghosts", ",)");
  const bool is_list = first.starts_with('(');
  const std::int64_t width = text.as_integer(first.substr(is_list ? 1 : 0), "the ghosts", 0, most_fab_ghosts);
  layout::Point ghosts{};
  for (int axis = 1; axis <= rank_; ++axis)
    ghosts[layout::axes - axis] =
        is_list && axis > 1 ? text.integer("the ghosts", 0, most_fab_ghosts, punctuation) : width;
  return ghosts;
}

/// Reads what follows the "((8," of "((8, (32 8 23 0 1 9 0 127)),(4, (4 3 2 1)))".
void Fabs::scan_encoding(Scanner& text) {
  const auto next = [&] { return text.integer("the format of the numbers", 0, 1 << 20, punctuation); };
  BitLayout bits{};
  std::ranges::generate(bits, next);
  const int bytes = bits == ieee_double ? 8 : 4;
  if ((bits != ieee_double && bits != ieee_float) || next() != bytes)
    text.refuse("has numbers that are not IEEE reals of 4 or 8 bytes");
  bool is_big = true;
  bool is_little = true;
  for (int byte = 0; byte < bytes; ++byte) {
    const std::int64_t place = next();
    is_big = is_big && place == byte + 1;
    is_little = is_little && place == bytes - byte;
  }
  if (!is_big && !is_little) text.refuse("has numbers that are neither big-endian nor little-endian");
  const Encoding encoding{{NumberType::Kind::floating, bytes},
                          is_big ? std::endian::big : std::endian::little};
  if (encoding_.value_or(encoding) != encoding)
    text.refuse("has numbers of another format than the other boxes'");
  encoding_ = encoding;
}

int Fabs::number_of(const Path& file) {
  const auto [entry, is_new] = numbers_.try_emplace(file.path(), static_cast<int>(files_.size()));
  if (is_new) {
    bytes_ += RawFile(file).bytes();
    files_.push_back(file);
  }
  return entry->second;
}

std::vector<layout::Region> Fabs::add_level(const std::string& prefix, std::int64_t count) {
  const RawFile list(folder_.member(prefix + "_H"));
  Scanner text(list);
  const auto expect_number = [&](std::string_view what, std::int64_t wanted) {
    if (const std::int64_t found = text.integer(what, 0, Scanner::unbounded, punctuation); found != wanted)
      text.refuse("has " + std::to_string(found) + " for " + std::string(what) + ", but the Header has " +
                  std::to_string(wanted));
  };
  const bool has_headers = text.integer("the version", 1, 4) == 1;
  text.word("the layout of the files");
  expect_number("the number of components", components_);
  const layout::Point ghosts = scan_ghosts(text);
  for (int axis = 0; axis < layout::axes; ++axis) ghosts_[axis] = std::max(ghosts_[axis], ghosts[axis]);

  expect_number("the number of boxes", count);
  text.word("the boxes");
  std::vector<layout::Region> boxes;
  while (std::ssize(boxes) < count) boxes.push_back(scan_box(text, rank_));

  expect_number("the number of FABs", count);
  const std::filesystem::path beside = std::filesystem::path(prefix).parent_path();
  std::map<std::string, int> known;
  for (const layout::Region& box : boxes) {
    text.expect("FabOnDisk:");
    const auto [entry, is_new] = known.try_emplace(text.word("the file of a FAB"));
    const std::int64_t offset = text.integer("the offset of a FAB", 0, Scanner::unbounded);
    if (is_new) entry->second = number_of(folder_.member(beside / entry->first));
    fabs_.push_back({box, ghosts, has_headers, entry->second, offset});
  }
  if (!has_headers) {
    // Tables of minima and maxima may come first.
    while (text.word("the format of the numbers", ",") != "((8") continue;
    scan_encoding(text);
  }
  return boxes;
}

void Fabs::check_header(const Fab& fab, Scanner& text) {
  const auto refuse = [&](const std::string& problem) {
    text.refuse(problem + " at byte " + std::to_string(fab.offset) + ", where its level's list has the box " +
                describe_box(fab.box.grown(fab.ghosts, fab.ghosts), rank_) + " with " +
                std::to_string(components_) + " components");
  };
  if (!preamble_.empty() && text.ahead().starts_with(preamble_)) {
    text.skip(std::ssize(preamble_), 1, "a FAB's header");
  } else {
    const std::string head(text.ahead());
    if (text.word("a FAB's header", "(") != "FAB" || text.word("a FAB's header", punctuation) != "8")
      refuse("has no FAB");
    scan_encoding(text);
    // One byte more shows that the last number ends there.
    if (const std::int64_t length = text.offset() - fab.offset + 1; length <= std::ssize(head))
      preamble_ = head.substr(0, length);
  }
  const layout::Region box = scan_box(text, rank_);
  const std::int64_t components =
      text.integer("a FAB's number of components", 0, Scanner::unbounded, punctuation);
  if (box != fab.box.grown(fab.ghosts, fab.ghosts) || components != components_)
    refuse("has the box " + describe_box(box, rank_) + " with " + std::to_string(components) + " components");
  // The values follow the end of the line at once.
  const std::int64_t end = text.offset();
  if (!text.line("a FAB's header").empty() || text.offset() != end + 1)
    refuse("has a FAB's header that does not end");
}

RawBlock Fabs::locate(const Fab& fab, Scanner& text) {
  if (text.bytes_left() <= 0)
    text.refuse("is cut short: it ends before byte " + std::to_string(fab.offset) + ", where a FAB begins");
  if (fab.has_header) check_header(fab, text);
  const std::int64_t bytes = encoding_.value().type.bytes;
  const std::int64_t start =
      text.skip(cells_with_ghosts(fab.box, fab.ghosts), components_ * bytes, "the values of a FAB");
  const layout::Region stored = fab.box.grown(fab.ghosts, fab.ghosts);
  RawBlock block = RawBlock::planar(fab.file, start, {stored.extent(0), stored.extent(1), stored.extent(2)});
  // Levels may differ in their ghosts, so each block begins at its interior.
  for (int axis = 0; axis < layout::axes; ++axis) {
    block.offset += fab.ghosts[axis] * block.strides[axis] * bytes;
    block.sizes[axis] = fab.box.extent(axis);
  }
  return block;
}

std::shared_ptr<const RawBlocks> Fabs::finish() {
  if (fabs_.empty()) folder_.refuse("has no boxes");
  std::vector<std::size_t> order(fabs_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t number) { return std::pair(fabs_[number].file, fabs_[number].offset); });
  const auto files = std::make_shared<FileSet>(files_);
  std::vector<RawBlock> blocks(fabs_.size());
  std::pair<int, std::int64_t> taken{-1, 0};
  for (const std::size_t number : order) {
    const Fab& fab = fabs_[number];
    const std::shared_ptr<const RawFile> file = files->open(fab.file);
    if (std::pair(fab.file, fab.offset) < taken)
      file->path().refuse("has FABs that overlap at byte " + std::to_string(fab.offset));
    Scanner text(*file, fab.offset);
    blocks[number] = locate(fab, text);
    taken = {fab.file, text.offset()};
  }
  fabs_ = std::vector<Fab>();
  return std::make_shared<RawBlocks>(files, encoding_.value(), std::move(blocks));
}

}  // namespace blockfold::formats::detail
